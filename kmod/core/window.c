// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Time is cut into epochs of one window, and each epoch's keys go into a table
 * of their own. A table is live in its epoch and the next, so a key lasts at
 * least one window and less than two. The third table is the clean spare that
 * lets a caller who cannot sleep begin an epoch.
 */
#include "kinds.h"

/* What a table's epoch can be besides a real one. */
#define CLEAN 0
#define RETIRED 1
#define FIRST_EPOCH 3

static u64 epoch_of(const struct bb_filter *filter, u32 table)
{
	return le64_to_cpu(READ_ONCE(filter->shapes[table].epoch));
}

/* A clock that steps back leaves this where it was, so no key is lost. */
static u64 current_epoch(const struct bb_filter *filter)
{
	u64 epoch = div64_u64(bb_clock_ns(), filter->window) + FIRST_EPOCH;

	for (u32 table = 0; table < BITBLOOM_WINDOW_TABLES; table++)
		epoch = max_t(u64, epoch, epoch_of(filter, table));
	return epoch;
}

static u64 tables_within(const struct bb_filter *filter, u64 first, u64 last)
{
	u64 tables = 0;

	for (u32 table = 0; table < BITBLOOM_WINDOW_TABLES; table++) {
		u64 epoch = epoch_of(filter, table);

		tables |= (u64)(epoch >= first && epoch <= last) << table;
	}
	return tables;
}

u64 bb_window_live(const struct bb_filter *filter)
{
	return tables_within(filter, current_epoch(filter) - 1, U64_MAX);
}

u64 bb_window_expired(const struct bb_filter *filter)
{
	return tables_within(filter, RETIRED, current_epoch(filter) - 2);
}

int bb_window_current(const struct bb_filter *filter)
{
	u64 tables = tables_within(filter, current_epoch(filter), U64_MAX);

	return tables ? __ffs(tables) : -1;
}

/* A key goes into this epoch's table even if the last has it, to start afresh. */
size_t bb_window_add(struct bb_filter *filter, struct bb_batch batch)
{
	u64 epoch = current_epoch(filter);
	u64 tables = tables_within(filter, epoch, epoch) ?:
			     tables_within(filter, CLEAN, CLEAN);

	if (!tables || !batch.count)
		return 0;
	/* A clean table's count is read after its epoch; see bb_filter_recycle(). */
	smp_rmb();
	WRITE_ONCE(filter->shapes[__ffs(tables)].epoch, cpu_to_le64(epoch));
	batch.count = bb_add_to_table(filter, __ffs(tables), batch);
	bb_test_tables(filter, tables_within(filter, epoch - 1, epoch - 1),
		       batch);
	return batch.count;
}

void bb_filter_retire(struct bb_filter *filter)
{
	for (u64 tables = bb_window_expired(filter); tables; tables &= tables - 1)
		WRITE_ONCE(filter->shapes[__ffs(tables)].epoch,
			   cpu_to_le64(RETIRED));
}

void bb_filter_recycle(struct bb_filter *filter)
{
	for (u64 tables = tables_within(filter, RETIRED, RETIRED); tables;
	     tables &= tables - 1) {
		struct bitbloom_table *shape = &filter->shapes[__ffs(tables)];

		bb_zero_bits(filter->tables[__ffs(tables)].words,
			     le64_to_cpu(shape->bits));
		WRITE_ONCE(shape->count, 0);
		/* The zeros before the word that says so; pairs with bb_window_add(). */
		smp_wmb();
		WRITE_ONCE(shape->epoch, cpu_to_le64(CLEAN));
	}
}
