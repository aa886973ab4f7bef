// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Writes to a filter in this process. */
#include <stdlib.h>

#include "buffer.h"
#include "error.h"
#include "local.h"
#include "simd.h"

static int meet_need(struct local *local, enum bb_need need)
{
	struct bb_image *image = &local->now->image;
	struct generation *next;

	if (need == BB_NEED_RECYCLING) {
		bb_filter_retire(&image->filter);
		bb_local_restart_readers(local);
		bb_filter_recycle(&image->filter);
		return 0;
	}
	next = malloc(sizeof(*next));
	if (!next || bb_buffer_extend(&next->image, image, need)) {
		free(next);
		return bb_out_of_memory();
	}
	bb_local_move_to(local, next);
	return 0;
}

int bb_local_keys(struct bitbloom *object, enum bb_key_action action,
		  struct bb_keys *keys)
{
	struct local *local = begin_write(object, BITBLOOM_TYPE_BLOOM);
	int err;

	if (!local)
		return -EMEDIUMTYPE;
	for (keys->done = 0;;) {
		struct bb_filter *filter = &local->now->image.filter;
		enum bb_need need;

		err = bb_change_keys(filter, action, keys);
		need = bb_need_after(filter, action, err);
		if (!need)
			break;
		err = meet_need(local, need);
		if (err)
			break;
	}
	return end_write(local, keys->done, err);
}

int bb_local_add_key(struct bitbloom *object, const void *key, u32 size)
{
	struct local *local = local_of(object);
	struct bb_filter *filter;
	int found = -EAGAIN;

	local_lock(local);
	filter = object->simple;
	if (filter && filter->kind == BITBLOOM_KIND_PLAIN &&
	    bb_table_room(filter->shapes)) {
		found = bb_simd->add_key(filter, key, size);
		bb_table_count(filter->shapes, !found);
		local->changed = true;
	}
	local_unlock(local);
	return found;
}
