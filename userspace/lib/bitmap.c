// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The calls on bitmaps. */
#include <inttypes.h>
#include <stdlib.h>

#include "backend.h"
#include "core/alloc.h"
#include "error.h"
#include "info.h"

#define SLICE_BITS 4096

struct run_query {
	bool value;
	u64 from;
	struct bitbloom_range *runs;
	size_t count;
	size_t *done;
};

int bitbloom_disk_create(const char *where, uint64_t bits, uint32_t block_size,
			 unsigned int flags, struct bitbloom **bitmap)
{
	struct bitbloom_header header = {
		.type = cpu_to_le32(BITBLOOM_TYPE_BITMAP),
		.block_size = cpu_to_le32(block_size),
		.flags = cpu_to_le32(flags & BITBLOOM_WRITES_ONLY ?
					     BITBLOOM_IMAGE_WRITES_ONLY :
					     0),
		.table.bits = cpu_to_le64(bits),
	};
	const char *why = bb_header_check(&header);

	if (why)
		return bb_fail(EINVAL,
			       "cannot make a bitmap of %" PRIu64 " bits: %s",
			       bits, why);
	return bb_create(where, &header, flags & ~BITBLOOM_WRITES_ONLY, bitmap);
}

int bitbloom_bitmap_create(const char *where, uint64_t bits, unsigned int flags,
			   struct bitbloom **bitmap)
{
	return bitbloom_disk_create(where, bits, 0, flags, bitmap);
}

int bitbloom_ipv4_create(const char *where, unsigned int flags,
			 struct bitbloom **bitmap)
{
	struct bitbloom_header header = {
		.type = cpu_to_le32(BITBLOOM_TYPE_BITMAP),
		.keys = cpu_to_le32(BITBLOOM_KEYS_IPV4),
		.table.bits = cpu_to_le64(BIT_ULL(32)),
	};

	return bb_create(where, &header, flags, bitmap);
}

/* Put a failure about @block, or a range that starts there, into words. */
static int explain(struct bitbloom *bitmap, int err, u64 block)
{
	struct bitbloom_shape shape;

	if (err == -ERANGE && !bitbloom_shape(bitmap, &shape))
		bb_explain("block %" PRIu64
			   " is past the end of %s, which has blocks 0-%" PRIu64,
			   max_t(u64, block, shape.bits), bitmap->label,
			   shape.bits - 1);
	else if (err == -EALREADY)
		bb_explain("block %" PRIu64
			   " of %s is already free, or is listed twice; nothing was freed",
			   block, bitmap->label);
	else if (err == -EINVAL)
		bb_explain("a range must have at least 1 block");
	return bb_explain_type(bitmap, BITBLOOM_TYPE_BITMAP, err);
}

static int test_bits(const struct bb_image *image, void *data)
{
	struct bb_bit_query *query = data;

	*query->done = 0;
	if (image->type != BITBLOOM_TYPE_BITMAP)
		return -EMEDIUMTYPE;
	return bb_bitmap_bits((struct bb_bitmap *)&image->bitmap, BB_TEST,
			      query->bits, query->count, query->before,
			      query->done);
}

static int act_on_slice(struct bitbloom *bitmap, enum bb_bit_action action,
			struct bb_bit_query *query)
{
	if (action == BB_TEST)
		return bitmap->backend->read(bitmap, BB_REACH_BITS, test_bits,
					     query);
	return bb_check_writable(bitmap) ?:
		       bitmap->backend->bits(bitmap, action, query->bits,
					     query->count, query->before,
					     query->done);
}

static int act_on_bits(struct bitbloom *bitmap, enum bb_bit_action action,
		       const u64 *bits, size_t count, u8 *before, size_t *done)
{
	u8 unwanted[SLICE_BITS];
	size_t at = 0;
	int err;

	do {
		size_t handled = 0;
		struct bb_bit_query query = {
			.bits = bits + at,
			.count = min_t(size_t, count - at, SLICE_BITS),
			.before = before ? before + at : unwanted,
			.done = &handled,
		};

		err = act_on_slice(bitmap, action, &query);
		/* A read that failed may have been of an image that is gone. */
		if (action != BB_TEST || !err || err == -ERANGE)
			at += handled;
	} while (!err && at < count);

	if (done)
		*done = at;
	return err ? explain(bitmap, err, at < count ? bits[at] : 0) : 0;
}

static int act_on_bit(struct bitbloom *bitmap, enum bb_bit_action action, u64 bit)
{
	u8 before;

	return act_on_bits(bitmap, action, &bit, 1, &before, NULL) ?: before;
}

int bitbloom_bitmap_test(struct bitbloom *bitmap, uint64_t bit)
{
	return act_on_bit(bitmap, BB_TEST, bit);
}

int bitbloom_bitmap_set(struct bitbloom *bitmap, uint64_t bit)
{
	return act_on_bit(bitmap, BB_SET, bit);
}

int bitbloom_bitmap_clear(struct bitbloom *bitmap, uint64_t bit)
{
	return act_on_bit(bitmap, BB_CLEAR, bit);
}

int bitbloom_bitmap_test_bits(struct bitbloom *bitmap, const uint64_t *bits,
			      size_t count, uint8_t *before, size_t *done)
{
	return act_on_bits(bitmap, BB_TEST, bits, count, before, done);
}

