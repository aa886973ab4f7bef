// SPDX-License-Identifier: GPL-2.0-only
#include <linux/err.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "core/alloc.h"
#include "upkeep.h"

/* One counter for all, so that a number names one stay of one store. */
static atomic_t last_sequence;

/*
 * Makes each check of an object's holders one step with what it allows. The
 * object's own lock would not do: a caller with a slow buffer can keep that.
 */
static DEFINE_SPINLOCK(holders_lock);

static struct bb_store *locked_store(struct bb_object *object)
{
	return rcu_dereference_protected(object->store,
					 lockdep_is_held(&object->lock));
}

/* Tell mappings of @store that it is no longer what they mapped. */
static u32 stamp(struct bb_store *store)
{
	u32 sequence = atomic_inc_return(&last_sequence);

	WRITE_ONCE(store->image.header->sequence, sequence);
	/* Before any later write to the bits; pairs with bb_view_end(). */
	smp_wmb();
	return sequence;
}

static void begin_sequence(struct bb_object *object, struct bb_store *store)
{
	u32 sequence = stamp(store);

	atomic64_set(&object->version, (u64)sequence << 32 | 1);
	/* A reader that sees this sees the store; pairs with bb_view_begin(). */
	smp_store_release(&object->sequence, sequence);
	/* As in stamp(). */
	smp_wmb();
}

static bool may_become(struct bb_object *object, const struct bb_store *store)
{
	struct bitbloom_shape now = bb_store_shape(locked_store(object));
	struct bitbloom_shape next = bb_store_shape(store);

	return !object->holders ||
	       (now.type == next.type && now.keys == next.keys &&
		now.block_size == next.block_size && now.blocks == next.blocks);
}

/* Make @store the object's, and return the one that was. Under holders_lock too. */
static struct bb_store *exchange(struct bb_object *object, struct bb_store *store)
{
	struct bb_store *old = locked_store(object);

	/* Its mappings hear first, unless a swap has already given it a new home. */
	if (READ_ONCE(old->image.header->sequence) == object->sequence)
		stamp(old);
	rcu_assign_pointer(object->store, store);
	old->unseen = get_state_synchronize_rcu();
	begin_sequence(object, store);
	return old;
}

struct bb_object *bb_object_new(const struct bb_name *name, struct bb_store *store)
{
	struct bb_object *object = kzalloc(sizeof(*object), BB_GFP);

	if (!object)
		return NULL;
	mutex_init(&object->lock);
	kref_init(&object->refs);
	INIT_WORK(&object->upkeep, bb_upkeep_work);
	object->name = *name;
	begin_sequence(object, store);
	kref_get(&store->refs);
	RCU_INIT_POINTER(object->store, store);
	return object;
}

static void object_release(struct kref *refs)
{
	struct bb_object *object = container_of(refs, struct bb_object, refs);

	/* A holder may have left it queued. Nobody else can have the lock now. */
	cancel_work_sync(&object->upkeep);
	bb_store_put(rcu_dereference_protected(object->store, true));
	mutex_destroy(&object->lock);
	kfree(object);
}

void bb_object_put(struct bb_object *object)
{
	kref_put(&object->refs, object_release);
}

static int check_usable(const struct bb_object *object,
			const struct bb_store *store, u32 type)
{
	if (READ_ONCE(object->destroyed))
		return -EIDRM;
	return type && type != store->image.type ? -EMEDIUMTYPE : 0;
}

struct bb_store *bb_object_lock(struct bb_object *object, u32 type)
{
	int err = mutex_lock_killable(&object->lock);

	if (err)
		return ERR_PTR(err);
	err = check_usable(object, locked_store(object), type);
	if (err) {
		bb_object_unlock(object);
		return ERR_PTR(err);
	}
	return locked_store(object);
}

void bb_object_unlock(struct bb_object *object)
{
	mutex_unlock(&object->lock);
}

int bb_view_begin(struct bb_object *object, u32 type, struct bb_view *view)
{
	int err;

	rcu_read_lock();
	do {
		/* Pairs with begin_sequence(). */
		view->sequence = smp_load_acquire(&object->sequence);
		view->store = rcu_dereference(object->store);
	} while (!kref_get_unless_zero(&view->store->refs));
	rcu_read_unlock();

	err = check_usable(object, view->store, type);
	if (err)
		bb_store_put(view->store);
	return err;
}

