// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "cells.h"

#define PREFETCH_STEPS 32
/* The low bit of every 2-bit cell. */
#define LOW_BITS (~0UL / 3)

/* A group is the words that one word of @used stands for. */
static size_t group_count(const struct bb_cells *cells)
{
	return BB_USED_BYTES(cells->shift) / sizeof(long);
}

#define for_each_used_word(index, cells, group)                                 \
	for (unsigned long _left = (cells)->used ? (cells)->used[group] : ~0UL, \
			   index;                                               \
	     _left && (index = (group)*BITS_PER_LONG + __ffs(_left), true);     \
	     _left &= _left - 1)

static void sweep(struct bb_cells *cells)
{
	unsigned long *words = cells->words.start;

	for (size_t group = 0; group < group_count(cells); group++)
		for_each_used_word(i, cells, group)
			words[i] = words[i] >> 1 & LOW_BITS;
}

static __always_inline void apply(struct bb_cells *cells, unsigned int shift,
				  const u32 *steps, size_t count)
{
	unsigned long *words = cells->words.start, *used = cells->used;
	unsigned long full = shift ? 3 : 1;

	for (size_t i = 0; i < count; i++) {
		u32 ahead = steps[min_t(size_t, i + PREFETCH_STEPS, count - 1)];
		u32 rule = steps[i] >> BB_CELL_ORDER,
		    bit = steps[i] % BB_CELLS << shift;
		unsigned long *word = &words[bit / BITS_PER_LONG];
		unsigned long state = *word >> bit % BITS_PER_LONG & full;

		prefetch(&words[(ahead % BB_CELLS << shift) / BITS_PER_LONG]);
		if (rule == BB_RULE_SWEEP) {
			sweep(cells);
			continue;
		}
		*word ^= ((state ^ rule >> 2 * state) & full)
			 << bit % BITS_PER_LONG;
		if (used)
			set_bit(bit / BITS_PER_LONG, used);
	}
}

void bb_cells_apply(struct bb_cells *cells, const u32 *steps, size_t count)
{
	if (cells->shift)
		apply(cells, 1, steps, count);
	else
		apply(cells, 0, steps, count);
}

/* The low bit of each cell whose state is wanted. */
static __always_inline unsigned long select_cells(unsigned long word,
						  unsigned int shift,
						  unsigned int wanted)
{
	unsigned long low = word & LOW_BITS, high = word >> 1 & LOW_BITS;

	if (!shift)
		return word;
	return (wanted & 1 << 1 ? low & ~high : 0) |
	       (wanted & 1 << 2 ? ~low & high : 0) |
	       (wanted & 1 << 3 ? low & high : 0);
}

size_t bb_cells_count(const struct bb_cells *cells)
{
	const unsigned long *words = cells->words.start;
	size_t count = 0;

	for (size_t group = 0; group < group_count(cells); group++)
		for_each_used_word(i, cells, group)
			count += hweight_long(
				select_cells(words[i], cells->shift, ~0U));
	return count;
}

static __always_inline u32 *drain_word(unsigned long word, u32 first_bit,
				       unsigned int shift, unsigned int wanted,
				       u32 *steps)
{
	unsigned long left = select_cells(word, shift, wanted);

	/* Most words have one or two, so those are stored without a branch. */
	do {
#pragma GCC unroll 2
		for (int i = 0; i < 2; i++, left &= left - 1) {
			unsigned int bit = __ffs(left |
						 1UL << (BITS_PER_LONG - 1));

			*steps = bb_step(BB_RULE_STORE(shift ? word >> bit & 3 :
							       1),
					 (first_bit + bit) >> shift);
			steps += !!left;
		}
	} while (left);
	return steps;
}

static __always_inline size_t drain(struct bb_cells *cells, unsigned int shift,
				    u32 *position, unsigned int wanted,
				    u32 *steps, size_t room)
{
	const u32 group_cells = BITS_PER_LONG * BITS_PER_LONG >> shift;
	unsigned long *words = cells->words.start;
	size_t group = *position / group_cells;
	u32 *next = steps;

	for (; group < group_count(cells) && next < steps + room; group++) {
		for_each_used_word(i, cells, group) {
			next = drain_word(words[i], i * BITS_PER_LONG, shift,
					  wanted, next);
			words[i] = 0;
		}
		if (cells->used)
			cells->used[group] = 0;
	}
	*position = group * group_cells;
	return next - steps;
}

size_t bb_cells_drain(struct bb_cells *cells, u32 *position,
		      unsigned int wanted, u32 *steps, size_t room)
{
	return cells->shift ? drain(cells, 1, position, wanted, steps, room) :
			      drain(cells, 0, position, wanted, steps, room);
}
