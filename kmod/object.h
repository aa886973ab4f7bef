/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An object is what a name or a descriptor refers to: a lock, and a store that
 * a load or a swap can replace under its users.
 *
 * Lock order: one object's lock, then the lock of the names, then that of the
 * accounts or of the holders. A second object's is only ever tried. Writers copy
 * from userspace under an object's lock, so mmap(), which runs under mmap_lock,
 * must not take it.
 */
#ifndef BB_OBJECT_H
#define BB_OBJECT_H

#include <linux/mutex.h>
#include <linux/rbtree.h>
#include <linux/workqueue.h>

#include "store.h"

/* A name, padded with NULs, among those of one user. */
struct bb_name {
	kuid_t owner;
	char text[BITBLOOM_NAME_SIZE];
};

/**
 * struct bb_object - a bitmap or a filter
 * @store: its state; never NULL
 * @sequence: changes after @store does, and is copied into the image's header
 * @version: changes with every write too, and is never zero
 * @destroyed: its name is gone, so it takes no more calls
 * @holders: other modules that hold it; they rely on its shape
 * @markers: those that write without @lock; they come under it, and leave without
 * @lock: held to write to the store or to change the first four fields
 * @refs: the table of names, each descriptor and each holder
 * @name: the text is empty if it is anonymous
 * @node: in the table of names
 * @upkeep: prepares for adds that cannot sleep
 */
struct bb_object {
	struct bb_store __rcu *store;
	u32 sequence;
	atomic64_t version;
	bool destroyed;
	unsigned int holders;
	atomic_t markers;
	struct mutex lock;
	struct kref refs;
	struct bb_name name;
	struct rb_node node;
	struct work_struct upkeep;
};

/**
 * struct bb_view - a reader's hold on an object's store
 * @store: referenced
 * @sequence: the object's, no newer than @store
 */
struct bb_view {
	struct bb_store *store;
	u32 sequence;
};

/* Under the lock, false stays false, and what past markers wrote can be seen. */
static inline bool bb_has_markers(const struct bb_object *object)
{
	return atomic_read_acquire(&object->markers);
}

/* Takes its own reference to @store. Returns NULL if out of memory. */
struct bb_object *bb_object_new(const struct bb_name *name,
				struct bb_store *store);
void bb_object_put(struct bb_object *object);

/*
 * Both of these take a type to insist on, or 0 for any. They fail with -EIDRM
 * or -EMEDIUMTYPE, and the first also with -EINTR.
 */
struct bb_store *bb_object_lock(struct bb_object *object, u32 type);
int bb_view_begin(struct bb_object *object, u32 type, struct bb_view *view);

void bb_object_unlock(struct bb_object *object);

/*
 * Returns false if what was read must be read again. A store that was swapped
 * away may have been emptied since, and would give false negatives.
 */
bool bb_view_end(struct bb_object *object, struct bb_view *view);

/*
 * These fail as bb_object_lock() does, or with -EBUSY. The first takes its own
 * reference, and fails with -ESTALE if @if_version is neither zero nor the
 * object's.
 */
int bb_object_replace(struct bb_object *object, struct bb_store *store,
		      u64 if_version);
int bb_object_swap(struct bb_object *a, struct bb_object *b);

/* bb_alloc() and bb_free() under the lock; -EBUSY if there are markers. */
int bb_object_alloc(struct bb_object *object,
		    const struct bitbloom_request *request, u64 *start);
int bb_object_free(struct bb_object *object, const struct bitbloom_range *ranges,
		   size_t count, u64 *fault);

/* For these two, the caller holds the lock. The second gives -EBUSY if it is held. */
void bb_object_restart_readers(struct bb_object *object);
int bb_object_mark_destroyed(struct bb_object *object);

/* Neither needs the lock. The first gives the shape that is now fixed, or -EIDRM. */
int bb_object_add_holder(struct bb_object *object, struct bitbloom_shape *shape);
void bb_object_remove_holder(struct bb_object *object);

#endif /* BB_OBJECT_H */
