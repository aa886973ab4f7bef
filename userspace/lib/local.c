// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A local handle's life, and its readers. */
#include <stdlib.h>

#include "buffer.h"
#include "error.h"
#include "lazy.h"
#include "local.h"
#include "simd.h"

void bb_local_restart_readers(struct local *local)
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

void bb_local_move_to(struct local *local, struct generation *next)
{
	next->older = local->now;
	/* Pairs with local_read(). */
	smp_store_release(&local->now, next);
	/* Whoever sees no fetcher then sees the whole image; pairs with bb_local_fetch(). */
	smp_store_release(&local->fetcher, NULL);
	bb_local_restart_readers(local);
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
	bb_local_move_to(local, next);
	bb_fetcher_close(fetcher);
	return 0;
}

int bb_local_fetch(struct local *local, enum bb_reach reach, const void *data)
{
	int status = 1;

	/* Pairs with bb_local_move_to(). */
	if (!smp_load_acquire(&local->fetcher))
		return 0;
	local_lock(local);
	if (local->fetcher)
		status = bb_lazy_prepare(local->fetcher, &local->now->image, reach, data) ?:
				 load_whole(local);
	local_unlock(local);
	return min_t(int, status, 0);
}

static int local_read(struct bitbloom *object, enum bb_reach reach,
		      bb_reader *reader, void *data)
{
	struct local *local = local_of(object);
	int result = bb_local_fetch(local, reach, data);
	u32 sequence;

	if (result)
		return result;
	do {
		const struct bb_image *image;

		/* These barriers pair with bb_local_restart_readers(). */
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
	int err = bb_local_fetch(local, BB_REACH_ALL, NULL);

	if (err)
		return err;
	local_lock(local);
	err = local_read(object, BB_REACH_ALL, reader, data);
	local_unlock(local);
	return err;
}

static int local_flush(struct bitbloom *object)
{
	struct local *local = local_of(object);

	local_lock(local);
	bb_buffer_use_huge_pages(&local->now->image);
	bb_image_flush(&local->now->image, local->now->image.header);
	WRITE_ONCE(object->bits_set, BB_UNCOUNTED);
	return end_write(local, true, 0);
}

static int local_commit(struct bitbloom *object)
{
	struct local *local = local_of(object);
	int err = 0;

	local_lock(local);
	if (local->file.path && local->changed)
		err = bb_file_rewrite(&local->file, &local->now->image);
	local->changed = err;
	local_unlock(local);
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
	.bits = bb_local_bits,
	.ranges = bb_local_ranges,
	.take = bb_local_take,
	.alloc = bb_local_alloc,
	.free = bb_local_free,
	.keys = bb_local_keys,
	.flush = local_flush,
	.count = bb_local_count,
	.add_key = bb_local_add_key,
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
	bb_local_restart_readers(local);
	*object = &local->object;
	return 0;
}

int bb_local_open(const char *path, bool whole, struct bitbloom **object)
{
	struct bb_fetcher *fetcher = NULL;
	struct bb_image image;
	int err = bb_file_open(path, &image, whole ? NULL : &fetcher);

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
	bb_local_restart_readers(local_of(*object));
	return 0;
}
