// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A growing filter fills its tables in order. Their shapes were all planned when
 * it was made, with rates that sum to the promised one; each gets memory only
 * when the one before is about to run out.
 */
#include "kinds.h"

u64 bb_grow_live(const struct bb_filter *filter)
{
	/* A table is set up before it is counted; pairs with bb_image_extend(). */
	u32 used = smp_load_acquire(&filter->allocated);

	while (used && !READ_ONCE(filter->shapes[used - 1].count))
		used--;
	return BIT_ULL(used) - 1;
}

bool bb_grow_needs_table(const struct bb_filter *filter, bool ahead)
{
	u32 last = filter->allocated - 1;

	if (filter->allocated == filter->planned)
		return false;
	/* Ahead means one whole table in hand. */
	return ahead ? !last || READ_ONCE(filter->shapes[last].count) :
		       !bb_table_room(&filter->shapes[last]);
}

/* Add to @table the keys that no table before it has. */
static size_t add_part(struct bb_filter *filter, u32 table, struct bb_batch batch)
{
	u64 fresh[BB_PART_KEYS];
	u8 found[BB_PART_KEYS];
	size_t count = 0, taken, done;

	memset(batch.found, 0, batch.count);
	bb_test_tables(filter, BIT_ULL(table) - 1, batch);
	for (size_t i = 0; i < batch.count; i++) {
		fresh[count] = batch.digests[i];
		count += !batch.found[i];
	}

	taken = bb_add_to_table(filter, table,
				(struct bb_batch){ batch.ops, fresh, count,
						   found });
	for (done = 0, count = 0; done < batch.count; done++) {
		if (batch.found[done])
			continue;
		if (count == taken)
			break;
		batch.found[done] = found[count++];
	}
	return done;
}

size_t bb_grow_add(struct bb_filter *filter, struct bb_batch batch)
{
	size_t done = 0;
	u32 table = 0;

	while (done < batch.count) {
		struct bb_batch part = { batch.ops, batch.digests + done,
					 min_t(size_t, batch.count - done,
					       BB_PART_KEYS),
					 batch.found + done };
		size_t taken;

		while (table + 1 < filter->allocated &&
		       !bb_table_room(&filter->shapes[table]))
			table++;
		taken = add_part(filter, table, part);
		done += taken;
		if (taken < part.count && table + 1 == filter->allocated)
			break;
	}
	return done;
}
