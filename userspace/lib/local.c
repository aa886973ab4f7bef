// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The back end for an image in this process: private memory, or a loaded file. */
#include <pthread.h>
#include <stdlib.h>

#include "backend.h"
#include "buffer.h"
#include "core/alloc.h"

/**
 * struct local - a handle
 * @object: the common part
 * @image: a buffer
 * @file: to commit to, if it has a path
 * @lock: held by writers
 * @changed: since the last commit
 * @has_allocated: or tried to
 */
struct local {
	struct bitbloom object;
	struct bb_image image;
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
	const struct bb_image *image = &local_of(object)->image;

	if (whole)
		bb_buffer_use_huge_pages(image);
	return reader(image, data);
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

	if (local->image.type != type)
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
	err = bb_bitmap_bits(&local->image.bitmap, action, bits, count, before,
			     done);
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
	err = bb_bitmap_fill_ranges(&local->image.bitmap, ranges, count, value,
				    done);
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
		bb_buffer_use_huge_pages(&local->image);
	err = bb_bitmap_runs(&local->image.bitmap, true, from, runs, count, done) ?:
		      bb_bitmap_fill_ranges(&local->image.bitmap, runs, *done,
					    false, done);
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
		bb_buffer_use_huge_pages(&local->image);
	local->has_allocated = true;
	err = bb_alloc(&local->image.bitmap, request, start);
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
	err = bb_free(&local->image.bitmap, ranges, count, fault);
	return end_write(local, !err, err);
}

static int local_add(struct bitbloom *object, struct bb_keys *keys)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BLOOM);
	struct bitbloom_header before;
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	before = *local->image.header;
	err = bb_add_keys(&local->image.filter, keys);
	return end_write(local,
			 memcmp(&before, local->image.header, sizeof(before)),
			 err);
}

static int local_flush(struct bitbloom *object)
{
	struct local *local = local_of(object);

	pthread_mutex_lock(&local->lock);
	bb_buffer_use_huge_pages(&local->image);
	bb_header_empty(local->image.header);
	bb_image_zero(&local->image);
	return end_write(local, true, 0);
}

static int local_commit(struct bitbloom *object)
{
	struct local *local = local_of(object);
	int err = 0;

	pthread_mutex_lock(&local->lock);
	if (local->file.path && local->changed)
		err = bb_file_rewrite(&local->file, &local->image);
	local->changed = err;
	pthread_mutex_unlock(&local->lock);
	return err;
}

static void local_release(struct bitbloom *object)
{
	struct local *local = local_of(object);

	bb_file_release(&local->file);
	bb_buffer_free(&local->image);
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
	.add = local_add,
	.flush = local_flush,
	.commit = local_commit,
	.release = local_release,
};

int bb_local_adopt(struct bb_image *image, struct bb_file *file,
		   const char *label, bool writable, struct bitbloom **object)
{
	struct local *local = bb_handle_new(sizeof(*local), &local_backend,
					    label, writable);

	if (!local) {
		bb_buffer_free(image);
		if (file)
			bb_file_release(file);
		return -ENOMEM;
	}
	local->image = *image;
	if (file)
		local->file = *file;
	pthread_mutex_init(&local->lock, NULL);
	*object = &local->object;
	return 0;
}
