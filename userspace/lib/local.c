// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The back end for an image in this process: private memory, or a loaded file. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend.h"
#include "buffer.h"
#include "core/alloc.h"
#include "error.h"

/*
 * A filter grows into a new buffer. A reader may still be in the old one, so
 * that gives up its pages but keeps its addresses until the handle is closed.
 */
struct generation {
	struct bb_image image;
	struct generation *older;
};

/**
 * struct local - a handle
 * @object: the common part
 * @now: the buffer
 * @sequence: changes when readers must start again
 * @type: of the object
 * @file: to commit to, if it has a path
 * @lock: held by writers
 * @changed: since the last commit
 * @has_allocated: or tried to
 */
struct local {
	struct bitbloom object;
	struct generation *now;
	u32 sequence;
	u32 type;
	struct bb_file file;
	pthread_mutex_t lock;
	bool changed;
	bool has_allocated;
};

static struct local *local_of(struct bitbloom *object)
{
	return (struct local *)object;
}

static int local_read(struct bitbloom *object, bool whole, bb_reader *reader,
		      void *data)
{
	struct local *local = local_of(object);
	u32 sequence;
	int result;

	do {
		const struct bb_image *image;

		/* These barriers pair with restart_readers(). */
		sequence = smp_load_acquire(&local->sequence);
		image = &READ_ONCE(local->now)->image;
		if (whole)
			bb_buffer_use_huge_pages(image);
		result = reader(image, data);
		/* The sequence is read after the bits. */
		smp_rmb();
	} while (READ_ONCE(local->sequence) != sequence);
	return result;
}

static int local_hold(struct bitbloom *object, bb_reader *reader, void *data)
{
	struct local *local = local_of(object);
	int err;

	pthread_mutex_lock(&local->lock);
	err = local_read(object, true, reader, data);
	pthread_mutex_unlock(&local->lock);
	return err;
}

/* The locked handle, or NULL if the object is not of this type. */
static struct local *begin_write(struct bitbloom *object, u32 type)
{
	struct local *local = local_of(object);

	if (local->type != type)
		return NULL;
	pthread_mutex_lock(&local->lock);
	return local;
}

static int end_write(struct local *local, bool changed, int err)
{
	local->changed |= changed;
	pthread_mutex_unlock(&local->lock);
	return err;
}

static int local_bits(struct bitbloom *object, enum bb_bit_action action,
		      const u64 *bits, size_t count, u8 *before, size_t *done)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BITMAP);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	err = bb_bitmap_bits(&local->now->image.bitmap, action, bits, count,
			     before, done);
	return end_write(local, *done, err);
}

static int local_ranges(struct bitbloom *object,
			const struct bitbloom_range *ranges, size_t count,
			bool value, size_t *done)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BITMAP);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	err = bb_bitmap_fill_ranges(&local->now->image.bitmap, ranges, count,
				    value, done);
	return end_write(local, *done, err);
}

static int local_take(struct bitbloom *object, u64 from,
		      struct bitbloom_range *runs, size_t count, size_t *done)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BITMAP);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	if (!from)
		bb_buffer_use_huge_pages(&local->now->image);
	err = bb_bitmap_runs(&local->now->image.bitmap, true, from, runs, count, done) ?:
		      bb_bitmap_fill_ranges(&local->now->image.bitmap, runs,
					    *done, false, done);
	return end_write(local, *done, err);
}

static int local_alloc(struct bitbloom *object,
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
	return end_write(local, !err, err);
}

static int local_free(struct bitbloom *object,
		      const struct bitbloom_range *ranges, size_t count,
		      u64 *fault)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BITMAP);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	err = bb_free(&local->now->image.bitmap, ranges, count, fault);
	return end_write(local, !err, err);
}

static void restart_readers(struct local *local)
{
	/* After the new buffer is published, and before old bits are cleared. */
	smp_store_release(&local->sequence, local->sequence + 1);
	/* The second half of that. */
	smp_wmb();
}

static int meet_need(struct local *local, enum bb_need need)
{
	struct generation *old = local->now, *next;

	if (need == BB_NEED_RECYCLING) {
		bb_filter_retire(&old->image.filter);
		restart_readers(local);
		bb_filter_recycle(&old->image.filter);
		return 0;
	}
	next = malloc(sizeof(*next));
	if (!next || bb_buffer_extend(&next->image, &old->image, need)) {
		free(next);
		return bb_out_of_memory();
	}
	next->older = old;
	/* Pairs with local_read(). */
	smp_store_release(&local->now, next);
	restart_readers(local);
	/* The header stays, since it says how much there is to unmap. */
	if (old->image.size > (u64)getpagesize())
		madvise((void *)old->image.header + getpagesize(),
			old->image.size - getpagesize(), MADV_DONTNEED);
	return 0;
}

static int local_keys(struct bitbloom *object, enum bb_key_action action,
		      struct bb_keys *keys)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BLOOM);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	for (keys->done = 0;;) {
		struct bb_filter *filter = &local->now->image.filter;
		enum bb_need need = BB_NEED_NOTHING;

		err = bb_change_keys(filter, action, keys);
		if (action == BB_ADD && (!err || err == -ENOSPC))
			need = bb_filter_need(filter, false);
		else if (err == -EAGAIN)
			need = BB_NEED_WHITELIST;
		/* As in the kernel: recycle at once, but grow only for a key. */
		if (!need || (!err && need == BB_NEED_TABLE))
			break;
		err = meet_need(local, need);
		if (err)
			break;
	}
	return end_write(local, keys->done, err);
}

static int local_flush(struct bitbloom *object)
{
	struct local *local = local_of(object);

	pthread_mutex_lock(&local->lock);
	bb_buffer_use_huge_pages(&local->now->image);
	bb_image_flush(&local->now->image, local->now->image.header);
	return end_write(local, true, 0);
}

static int local_commit(struct bitbloom *object)
{
	struct local *local = local_of(object);
	int err = 0;

	pthread_mutex_lock(&local->lock);
	if (local->file.path && local->changed)
		err = bb_file_rewrite(&local->file, &local->now->image);
	local->changed = err;
	pthread_mutex_unlock(&local->lock);
	return err;
}

static void local_release(struct bitbloom *object)
{
	struct local *local = local_of(object);

	bb_file_release(&local->file);
	for (struct generation *last; (last = local->now); free(last)) {
		local->now = last->older;
		bb_buffer_free(&last->image);
	}
	pthread_mutex_destroy(&local->lock);
	free(local);
}

static const struct bb_backend local_backend = {
	.read = local_read,
	.hold = local_hold,
	.bits = local_bits,
	.ranges = local_ranges,
	.take = local_take,
	.alloc = local_alloc,
	.free = local_free,
	.keys = local_keys,
	.flush = local_flush,
	.commit = local_commit,
	.release = local_release,
};

int bb_local_adopt(struct bb_image *image, struct bb_file *file,
		   const char *label, bool writable, struct bitbloom **object)
{
	struct local *local = bb_handle_new(sizeof(*local), &local_backend,
					    label, writable);
	struct generation *first = malloc(sizeof(*first));

	if (!local || !first) {
		free(local);
		free(first);
		bb_buffer_free(image);
		if (file)
			bb_file_release(file);
		return bb_out_of_memory();
	}
	*first = (struct generation){ *image, NULL };
	local->now = first;
	local->type = image->type;
	if (file)
		local->file = *file;
	pthread_mutex_init(&local->lock, NULL);
	*object = &local->object;
	return 0;
}
