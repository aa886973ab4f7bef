// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "cells.h"

#define PREFETCH_STEPS 32
/* The low bit of every 2-bit cell. */
#define LOW_BITS (~0UL / 3)
#define TOP_BIT (1UL << (BITS_PER_LONG - 1))

static size_t word_count(const struct bb_cells *cells)
{
	return BB_CELLS_BYTES(cells->shift) / sizeof(long);
}

/*
 * List the words of a stretch that may not be zero. How many bits a word of @used
 * has is anyone's guess, so several are stored whether they are there or not.
 */
static size_t list_used(const struct bb_cells *cells, u32 first,
			u32 indexes[BB_STRETCH_WORDS + 1])
{
	size_t count = 0;

	for (u32 at = first; at < first + BB_STRETCH_WORDS; at += BITS_PER_LONG) {
		unsigned long left = cells->used ?
					     cells->used[at / BITS_PER_LONG] :
					     ~0UL;

		while (left) {
#pragma GCC unroll 6
			for (int i = 0; i < 6; i++, left &= left - 1) {
				indexes[count] = at + __ffs(left | TOP_BIT);
				count += !!left;
			}
		}
	}
	return count;
}

static void sweep(struct bb_cells *cells)
{
	unsigned long *words = cells->words.start;
	u32 indexes[BB_STRETCH_WORDS + 1];

	for (u32 at = 0; at < word_count(cells); at += BB_STRETCH_WORDS)
		for (size_t i = list_used(cells, at, indexes); i--;)
			words[indexes[i]] = words[indexes[i]] >> 1 & LOW_BITS;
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
	u32 indexes[BB_STRETCH_WORDS + 1];
	size_t count = 0;

	for (u32 at = 0; at < word_count(cells); at += BB_STRETCH_WORDS)
		for (size_t i = list_used(cells, at, indexes); i--;)
			count += hweight_long(select_cells(words[indexes[i]],
							   cells->shift, ~0U));
	return count;
}

/* Picking the words first keeps a guess, whether one is wanted, out of the loop. */
static __always_inline u32 *drain_stretch(struct bb_cells *cells, u32 first,
					  unsigned int shift,
					  unsigned int wanted, u32 *steps)
{
	unsigned long *words = cells->words.start, taken[BB_STRETCH_WORDS];
	u32 indexes[BB_STRETCH_WORDS + 1];
	size_t used = list_used(cells, first, indexes), count = 0;

	memset(cells->used + first / BITS_PER_LONG, 0, BB_STRETCH_WORDS / 8);
	for (size_t i = 0; i < used; i++) {
		u32 index = indexes[i];
		unsigned long word = words[index];

		words[index] = 0;
		taken[count] = word;
		indexes[count] = index;
		count += !!select_cells(word, shift, wanted);
	}
	for (size_t i = 0; i < count; i++) {
		for (unsigned long left = select_cells(taken[i], shift, wanted);
		     left; left &= left - 1)
			*steps++ = bb_step(
				BB_RULE_STORE(
					shift ? taken[i] >> __ffs(left) & 3 : 1),
				(indexes[i] * BITS_PER_LONG + __ffs(left)) >>
					shift);
	}
	return steps;
}

size_t bb_cells_drain(struct bb_cells *cells, u32 *position,
		      unsigned int wanted, u32 *steps, size_t room)
{
	u32 at = (*position << cells->shift) / BITS_PER_LONG, *next = steps;

	for (; at < word_count(cells) && next < steps + room;
	     at += BB_STRETCH_WORDS)
		next = cells->shift ? drain_stretch(cells, at, 1, wanted, next) :
				      drain_stretch(cells, at, 0, wanted, next);
	*position = at * BITS_PER_LONG >> cells->shift;
	return next - steps;
}
