/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BB_HOLD_H
#define BB_HOLD_H

#include "object.h"

/**
 * struct bitbloom - another module's hold on an object
 * @object: referenced, and counted among its holders
 * @shape: which cannot change meanwhile
 * @writes: counted among its markers too
 */
struct bitbloom {
	struct bb_object *object;
	struct bitbloom_shape shape;
	bool writes;
};

/* A view for readers that cannot sleep: under RCU instead of by reference. */
static inline const struct bb_image *bb_peek(struct bb_object *object,
					     u32 *sequence)
{
	rcu_read_lock();
	/* Pairs with begin_sequence(). */
	*sequence = smp_load_acquire(&object->sequence);
	return &rcu_dereference(object->store)->image;
}

/* As bb_view_end(). */
static inline bool bb_peek_end(struct bb_object *object, u32 sequence)
{
	rcu_read_unlock();
	/* Read the sequence after the bits; pairs with begin_sequence(). */
	smp_rmb();
	return READ_ONCE(object->sequence) == sequence;
}

#endif /* BB_HOLD_H */
