// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Compiled once for each instruction set, which TARGET names. */
#include "../simd.h"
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

static const struct bb_table_ops table_ops = {
	.test = test_keys,
	.add = add_keys,
};

const struct bb_simd VARIANT(TARGET) = {
	.name = NAME(TARGET),
	.hash_list = hash_key_list,
	.hash_array = hash_key_array,
	.table = &table_ops,
	.count = bb_count_words,
	.combine = bb_combine_words,
	.pass_chance = pass_chance,
};
