// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "table.h"

/* Keys ahead of the current one whose lines are already on their way. */
#define PREFETCH_KEYS 16
/* A table this small stays in cache, and prefetching is wasted work. */
#define CACHED_BITS BIT_ULL(22)

struct probe {
	u64 line_start;
	u64 pattern;
};

static u64 line_start(const struct bb_table *table, u64 line)
{
	return line * table->lanes << table->lane_shift;
}

static __always_inline struct probe next_probe(const struct bb_table *table,
					       u64 *state)
{
	u64 pick = BB_STIR(*state);

	*state = BB_STIR(pick);
	return (struct probe){
		/* pick / 2^64 of the way along: a modulo without the division. */
		.line_start = line_start(table,
					 mul_u64_u64_shr(pick, table->lines, 64)),
		.pattern = *state >> BB_PATTERN_SKIP,
	};
}

/* The probe's bit in its next lane. */
static __always_inline u64 next_bit(const struct bb_table *table,
				    struct probe *probe)
{
	u64 lane_bits = BIT_ULL(table->lane_shift);
	u64 bit = probe->line_start + (probe->pattern & (lane_bits - 1));

	probe->line_start += lane_bits;
	probe->pattern >>= table->lane_shift;
	return bit;
}

static __always_inline bool test_digest(const struct bb_table *table, u64 digest)
{
	u64 state = digest ^ table->salt;
	bool found = true;

	for (u32 i = 0; found && i < table->probes; i++) {
		struct probe probe = next_probe(table, &state);

		/* The line is in cache now; a branch for each bit costs more. */
		for (u32 lane = 0; lane < table->lanes; lane++)
			found &= bb_test_bit(table->words,
					     next_bit(table, &probe));
	}
	return found;
}

static __always_inline bool add_digest(const struct bb_table *table, u64 digest)
{
	u64 state = digest ^ table->salt;
	bool found = true;

	for (u32 i = 0; i < table->probes; i++) {
		struct probe probe = next_probe(table, &state);

		for (u32 lane = 0; lane < table->lanes; lane++) {
			u64 bit = next_bit(table, &probe);

			if (!bb_test_bit(table->words, bit)) {
				bb_set_bit(table->words, bit);
				found = false;
			}
		}
	}
	return found;
}

static void prefetch_digest(const struct bb_table *table, u64 digest)
{
	u64 state = digest ^ table->salt;

	for (u32 i = 0; i < table->probes; i++)
		prefetch(table->words +
			 next_probe(table, &state).line_start / BITS_PER_LONG);
}

static __always_inline size_t probe_batch(const struct bb_table *shared,
					  const u64 *digests, size_t count,
					  u8 *found, bool add)
{
	/* A private copy can stay in registers while bits are written. */
	const struct bb_table table = *shared;
	bool cached = line_start(&table, table.lines) <= CACHED_BITS;
	size_t ahead = cached ? count : 1;
	size_t absent = 0;

	for (size_t i = 0; i < count; i++) {
		while (ahead < count && ahead <= i + PREFETCH_KEYS)
			prefetch_digest(shared, digests[ahead++]);
		found[i] = add ? add_digest(&table, digests[i]) :
				 test_digest(&table, digests[i]);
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