int bitbloom_bitmap_set_bits(struct bitbloom *bitmap, const uint64_t *bits,
			     size_t count, uint8_t *before, size_t *done)
{
	return act_on_bits(bitmap, BB_SET, bits, count, before, done);
}

int bitbloom_bitmap_clear_bits(struct bitbloom *bitmap, const uint64_t *bits,
			       size_t count, uint8_t *before, size_t *done)
{
	return act_on_bits(bitmap, BB_CLEAR, bits, count, before, done);
}

static int fill_ranges(struct bitbloom *bitmap,
		       const struct bitbloom_range *ranges, size_t count,
		       bool value, size_t *done)
{
	size_t at = 0;
	int err = bb_check_writable(bitmap) ?:
			  bitmap->backend->ranges(bitmap, ranges, count, value,
						  &at);

	if (done)
		*done = at;
	return explain(bitmap, err, at < count ? ranges[at].start : 0);
}

int bitbloom_bitmap_set_ranges(struct bitbloom *bitmap,
			       const struct bitbloom_range *ranges,
			       size_t count, size_t *done)
{
	return fill_ranges(bitmap, ranges, count, true, done);
}

int bitbloom_bitmap_clear_ranges(struct bitbloom *bitmap,
				 const struct bitbloom_range *ranges,
				 size_t count, size_t *done)
{
	return fill_ranges(bitmap, ranges, count, false, done);
}

static int count_bits(const struct bb_image *image, void *bits_set)
{
	if (image->type != BITBLOOM_TYPE_BITMAP)
		return -EMEDIUMTYPE;
	*(u64 *)bits_set = bb_bits_set(image);
	return 0;
}

int bitbloom_bitmap_count(struct bitbloom *bitmap, uint64_t *bits_set)
{
	const struct bb_backend *backend = bitmap->backend;

	return bb_explain_type(bitmap, BITBLOOM_TYPE_BITMAP,
			       backend->count ?
				       backend->count(bitmap, bits_set) :
				       backend->read(bitmap, BB_REACH_ALL,
						     count_bits, bits_set));
}

static int list_runs(const struct bb_image *image, void *data)
{
	struct run_query *query = data;

	if (image->type != BITBLOOM_TYPE_BITMAP)
		return -EMEDIUMTYPE;
	return bb_bitmap_runs(&image->bitmap, query->value, query->from,
			      query->runs, query->count, query->done);
}

int bitbloom_bitmap_runs(struct bitbloom *bitmap, unsigned int flags,
			 uint64_t from, struct bitbloom_range *runs,
			 size_t count, size_t *done)
{
	size_t unwanted;
	struct run_query query = { !flags, from, runs, count, done ?: &unwanted };
	int err;

	*query.done = 0;
	if (flags == BITBLOOM_RUNS_TAKE)
		err = bb_check_writable(bitmap) ?:
			      bitmap->backend->take(bitmap, from, runs, count,
						    query.done);
	else if (flags & ~BITBLOOM_RUNS_FREE)
		err = bb_fail(EINVAL,
			      "runs take BITBLOOM_RUNS_FREE or BITBLOOM_RUNS_TAKE");
	else
		err = bitmap->backend->read(bitmap,
					    from ? BB_REACH_SOME : BB_REACH_ALL,
					    list_runs, &query);
	return bb_explain_type(bitmap, BITBLOOM_TYPE_BITMAP, err);
}

int bitbloom_bitmap_alloc(struct bitbloom *bitmap,
			  const struct bitbloom_request *request, uint64_t *start)
{
	const char *why = bb_request_check(request);
	int err;

	if (why)
		return bb_fail(EINVAL, "%s", why);
	err = bb_check_writable(bitmap) ?:
		      bitmap->backend->alloc(bitmap, request, start);
	if (err == -ENOSPC)
		return bb_fail(ENOSPC,
			       "no space: %s has no %sfree run of %" PRIu64
			       " block%s",
			       bitmap->label,
			       request->align > 1 ? "aligned " : "",
			       (u64)request->count,
			       request->count > 1 ? "s" : "");
	return explain(bitmap, err, request->goal);
}

static int by_start(const void *left, const void *right)
{
	const struct bitbloom_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static bool ascending(const struct bitbloom_range *ranges, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (ranges[i].start < ranges[i - 1].start)
			return false;
	return true;
}

int bitbloom_bitmap_free(struct bitbloom *bitmap,
			 const struct bitbloom_range *ranges, size_t count)
{
	struct bitbloom_range *sorted = NULL;
	u64 fault = 0;
	int err;

	if (count > BITBLOOM_MAX_FREE_RANGES)
		return bb_fail(E2BIG, "at most %u ranges can be freed at once",
			       BITBLOOM_MAX_FREE_RANGES);
	if (!ascending(ranges, count)) {
		sorted = malloc(count * sizeof(*ranges));
		if (!sorted)
			return bb_out_of_memory();
		qsort(memcpy(sorted, ranges, count * sizeof(*ranges)), count,
		      sizeof(*ranges), by_start);
	}
	err = bb_check_writable(bitmap) ?:
		      bitmap->backend->free(bitmap, sorted ?: ranges, count,
					    &fault);
	free(sorted);
	return explain(bitmap, err, fault);
}
