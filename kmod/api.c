// SPDX-License-Identifier: GPL-2.0-only
/* Holds and blocks, for other modules. <linux/bitbloom.h> documents the calls. */
#include <linux/bitbloom.h>
#include <linux/export.h>
#include <linux/slab.h>

#include "core/alloc.h"
#include "hold.h"
#include "names.h"
#include "upkeep.h"

/* Only a holder that writes need wait for the object's other writers. */
static int take_hold(struct bitbloom *hold)
{
	struct bb_store *store;
	int err;

	if (!hold->writes)
		return bb_object_add_holder(hold->object, &hold->shape);
	store = bb_object_lock(hold->object, 0);
	if (IS_ERR(store))
		return PTR_ERR(store);
	err = bb_object_add_holder(hold->object, &hold->shape);
	if (!err) {
		atomic_inc(&hold->object->markers);
		/* If this fails, so will the adds that needed it. */
		bb_prepare(hold->object, store);
	}
	bb_object_unlock(hold->object);
	return err;
}

struct bitbloom *bitbloom_get(const char *name, unsigned int flags)
{
	struct bb_name key = { .owner = GLOBAL_ROOT_UID };
	struct bitbloom *hold;
	int err;

	if (flags & ~BITBLOOM_HOLD_WRITE ||
	    strscpy(key.text, name, sizeof(key.text)) < 0)
		return ERR_PTR(-EINVAL);
	hold = kzalloc(sizeof(*hold), GFP_KERNEL);
	if (!hold)
		return ERR_PTR(-ENOMEM);

	hold->writes = flags & BITBLOOM_HOLD_WRITE;
	hold->object = bb_names_get(&key);
	err = PTR_ERR_OR_ZERO(hold->object) ?: take_hold(hold);
	if (!err)
		return hold;
	if (!IS_ERR(hold->object))
		bb_object_put(hold->object);
	kfree(hold);
	return ERR_PTR(err == -EIDRM ? -ENOENT : err);
}
EXPORT_SYMBOL_GPL(bitbloom_get);

/* Without the object's lock: a slow SAVE may have it, and the caller cannot be killed. */
void bitbloom_put(struct bitbloom *hold)
{
	struct bb_object *object = hold->object;

	if (hold->writes) {
		/* Its writes were not counted as they came; pairs with bb_view_end(). */
		atomic64_inc_return_release(&object->version);
		/* After those writes and their count; pairs with bb_has_markers(). */
		atomic_dec_return_release(&object->markers);
	}
	bb_object_remove_holder(object);
	bb_object_put(object);
	kfree(hold);
}
EXPORT_SYMBOL_GPL(bitbloom_put);

const struct bitbloom_shape *bitbloom_shape(const struct bitbloom *hold)
{
	return &hold->shape;
}
EXPORT_SYMBOL_GPL(bitbloom_shape);

int bitbloom_test_block(struct bitbloom *hold, u64 block)
{
	const struct bb_image *image;
	u32 sequence;
	size_t done;
	u8 set;
	int err;

	if (hold->shape.type != BITBLOOM_TYPE_BITMAP)
		return -EMEDIUMTYPE;
	do {
		image = bb_peek(hold->object, &sequence);
		err = bb_bitmap_bits((struct bb_bitmap *)&image->bitmap,
				     BB_TEST, &block, 1, &set, &done);
	} while (!bb_peek_end(hold->object, sequence));
	return err ?: set;
}
EXPORT_SYMBOL_GPL(bitbloom_test_block);

int bitbloom_mark(struct bitbloom *hold, u64 start, u64 count, bool used)
{
	struct bb_bitmap *map;
	int err;

	if (hold->shape.type != BITBLOOM_TYPE_BITMAP)
		return -EMEDIUMTYPE;
	if (!hold->writes)
		return -EBADF;

	/*
	 * A bit that is set already is left alone. If it is being taken right
	 * now, the taker must then see whatever this mark stands for.
	 */
	smp_mb();
	rcu_read_lock();
	map = &rcu_dereference(hold->object->store)->image.bitmap;
	err = bb_bitmap_check_range(map,
				    &(struct bitbloom_range){ start, count });
	if (!err)
		bb_bitmap_mark(map, start, start + count, used);
	rcu_read_unlock();
	return err;
}
EXPORT_SYMBOL_GPL(bitbloom_mark);

int bitbloom_alloc(struct bitbloom *hold,
		   const struct bitbloom_request *request, u64 *start)
{
	return bb_request_check(request) ?
		       -EINVAL :
		       bb_object_alloc(hold->object, request, start);
}
EXPORT_SYMBOL_GPL(bitbloom_alloc);

int bitbloom_free(struct bitbloom *hold, u64 start, u64 count)
{
	u64 fault;

	return bb_object_free(hold->object,
			      &(struct bitbloom_range){ start, count }, 1,
			      &fault);
}
EXPORT_SYMBOL_GPL(bitbloom_free);
