// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "kinds.h"

u64 bb_live_tables(const struct bb_filter *filter)
{
	if (filter->kind == BITBLOOM_KIND_GROW)
		return bb_grow_live(filter);
	return filter->kind == BITBLOOM_KIND_WINDOW ? bb_window_live(filter) : 1;
}

bool bb_any_table_has(const struct bb_filter *filter, u64 digest)
{
	u64 live = bb_live_tables(filter);

	/* The last are the largest, and so the likeliest. */
	for (; live; live &= ~BIT_ULL(ilog2(live)))
		if (bb_table_probe(&filter->tables[ilog2(live)], digest,
				   BB_PROBE_LAZY))
			return true;
	return false;
}

void bb_test_tables(const struct bb_filter *filter, u64 tables,
		    struct bb_batch batch)
{
	u8 here[BB_STACK_BYTES / 4];

	for (u32 table = 0; tables >> table; table++) {
		for (size_t at = 0; tables >> table & 1 && at < batch.count;
		     at += sizeof(here)) {
			size_t part = min_t(size_t, batch.count - at,
					    sizeof(here));

			batch.ops->test(&filter->tables[table],
					batch.digests + at, part, here);
			bb_or_bytes(batch.found + at, here, part);
		}
	}
}

void bb_filter_test(const struct bb_filter *filter,
		    const struct bb_table_ops *ops, const u64 *digests,
		    size_t count, u8 *found)
{
	if (!bb_has_several_tables(filter)) {
		ops->test(filter->tables, digests, count, found);
		return;
	}
	memset(found, 0, count);
	bb_test_tables(filter, bb_live_tables(filter),
		       (struct bb_batch){ ops, digests, count, found });
}

bool bb_filter_covers(const struct bb_filter *filter, const void *key, size_t size)
{
	struct bb_cover cover = bb_cover_of(&filter->keying, key, size);
	u64 digest;

	while (bb_cover_next(&cover, &digest))
		if (bb_filter_has(filter, digest))
			return true;
	return false;
}

/* Inline for the plain filter, so that one key's add copies no struct. */
static __always_inline size_t add_to_table(struct bb_filter *filter, u32 table,
					   struct bb_batch batch)
{
	struct bitbloom_table *shape = &filter->shapes[table];
	size_t done = 0;

	/* Each round takes as many keys as would fit if all were new. */
	while (done < batch.count && bb_table_room(shape)) {
		size_t round = min_t(u64, batch.count - done,
				     bb_table_room(shape));

		bb_table_count(shape, batch.ops->add(&filter->tables[table],
						     batch.digests + done,
						     round, batch.found + done));
		done += round;
	}

	if (done < batch.count)
		batch.ops->test(&filter->tables[table], batch.digests + done,
				batch.count - done, batch.found + done);
	while (done < batch.count && batch.found[done])
		done++;
	return done;
}

size_t bb_add_to_table(struct bb_filter *filter, u32 table, struct bb_batch batch)
{
	return add_to_table(filter, table, batch);
}

size_t bb_filter_add(struct bb_filter *filter, const struct bb_table_ops *ops,
		     const u64 *digests, size_t count, u8 *found)
{
	struct bb_batch batch = { ops, digests, count, found };

	if (filter->kind == BITBLOOM_KIND_PLAIN)
		return add_to_table(filter, 0, batch);
	if (filter->kind == BITBLOOM_KIND_GROW)
		return bb_grow_add(filter, batch);
	if (filter->kind == BITBLOOM_KIND_COUNTING)
		return bb_counting_add(filter, batch);
	return bb_window_add(filter, batch);
}

void bb_filter_finish_add(struct bb_filter *filter, u64 digest, const void *key,
			  size_t size, u8 *found)
{
	bb_note_entry(&filter->keying, key, size);
	if (filter->whitelist &&
	    bb_whitelist_drop(filter->whitelist, digest, key, size))
		*found = false;
}

enum bb_need bb_filter_need(const struct bb_filter *filter, bool ahead)
{
	if (filter->kind == BITBLOOM_KIND_GROW &&
	    bb_grow_needs_table(filter, ahead))
		return BB_NEED_TABLE;
	if (filter->kind == BITBLOOM_KIND_WINDOW && bb_window_expired(filter))
		return BB_NEED_RECYCLING;
	return BB_NEED_NOTHING;
}
