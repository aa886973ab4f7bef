/* SPDX-License-Identifier: GPL-2.0-only */
/* What a filter needs done where sleeping is allowed: growth and recycling. */
#ifndef BB_UPKEEP_H
#define BB_UPKEEP_H

#include <linux/jiffies.h>

#include "object.h"

/* Under the object's lock. Returns 0, or as bb_memory_alloc() does. */
int bb_meet_need(struct bb_object *object, struct bb_store *store,
		 enum bb_need need);

static inline bool bb_is_starved(const struct bb_store *store)
{
	unsigned long until = READ_ONCE(store->starved_until);

	return until && time_in_range(jiffies, until - HZ - 1, until);
}

/* Meet whatever need the next adds have. Under the object's lock. */
int bb_prepare(struct bb_object *object, struct bb_store *store);

/* The same for struct bb_object's @upkeep, which holders that add schedule. */
void bb_upkeep_work(struct work_struct *work);

#endif /* BB_UPKEEP_H */