bool bb_view_end(struct bb_object *object, struct bb_view *view)
{
	bool valid;

	/* Read the sequence after the bits; pairs with begin_sequence(). */
	smp_rmb();
	valid = READ_ONCE(object->sequence) == view->sequence;
	bb_store_put(view->store);
	return valid;
}

/* Give @store to @object, and what that had to @other, unless it is NULL. */
static int move_stores(struct bb_object *object, struct bb_store *store,
		       struct bb_object *other)
{
	bool allowed;

	spin_lock(&holders_lock);
	allowed = may_become(object, store) &&
		  (!other || may_become(other, locked_store(object)));
	if (allowed) {
		store = exchange(object, store);
		if (other)
			exchange(other, store);
	}
	spin_unlock(&holders_lock);
	if (!allowed)
		return -EBUSY;
	/* Once this returns, no late mark may land in a store that left. */
	if (bb_has_markers(object) || (other && bb_has_markers(other)))
		synchronize_rcu();
	return 0;
}

int bb_object_replace(struct bb_object *object, struct bb_store *store,
		      u64 if_version)
{
	struct bb_store *old = bb_object_lock(object, 0);
	int err;

	if (IS_ERR(old))
		return PTR_ERR(old);
	kref_get(&store->refs);
	if (if_version && bb_has_markers(object))
		err = -EBUSY;
	else if (if_version && if_version != atomic64_read(&object->version))
		err = -ESTALE;
	else
		err = move_stores(object, store, NULL);
	bb_object_unlock(object);
	bb_store_put(err ? store : old);
	return err;
}

/* Never wait for one while holding the other, or a stall would spread to it. */
static int lock_both(struct bb_object *a, struct bb_object *b)
{
	while (!bb_interrupted()) {
		int err = PTR_ERR_OR_ZERO(bb_object_lock(a, 0));

		if (err || mutex_trylock(&b->lock))
			return err;
		bb_object_unlock(a);
		swap(a, b);
	}
	return -EINTR;
}

int bb_object_swap(struct bb_object *a, struct bb_object *b)
{
	int err;

	if (a == b)
		return 0;
	err = lock_both(a, b);
	if (err)
		return err;
	err = a->destroyed || b->destroyed ? -EIDRM :
					     move_stores(a, locked_store(b), b);
	bb_object_unlock(b);
	bb_object_unlock(a);
	return err;
}

/* The summary cannot be refreshed while marks come in without the lock. */
static struct bb_bitmap *lock_allocator(struct bb_object *object)
{
	struct bb_store *store = bb_object_lock(object, BITBLOOM_TYPE_BITMAP);

	if (IS_ERR(store))
		return ERR_CAST(store);
	if (bb_has_markers(object)) {
		bb_object_unlock(object);
		return ERR_PTR(-EBUSY);
	}
	atomic64_inc(&object->version);
	return &store->image.bitmap;
}

int bb_object_alloc(struct bb_object *object,
		    const struct bitbloom_request *request, u64 *start)
{
	struct bb_bitmap *map = lock_allocator(object);
	int err;

	if (IS_ERR(map))
		return PTR_ERR(map);
	err = bb_alloc(map, request, start);
	bb_object_unlock(object);
	return err;
}

int bb_object_free(struct bb_object *object,
		   const struct bitbloom_range *ranges, size_t count, u64 *fault)
{
	struct bb_bitmap *map = lock_allocator(object);
	int err;

	if (IS_ERR(map))
		return PTR_ERR(map);
	err = bb_free(map, ranges, count, fault);
	bb_object_unlock(object);
	return err;
}

void bb_object_restart_readers(struct bb_object *object)
{
	begin_sequence(object, locked_store(object));
}

int bb_object_mark_destroyed(struct bb_object *object)
{
	spin_lock(&holders_lock);
	WRITE_ONCE(object->destroyed, !object->holders);
	spin_unlock(&holders_lock);
	if (!object->destroyed)
		return -EBUSY;
	stamp(locked_store(object));
	return 0;
}

int bb_object_add_holder(struct bb_object *object, struct bitbloom_shape *shape)
{
	int err;

	spin_lock(&holders_lock);
	err = object->destroyed ? -EIDRM : 0;
	object->holders += !err;
	*shape = bb_store_shape(
		rcu_dereference_protected(object->store,
					  lockdep_is_held(&holders_lock)));
	spin_unlock(&holders_lock);
	return err;
}

void bb_object_remove_holder(struct bb_object *object)
{
	spin_lock(&holders_lock);
	object->holders--;
	spin_unlock(&holders_lock);
}
