// SPDX-License-Identifier: GPL-2.0-only
/* The commands on bitmaps. */
#include <linux/cred.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/alloc.h"
#include "ioctl.h"

/* Slices are as long as the stack allows. */
#define SLICE_BITS 64
#define SLICE_RANGES 32

/* A user at the memory limit can still free a list of this size. */
#define UNCHARGED_LIST_SIZE SZ_64K

struct bit_slice {
	enum bb_bit_action action;
	size_t count, done;
	u64 bits[SLICE_BITS];
	u8 before[SLICE_BITS];
};

struct range_slice {
	size_t count, done;
	struct bitbloom_range *ranges;
};

static int step_bits(struct bb_call *call, struct bb_store *store, void *data)
{
	struct bit_slice *slice = data;

	return bb_bitmap_bits(&store->image.bitmap, slice->action, slice->bits,
			      slice->count, slice->before, &slice->done);
}

int bb_ioctl_bits(struct bb_call *call)
{
	struct bitbloom_ioc_bits *batch = &call->bits;
	struct bit_slice slice;
	int err;

	if (call->number == BITBLOOM_IOC_TEST_BITS)
		slice.action = BB_TEST;
	else
		slice.action = call->number == BITBLOOM_IOC_SET_BITS ? BB_SET :
								       BB_CLEAR;

	batch->out_done = 0;
	do {
		slice.count = min_t(u64, batch->count - batch->out_done,
				    SLICE_BITS);
		slice.done = 0;
		if (copy_from_user(slice.bits,
				   bb_user_item(batch->bits, u64, batch->out_done),
				   slice.count * sizeof(u64)))
			return -EFAULT;
		err = bb_with_store(call,
				    slice.action == BB_TEST ? BB_READ : BB_WRITE,
				    BITBLOOM_TYPE_BITMAP, step_bits, &slice);
		if (err && err != -ERANGE)
			return err;
		err = bb_report(batch->results, &batch->out_done, slice.before, slice.done) ?:
			      err;
	} while (!err && batch->out_done < batch->count);
	return err;
}

static int step_ranges(struct bb_call *call, struct bb_store *store, void *data)
{
	struct range_slice *slice = data;

	return bb_bitmap_fill_ranges(&store->image.bitmap, slice->ranges,
				     slice->count,
				     call->number == BITBLOOM_IOC_SET_RANGES,
				     &slice->done);
}

int bb_ioctl_ranges(struct bb_call *call)
{
	struct bitbloom_ioc_ranges *batch = &call->ranges;
	struct bitbloom_range ranges[SLICE_RANGES];
	int err;

	batch->out_done = 0;
	do {
		struct range_slice slice = {
			.count = min_t(u64, batch->count - batch->out_done,
				       SLICE_RANGES),
			.ranges = ranges,
		};

		if (copy_from_user(ranges,
				   bb_user_item(batch->ranges,
						struct bitbloom_range,
						batch->out_done),
				   slice.count * sizeof(*ranges)))
			return -EFAULT;
		err = bb_with_store(call, BB_WRITE, BITBLOOM_TYPE_BITMAP,
				    step_ranges, &slice);
		batch->out_done += slice.done;
	} while (!err && batch->out_done < batch->count);
	return err == -EINVAL ?
		       bb_invalid(call, "a range must have at least 1 block") :
		       err;
}

static int step_count(struct bb_call *call, struct bb_store *store, void *unused)
{
	return bb_count_bits(store->image.words, store->image.bits,
			     &call->count.out_bits_set);
}

int bb_ioctl_count(struct bb_call *call)
{
	return bb_with_store(call, BB_READ, BITBLOOM_TYPE_BITMAP, step_count,
			     NULL);
}

/* One step for the whole list, so that all of it describes one image. */
static int step_runs(struct bb_call *call, struct bb_store *store, void *unused)
{
	struct bitbloom_ioc_runs *list = &call->runs;
	struct bitbloom_range runs[SLICE_RANGES];
	u64 from = list->from;
	size_t done;

	for (list->out_done = 0; list->out_done < list->count;
	     list->out_done += done) {
		int err = bb_bitmap_runs(&store->image.bitmap,
					 !(list->flags & BITBLOOM_RUNS_FREE),
					 from, runs,
					 min_t(u64, list->count - list->out_done,
					       SLICE_RANGES),
					 &done);

		if (err || !done)
			return err;
		if (copy_to_user(bb_user_item(list->ranges, struct bitbloom_range,
					      list->out_done),
				 runs, done * sizeof(*runs)))
			return -EFAULT;
		for (size_t i = 0; list->flags & BITBLOOM_RUNS_TAKE && i < done;
		     i++)
			bb_bitmap_fill(&store->image.bitmap, &runs[i], false);
		from = runs[done - 1].start + runs[done - 1].count;
	}
	return 0;
}

int bb_ioctl_runs(struct bb_call *call)
{
	bool take = call->runs.flags & BITBLOOM_RUNS_TAKE;

	call->runs.out_done = 0;
	if (take && call->runs.flags & BITBLOOM_RUNS_FREE)
		return bb_invalid(call, "only runs of set bits can be taken");
	return bb_with_store(call, take ? BB_WRITE : BB_READ,
			     BITBLOOM_TYPE_BITMAP, step_runs, NULL);
}

int bb_ioctl_alloc(struct bb_call *call)
{
	const char *why = bb_request_check(&call->alloc.request);

	if (why)
		return bb_invalid(call, why);
	return bb_object_alloc(call->object, &call->alloc.request,
			       &call->alloc.out_start);
}

/* All or nothing, so the whole list must be in the kernel at once. */
static int free_through(struct bb_call *call, struct bitbloom_range *ranges)
{
	int err = bb_copy_in(ranges, u64_to_user_ptr(call->free.ranges),
			     call->free.count * sizeof(*ranges));

	if (!err)
		err = bb_object_free(call->object, ranges, call->free.count,
				     &call->free.out_block);
	return err == -EINVAL ?
		       bb_invalid(call,
				  "ranges must ascend, and each have at least 1 block") :
		       err;
}

int bb_ioctl_free(struct bb_call *call)
{
	size_t size = call->free.count * sizeof(struct bitbloom_range);
	struct bb_memory memory;
	void *ranges;
	int err;

	if (call->free.count > BITBLOOM_MAX_FREE_RANGES)
		return bb_invalid(call,
				  "at most 2^24 ranges can be freed at once");
	if (size > UNCHARGED_LIST_SIZE) {
		/* Not the owner, who may have lent the caller a descriptor. */
		err = bb_memory_alloc(&memory, current_euid(), size, 0);
		if (err)
			return err;
		err = free_through(call, memory.start);
		bb_memory_free(&memory);
		return err;
	}
	ranges = kvmalloc(size, BB_GFP);
	err = ranges ? free_through(call, ranges) : -ENOMEM;
	kvfree(ranges);
	return err;
}
