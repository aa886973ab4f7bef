// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Compiled once for each instruction set, which TARGET names. */
#include "../simd.h"
#include "count.h"
#include "hash.h"
#include "probe.h"

#define PASTE(a, b) a##b
#define VARIANT(target) PASTE(bb_simd_, target)
#define QUOTE(word) #word
#define NAME(target) QUOTE(target)

static double pass_chance(const struct bb_table *table)
{
	size_t lane_words = BIT_ULL(table->lane_shift) / BITS_PER_LONG;
	const unsigned long *lane = table->words;
	double sum = 0;

	for (u64 line = 0; line < table->lines; line++) {
		u64 patterns = 1;

		for (u32 i = 0; i < table->lanes; i++, lane += lane_words)
			patterns *= bb_count_words(lane, lane_words);
		sum += patterns;
	}
	return sum / table->lines / BIT_ULL(table->lane_shift * table->lanes);
}

static __always_inline u64 digest_of(const struct bb_filter *filter,
				     const void *key, u32 size)
{
	u64 digest;

	bb_digest_array(key, size, 1, filter->keying.seed, &digest);
	return digest;
}

static int test_key(const struct bb_filter *filter, const void *key, u32 size)
{
	return probe_key(filter->tables, digest_of(filter, key, size), false);
}

static int add_key(struct bb_filter *filter, const void *key, u32 size)
{
	return probe_key(filter->tables, digest_of(filter, key, size), true);
}

static const struct bb_table_ops table_ops = {
	.test = test_keys,
	.add = add_keys,
};

const struct bb_simd VARIANT(TARGET) = {
	.name = NAME(TARGET),
	.hash_list = hash_key_list,
	.hash_array = hash_key_array,
	.table = &table_ops,
	.expect = expect_keys,
	.test_key = test_key,
	.add_key = add_key,
	.count = count_words,
	.combine = bb_combine_words,
	.pass_chance = pass_chance,
};
