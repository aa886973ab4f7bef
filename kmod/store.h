/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A store is an image in kernel memory. It is counted apart from its object
 * because a swap moves it to another, and a mapping may outlive both.
 */
#ifndef BB_STORE_H
#define BB_STORE_H

#include <linux/bitbloom.h>
#include <linux/kref.h>
#include <linux/spinlock.h>

#include "core/image.h"
#include "memory.h"

/**
 * struct bb_store - an image and its memory
 * @image: the parts
 * @memory: holds the image as it was made, and its derived data
 * @start: where the whole of it can be seen, once it has grown
 * @extensions: the memory that it has grown into
 * @add_lock: serialises adds to a filter, which may come from interrupts. It
 *	is here and not in the object because a swap can overtake such an add.
 * @closed: under @add_lock; adds that cannot wait for the object's lock fail
 * @starved_until: in jiffies, or 0; growth has failed, so do not try ahead of need
 * @refs: its object, each mapping, and each call that is reading it
 * @unseen: RCU cookie; after that grace period, no reader can still find this
 *	store through an object that it has left
 */
struct bb_store {
	struct bb_image image;
	struct bb_memory memory;
	void *start;
	struct bb_extension *extensions;
	spinlock_t add_lock;
	bool closed;
	unsigned long starved_until;
	struct kref refs;
	unsigned long unseen;
};

/*
 * Copy in and check an image of which @size bytes are given. Returns the store
 * or an ERR_PTR(); with -EINVAL, *@reason says what is wrong.
 */
struct bb_store *bb_store_load(kuid_t owner, const void __user *from, u64 size,
			       const char **reason);

/* Make @start at least @size long, without moving or copying anything. */
int bb_store_enlarge(struct bb_store *store, kuid_t owner, u64 size);

/* Hold off, or let in again, the adds that do not take the object's lock. */
void bb_store_close(struct bb_store *store, bool closed);

/* Copy out the image. The caller keeps writers away. */
int bb_store_save(const struct bb_store *store, void __user *to, bool skip_zeros);

/* A copy of the header as it would be saved. */
void bb_store_header(const struct bb_store *store,
		     struct bitbloom_header *header);

struct bitbloom_shape bb_store_shape(const struct bb_store *store);

/* May sleep. */
void bb_store_put(struct bb_store *store);

#endif /* BB_STORE_H */
