// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The back end for an image in this process: private memory, or a loaded file. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/single_threaded.h>

#include "backend.h"
#include "buffer.h"
#include "core/alloc.h"
#include "error.h"
#include "info.h"
#include "lazy.h"
#include "simd.h"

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
 * @fetcher: while the buffer has only the parts of a file that have been needed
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
	struct bb_fetcher *fetcher;
	pthread_mutex_t lock;
	bool changed;
	bool has_allocated;
};

static struct local *local_of(struct bitbloom *object)
{
	return (struct local *)object;
}

/* Until a second thread is started, which this one would have to do, nobody races. */
static void lock(struct local *local)
{
	if (!__libc_single_threaded)
		pthread_mutex_lock(&local->lock);
}

static void unlock(struct local *local)
{
	if (!__libc_single_threaded)
		pthread_mutex_unlock(&local->lock);
}

static void restart_readers(struct local *local)
{
	struct bb_image *image = &local->now->image;
	bool simple = !local->fetcher && image->type == BITBLOOM_TYPE_BLOOM &&
		      bb_is_simple(&image->filter);

	/* After the new buffer is published, and before old bits are cleared. */
	smp_store_release(&local->sequence, local->sequence + 1);
	/* The same, for bitbloom_bloom_test(). */
	smp_store_release(&local->object.simple, simple ? &image->filter : NULL);
	/* The second half of those. */
	smp_wmb();
}

static void move_to(struct local *local, struct generation *next)
{
	next->older = local->now;
	/* Pairs with local_read(). */
	smp_store_release(&local->now, next);
	/* Whoever sees no fetcher then sees the whole image; pairs with fetch(). */
	smp_store_release(&local->fetcher, NULL);
	restart_readers(local);
	bb_buffer_retire(&next->older->image);
}

static int load_whole(struct local *local)
{
	struct generation *next = malloc(sizeof(*next));
	struct bb_fetcher *fetcher = local->fetcher;
	int err = next ? bb_fetcher_load(fetcher, &next->image) :
			 bb_out_of_memory();

	if (err) {
		free(next);
		return err;
	}
	move_to(local, next);
	bb_fetcher_close(fetcher);
	return 0;
}

static int fetch(struct local *local, enum bb_reach reach, const void *data)
{
	int status = 1;

	/* Pairs with move_to(). */
	if (!smp_load_acquire(&local->fetcher))
		return 0;
	lock(local);
	if (local->fetcher)
		status = bb_lazy_prepare(local->fetcher, &local->now->image, reach, data) ?:
				 load_whole(local);
	unlock(local);
	return min_t(int, status, 0);
}

static int local_read(struct bitbloom *object, enum bb_reach reach,
		      bb_reader *reader, void *data)
{
	struct local *local = local_of(object);
	int result = fetch(local, reach, data);
	u32 sequence;

	if (result)
		return result;
	do {
		const struct bb_image *image;

		/* These barriers pair with restart_readers(). */
		sequence = smp_load_acquire(&local->sequence);
		image = &READ_ONCE(local->now)->image;
		if (reach == BB_REACH_ALL)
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
	int err = fetch(local, BB_REACH_ALL, NULL);

	if (err)
		return err;
	lock(local);
	err = local_read(object, BB_REACH_ALL, reader, data);
	unlock(local);
	return err;
}

/* The locked handle, or NULL if the object is not of this type. */
static struct local *begin_write(struct bitbloom *object, u32 type)
{
	struct local *local = local_of(object);

	if (local->type != type)
		return NULL;
	lock(local);
	return local;
}

static int end_write(struct local *local, bool changed, int err)
{
	local->changed |= changed;
	unlock(local);
	return err;
}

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

static int local_count(struct bitbloom *object, u64 *bits_set)
{
	struct local *local = local_of(object);
	int err;

	*bits_set = READ_ONCE(object->bits_set);
	if (*bits_set != BB_UNCOUNTED && local->type == BITBLOOM_TYPE_BITMAP)
		return 0;
	err = fetch(local, BB_REACH_ALL, NULL);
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

static int local_bits(struct bitbloom *object, enum bb_bit_action action,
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

static int local_ranges(struct bitbloom *object,
			const struct bitbloom_range *ranges, size_t count,
			bool value, size_t *done)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BITMAP);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	err = fill_ranges(local, ranges, count, value, done);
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
		      fill_ranges(local, runs, *done, false, done);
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
	recount(local, err ? 0 : request->count, 0);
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
	for (size_t i = 0; !err && i < count; i++)
		recount(local, 0, ranges[i].count);
	return end_write(local, !err, err);
}

static int meet_need(struct local *local, enum bb_need need)
{
	struct bb_image *image = &local->now->image;
	struct generation *next;

	if (need == BB_NEED_RECYCLING) {
		bb_filter_retire(&image->filter);
		restart_readers(local);
		bb_filter_recycle(&image->filter);
		return 0;
	}
	next = malloc(sizeof(*next));
	if (!next || bb_buffer_extend(&next->image, image, need)) {
		free(next);
		return bb_out_of_memory();
	}
	move_to(local, next);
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

static int local_add_key(struct bitbloom *object, const void *key, u32 size)
{
	struct local *local = local_of(object);
	struct bb_filter *filter;
	int found = -EAGAIN;

	lock(local);
	filter = object->simple;
	if (filter && filter->kind == BITBLOOM_KIND_PLAIN) {
		u64 keys = le64_to_cpu(filter->shapes->count);

		if (keys < le64_to_cpu(filter->shapes->capacity)) {
			found = bb_simd->add_key(filter, key, size);
			WRITE_ONCE(filter->shapes->count,
				   cpu_to_le64(keys + !found));
			local->changed = true;
		}
	}
	unlock(local);
	return found;
}

static int local_flush(struct bitbloom *object)
{
	struct local *local = local_of(object);

	lock(local);
	bb_buffer_use_huge_pages(&local->now->image);
	bb_image_flush(&local->now->image, local->now->image.header);
	WRITE_ONCE(object->bits_set, BB_UNCOUNTED);
	return end_write(local, true, 0);
}

static int local_commit(struct bitbloom *object)
{
	struct local *local = local_of(object);
	int err = 0;

	lock(local);
	if (local->file.path && local->changed)
		err = bb_file_rewrite(&local->file, &local->now->image);
	local->changed = err;
	unlock(local);
	return err;
}

static void local_release(struct bitbloom *object)
{
	struct local *local = local_of(object);

	bb_file_release(&local->file);
	bb_fetcher_close(local->fetcher);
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
	.count = local_count,
	.add_key = local_add_key,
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
	restart_readers(local);
	*object = &local->object;
	return 0;
}

int bb_local_open(const char *path, struct bitbloom **object)
{
	struct bb_fetcher *fetcher;
	struct bb_image image;
	int err = bb_file_open(path, &image, &fetcher);

	if (err)
		return err;
	err = fetcher ? bb_lazy_begin(fetcher, &image) : 0;
	if (err)
		bb_buffer_free(&image);
	else
		err = bb_local_adopt(&image, NULL, path, false, object);
	if (err) {
		bb_fetcher_close(fetcher);
		return err;
	}
	local_of(*object)->fetcher = fetcher;
	restart_readers(local_of(*object));
	return 0;
}
