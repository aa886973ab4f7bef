/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A bitmap of blocks: set means in use.
 *
 * Reads need no lock; the caller serialises writes. Batches stop at the first
 * item that is out of range and report in *@done how many came before it.
 */
#ifndef BB_BITMAP_H
#define BB_BITMAP_H

#include "summary.h"

/**
 * struct bb_bitmap - a bitmap in an image
 * @words: the bits; those past the end are clear
 * @bits: how many
 * @cursor: the image's record of where next fit starts
 * @summary: not set up in an image that is only read
 */
struct bb_bitmap {
	unsigned long *words;
	u64 bits;
	__le64 *cursor;
	struct bb_summary summary;
};

enum bb_bit_action {
	BB_TEST,
	BB_SET,
	BB_CLEAR
};

/* Returns 0, -EINVAL for an empty range, or -ERANGE. */
int bb_bitmap_check_range(const struct bb_bitmap *map,
			  const struct bitbloom_range *range);

/* Act on single bits, and store what each was before. Returns 0 or -ERANGE. */
int bb_bitmap_bits(struct bb_bitmap *map, enum bb_bit_action action,
		   const u64 *bits, size_t count, u8 *before, size_t *done);

/*
 * Give blocks [@from, @end) this @value. This one write may race with others,
 * though not with the allocator.
 */
void bb_bitmap_mark(struct bb_bitmap *map, u64 from, u64 end, bool value);

/* Everything below may sleep. */

/* Give a range that has been checked this @value. */
void bb_bitmap_fill(struct bb_bitmap *map, const struct bitbloom_range *range,
		    bool value);

/* Check and fill ranges. Returns as bb_bitmap_check_range() does, or -EINTR. */
int bb_bitmap_fill_ranges(struct bb_bitmap *map,
			  const struct bitbloom_range *ranges, size_t count,
			  bool value, size_t *done);

/* List up to @count runs of @value at or after @from. Returns 0 or -EINTR. */
int bb_bitmap_runs(const struct bb_bitmap *map, bool value, u64 from,
		   struct bitbloom_range *runs, size_t count, size_t *done);

#endif /* BB_BITMAP_H */
