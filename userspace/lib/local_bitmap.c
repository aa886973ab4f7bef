// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Writes to a bitmap in this process. */
#include "buffer.h"
#include "core/alloc.h"
#include "info.h"
#include "local.h"
#include "simd.h"

/* Once a bitmap has been counted, each write keeps the count. */
static bool is_counted(const struct local *local)
{
	return local->object.bits_set != BB_UNCOUNTED;
}

static void recount(struct local *local, u64 set, u64 cleared)
{
	if (is_counted(local))
		WRITE_ONCE(local->object.bits_set,
			   local->object.bits_set + set - cleared);
}

int bb_local_count(struct bitbloom *object, u64 *bits_set)
{
	struct local *local = local_of(object);
	int err;

	*bits_set = READ_ONCE(object->bits_set);
	if (*bits_set != BB_UNCOUNTED && local->type == BITBLOOM_TYPE_BITMAP)
		return 0;
	err = bb_local_fetch(local, BB_REACH_ALL, NULL);
	if (err || !begin_write(object, BITBLOOM_TYPE_BITMAP))
		return err ?: -EMEDIUMTYPE;
	bb_buffer_use_huge_pages(&local->now->image);
	*bits_set = bb_bits_set(&local->now->image);
	WRITE_ONCE(object->bits_set, *bits_set);
	return end_write(local, false, 0);
}

static u64 count_around(const struct bb_bitmap *map,
			const struct bitbloom_range *range)
{
	u64 first = range->start / BITS_PER_LONG;

	return bb_simd->count(map->words + first,
			      BITS_TO_LONGS(range->start + range->count) - first);
}

static int fill_ranges(struct local *local, const struct bitbloom_range *ranges,
		       size_t count, bool value, size_t *done)
{
	struct bb_bitmap *map = &local->now->image.bitmap;

	if (!is_counted(local))
		return bb_bitmap_fill_ranges(map, ranges, count, value, done);
	for (*done = 0; *done < count; ++*done, ranges++) {
		int err = bb_bitmap_check_range(map, ranges);
		u64 before;

		if (err)
			return err;
		before = count_around(map, ranges);
		bb_bitmap_fill(map, ranges, value);
		recount(local, count_around(map, ranges), before);
	}
	return 0;
}

int bb_local_bits(struct bitbloom *object, enum bb_bit_action action,
		  const u64 *bits, size_t count, u8 *before, size_t *done)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BITMAP);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	err = bb_bitmap_bits(&local->now->image.bitmap, action, bits, count,
			     before, done);
	if (is_counted(local)) {
		size_t were_set = 0;

		for (size_t i = 0; i < *done; i++)
			were_set += before[i];
		recount(local, action == BB_SET ? *done : 0, were_set);
	}
	return end_write(local, *done, err);
}

int bb_local_ranges(struct bitbloom *object, const struct bitbloom_range *ranges,
		    size_t count, bool value, size_t *done)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BITMAP);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	err = fill_ranges(local, ranges, count, value, done);
	return end_write(local, *done, err);
}

int bb_local_take(struct bitbloom *object, u64 from,
		  struct bitbloom_range *runs, size_t count, size_t *done)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BITMAP);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	if (!from)
		bb_buffer_use_huge_pages(&local->now->image);
	err = bb_bitmap_runs(&local->now->image.bitmap, true, from, runs, count, done) ?:
		      fill_ranges(local, runs, *done, false, done);
	return end_write(local, *done, err);
}

int bb_local_alloc(struct bitbloom *object,
		   const struct bitbloom_request *request, u64 *start)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BITMAP);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	/* The first allocation reads every bit to build the summary. */
	if (!local->has_allocated)
		bb_buffer_use_huge_pages(&local->now->image);
	local->has_allocated = true;
	err = bb_alloc(&local->now->image.bitmap, request, start);
	recount(local, err ? 0 : request->count, 0);
	return end_write(local, !err, err);
}

int bb_local_free(struct bitbloom *object, const struct bitbloom_range *ranges,
		  size_t count, u64 *fault)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BITMAP);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	err = bb_free(&local->now->image.bitmap, ranges, count, fault);
	for (size_t i = 0; !err && i < count; i++)
		recount(local, 0, ranges[i].count);
	return end_write(local, !err, err);
}
