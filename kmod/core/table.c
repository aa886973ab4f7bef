// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "table.h"

/* Keys ahead of the current one whose lines are already on their way. */
#define PREFETCH_KEYS 16
/* A table this small stays in cache, and prefetching is wasted work. */
#define CACHED_BITS BIT_ULL(24)

/* Passed by value, so that the usual eight can be compiled as constants. */
struct lanes {
	u32 count;
	u32 shift;
};

static __always_inline u64 line_start(struct lanes lanes, u64 line)
{
	return line * lanes.count << lanes.shift;
}

static __always_inline bool probe_line(unsigned long *words, struct lanes lanes,
				       struct bb_probe probe, bool add)
{
	u64 start = line_start(lanes, probe.line);
	u64 pattern = probe.pattern >> BB_PATTERN_SKIP;
	bool found = true;

	words += start / BITS_PER_LONG;
	/* No early exit: the line is in cache now, and a branch costs more. */
#pragma GCC unroll 8
	for (u32 lane = 0; lane < lanes.count; lane++) {
		u64 bit = start % BITS_PER_LONG +
			  (lane << lanes.shift |
			   (pattern & (BIT_ULL(lanes.shift) - 1)));
		bool set = bb_test_bit(words, bit);

		if (add && !set)
			bb_set_bit(words, bit);
		found &= set;
		pattern >>= lanes.shift;
	}
	return found;
}

/* Whether all of the digest's bits were set; with @add, they are now. */
static __always_inline bool probe_digest(const struct bb_table *table,
					 struct lanes lanes, u64 digest, bool add)
{
	u64 state = digest ^ table->salt;
	bool found = true;

	for (u32 i = 0; (add || found) && i < table->probes; i++)
		found &= probe_line(table->words, lanes,
				    bb_next_probe(table, &state), add);
	return found;
}

/* Inline, or the compiler sees a function with no effect and drops the call. */
static __always_inline void prefetch_digest(const struct bb_table *table,
					    u64 digest)
{
	struct lanes lanes = { table->lanes, table->lane_shift };
	u64 state = digest ^ table->salt;

	for (u32 i = 0; i < table->probes; i++)
		prefetch(table->words +
			 line_start(lanes, bb_next_probe(table, &state).line) /
				 BITS_PER_LONG);
}

static __always_inline size_t probe_batch(const struct bb_table *table,
					  const u64 *digests, size_t count,
					  u8 *found, bool add)
{
	struct lanes lanes = { table->lanes, table->lane_shift };
	bool cached = line_start(lanes, table->lines) <= CACHED_BITS;
	size_t ahead = cached ? count : 1;
	size_t absent = 0;

	for (size_t i = 0; i < count; i++) {
		while (ahead < count && ahead <= i + PREFETCH_KEYS)
			prefetch_digest(table, digests[ahead++]);
		if (lanes.count == 8)
			found[i] = probe_digest(table, (struct lanes){ 8, 6 },
						digests[i], add);
		else
			found[i] = probe_digest(table, lanes, digests[i], add);
		absent += !found[i];
	}
	return absent;
}

static void test_batch(const struct bb_table *table, const u64 *digests,
		       size_t count, u8 *found)
{
	probe_batch(table, digests, count, found, false);
}

static size_t add_batch(const struct bb_table *table, const u64 *digests,
			size_t count, u8 *found)
{
	return probe_batch(table, digests, count, found, true);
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
	u64 capacity = le64_to_cpu(shape->capacity);
	u32 probes = le32_to_cpu(shape->probes);
	u32 lanes = le32_to_cpu(shape->lanes);

	if (!probes || probes > BITBLOOM_MAX_PROBES)
		return "probes must be from 1 to 64";
	if (!is_power_of_2(lanes) || lanes > 8)
		return "lanes must be 1, 2, 4 or 8";
	if (lanes > 1 && le64_to_cpu(shape->bits) % BITBLOOM_LINE_BITS)
		return "with several lanes, bits must be a multiple of 512";
	if (capacity && le64_to_cpu(shape->count) > capacity)
		return "count must not exceed capacity";
	return NULL;
}
