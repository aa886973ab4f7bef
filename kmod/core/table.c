// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "table.h"

/* Keys ahead of the current one whose lines are already on their way. */
#define PREFETCH_KEYS 16
/* A table this small stays in cache, and prefetching is wasted work. */
#define CACHED_BITS BIT_ULL(24)

/* Inline, or the compiler sees a function with no effect and drops the call. */
static __always_inline void prefetch_digest(const struct bb_table *table,
					    u64 digest)
{
	struct bb_lanes lanes = bb_lanes_of(table);
	u64 state = digest ^ table->salt;

	for (u32 i = 0; i < table->probes; i++)
		prefetch(table->words +
			 bb_line_start(lanes, bb_next_probe(table, &state).line) /
				 BITS_PER_LONG);
}

/* The table is passed by value, so that it stays in registers across the stores. */
static __always_inline size_t probe_each(struct bb_lanes lanes,
					 struct bb_table table,
					 const u64 *digests, size_t count,
					 u8 *found, enum bb_probing how)
{
	bool cached = bb_line_start(lanes, table.lines) <= CACHED_BITS;
	size_t ahead = cached ? count : 1;
	size_t present = 0;

	for (size_t i = 0; i < count; i++) {
		bool has;

		while (ahead < count && ahead <= i + PREFETCH_KEYS)
			prefetch_digest(&table, digests[ahead++]);
		has = bb_probe_lines(lanes, &table, digests[i], how);
		found[i] = has;
		present += has;
	}
	return count - present;
}

static void test_batch(const struct bb_table *table, const u64 *digests,
		       size_t count, u8 *found)
{
	bb_with_lanes(table, probe_each, *table, digests, count, found,
		      BB_PROBE_ALL);
}

static size_t add_batch(const struct bb_table *table, const u64 *digests,
			size_t count, u8 *found)
{
	if (count != 1)
		return bb_with_lanes(table, probe_each, *table, digests, count,
				     found, BB_PROBE_FILL);
	*found = bb_table_probe(table, *digests, BB_PROBE_ADD);
	return !*found;
}

const struct bb_table_ops bb_scalar_ops = {
	.test = test_batch,
	.add = add_batch,
};

void bb_table_init(struct bb_table *table, const struct bitbloom_table *shape,
		   unsigned long *words, unsigned int number)
{
	table->words = words;
	table->lines = le64_to_cpu(shape->bits);
	table->salt = (number + 1) * 0x9e3779b97f4a7c15ULL;
	table->probes = le32_to_cpu(shape->probes);
	table->lanes = le32_to_cpu(shape->lanes);
	table->lane_shift = 0;
	if (table->lanes > 1) {
		table->lines /= BITBLOOM_LINE_BITS;
		table->lane_shift = ilog2(BITBLOOM_LINE_BITS / table->lanes);
	}
}

const char *bb_table_check(const struct bitbloom_table *shape)
{
	u32 probes = le32_to_cpu(shape->probes);
	u32 lanes = le32_to_cpu(shape->lanes);

	if (!probes || probes > BITBLOOM_MAX_PROBES)
		return "probes must be from 1 to 64";
	if (!is_power_of_2(lanes) || lanes > 8)
		return "lanes must be 1, 2, 4 or 8";
	if (lanes > 1 && le64_to_cpu(shape->bits) % BITBLOOM_LINE_BITS)
		return "with several lanes, bits must be a multiple of 512";
	return NULL;
}
