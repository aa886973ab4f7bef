/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What filter.c asks of each kind of filter. */
#ifndef BB_KINDS_H
#define BB_KINDS_H

#include "filter.h"

/* Keys that the arrays on a helper's stack hold. */
#define BB_PART_KEYS (BB_STACK_BYTES / 16)

/* A batch of keys to add, as for bb_filter_add(). */
struct bb_batch {
	const struct bb_table_ops *ops;
	const u64 *digests;
	size_t count;
	u8 *found;
};

/* Set in @found the digests that any of the @tables has; leave the rest. */
void bb_test_tables(const struct bb_filter *filter, u64 tables,
		    struct bb_batch batch);

/* The plain filter, on one table. */
size_t bb_add_to_table(struct bb_filter *filter, u32 table,
		       struct bb_batch batch);

u64 bb_grow_live(const struct bb_filter *filter);
size_t bb_grow_add(struct bb_filter *filter, struct bb_batch batch);
bool bb_grow_needs_table(const struct bb_filter *filter, bool ahead);

u64 bb_window_live(const struct bb_filter *filter);
size_t bb_window_add(struct bb_filter *filter, struct bb_batch batch);
u64 bb_window_expired(const struct bb_filter *filter);

/* The table that takes this moment's keys, or -1 if none has yet. */
int bb_window_current(const struct bb_filter *filter);

size_t bb_counting_add(struct bb_filter *filter, struct bb_batch batch);
void bb_counting_remove(struct bb_filter *filter, u64 digest);

#endif /* BB_KINDS_H */
