// SPDX-License-Identifier: GPL-2.0-only
#include "upkeep.h"

int bb_meet_need(struct bb_object *object, struct bb_store *store,
		 enum bb_need need)
{
	struct bb_filter *filter = &store->image.filter;
	int err = 0;

	if (need == BB_NEED_RECYCLING) {
		spin_lock_irq(&store->add_lock);
		bb_filter_retire(filter);
		spin_unlock_irq(&store->add_lock);
		/* A slow reader may still take a retired table for a live one. */
		bb_object_restart_readers(object);
		bb_filter_recycle(filter);
	} else if (need != BB_NEED_NOTHING) {
		err = bb_store_enlarge(store, object->name.owner,
				       bb_extended_size(&store->image, need));
		if (need == BB_NEED_TABLE)
			WRITE_ONCE(store->starved_until,
				   err ? (jiffies + HZ) | 1 : 0);
		if (err)
			return err;
		/* Mappings must hear of a new table before any key is in it. */
		spin_lock_irq(&store->add_lock);
		bb_image_extend(&store->image, store->start, need);
		bb_object_restart_readers(object);
		spin_unlock_irq(&store->add_lock);
	}
	return err;
}

int bb_prepare(struct bb_object *object, struct bb_store *store)
{
	if (store->image.type != BITBLOOM_TYPE_BLOOM || bb_is_starved(store))
		return 0;
	return bb_meet_need(object, store,
			    bb_filter_need(&store->image.filter,
					   bb_has_markers(object)));
}

void bb_upkeep_work(struct work_struct *work)
{
	struct bb_object *object = container_of(work, struct bb_object, upkeep);
	struct bb_store *store = bb_object_lock(object, 0);

	if (IS_ERR(store))
		return;
	/* If this fails, so will the adds that needed it, where they can say so. */
	bb_prepare(object, store);
	bb_object_unlock(object);
}
