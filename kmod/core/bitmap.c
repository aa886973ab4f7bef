// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "bitmap.h"

/* Items ahead of the current one whose words are already on their way. */
#define PREFETCH_ITEMS 32

/* The block has not been checked yet. */
static __always_inline void prefetch_block(const struct bb_bitmap *map, u64 block)
{
	prefetch(map->words +
		 array_index_nospec((size_t)(block / BITS_PER_LONG),
				    (size_t)BITS_TO_LONGS(map->bits)));
}

int bb_bitmap_check_range(const struct bb_bitmap *map,
			  const struct bitbloom_range *range)
{
	if (!range->count)
		return -EINVAL;
	if (range->start >= map->bits || range->count > map->bits - range->start)
		return -ERANGE;
	return 0;
}

static void flip_bit(struct bb_bitmap *map, u64 bit, bool was_set)
{
	if (was_set)
		bb_clear_bit(map->words, bit);
	else
		bb_set_bit(map->words, bit);
	bb_summary_stale(&map->summary, bit, bit + 1);
}

int bb_bitmap_bits(struct bb_bitmap *map, enum bb_bit_action action,
		   const u64 *bits, size_t count, u8 *before, size_t *done)
{
	size_t i, words = BITS_TO_LONGS(map->bits);

	for (i = 0; i < count && bits[i] < map->bits; i++) {
		/* A mispredicted bounds check must not load from where a user says. */
		size_t word = array_index_nospec((size_t)(bits[i] / BITS_PER_LONG),
						 words);
		bool was_set = bb_test_bit(map->words + word,
					   bits[i] % BITS_PER_LONG);

		if (i + PREFETCH_ITEMS < count)
			prefetch_block(map, bits[i + PREFETCH_ITEMS]);
		if (action != BB_TEST && was_set != (action == BB_SET))
			flip_bit(map, bits[i], was_set);
		before[i] = was_set;
	}
	*done = i;
	return i < count ? -ERANGE : 0;
}

void bb_bitmap_mark(struct bb_bitmap *map, u64 from, u64 end, bool value)
{
	/* Looking first saves a locked write, and in userspace perhaps a page. */
	if (bb_find_bit(map->words, from, end, !value) < end) {
		bb_fill_bits(map->words, from, end, value);
		bb_summary_stale(&map->summary, from, end);
	}
}

void bb_bitmap_fill(struct bb_bitmap *map, const struct bitbloom_range *range,
		    bool value)
{
	u64 from = range->start, end = from + range->count;

	for (; end - from > BB_SLICE_BITS; from += BB_SLICE_BITS) {
		bb_bitmap_mark(map, from, from + BB_SLICE_BITS, value);
		cond_resched();
	}
	bb_bitmap_mark(map, from, end, value);
}

int bb_bitmap_fill_ranges(struct bb_bitmap *map,
			  const struct bitbloom_range *ranges, size_t count,
			  bool value, size_t *done)
{
	for (*done = 0; *done < count; ++*done) {
		int err = bb_bitmap_check_range(map, &ranges[*done]);

		if (err)
			return err;
		if (bb_interrupted())
			return -EINTR;
		if (*done + PREFETCH_ITEMS < count)
			prefetch_block(map, ranges[*done + PREFETCH_ITEMS].start);
		bb_bitmap_fill(map, &ranges[*done], value);
	}
	return 0;
}

int bb_bitmap_runs(const struct bb_bitmap *map, bool value, u64 from,
		   struct bitbloom_range *runs, size_t count, size_t *done)
{
	for (*done = 0; *done < count && from < map->bits; ++*done) {
		u64 start = from;

		if (bb_scan_bits(map->words, &start, map->bits, value))
			return -EINTR;
		if (start == map->bits)
			break;
		/* Not from start: a racing writer could make the run empty. */
		from = start + 1;
		if (bb_scan_bits(map->words, &from, map->bits, !value) ||
		    bb_interrupted())
			return -EINTR;
		runs[*done] = (struct bitbloom_range){ start, from - start };
	}
	return 0;
}
