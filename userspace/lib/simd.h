/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The loops that run on vector instructions, chosen when the program starts. */
#ifndef BB_SIMD_H
#define BB_SIMD_H

#include <bitbloom.h>

#include "core/batch.h"

/**
 * struct bb_simd - the loops for one instruction set
 * @name: for bitbloom_use_simd()
 * @hash_list: bb_digest() of each key
 * @hash_array: the same, for keys of one size that lie back to back
 * @table: the probes
 * @expect: start fetching the lines that these digests will probe
 * @test_key: hash and probe one key, for a filter that bb_is_simple()
 * @add_key: the same, and set its bits; the caller counts it
 * @count: see bb_count_words()
 * @combine: see bb_combine_words()
 * @pass_chance: that a random probe finds its bits set in a table with lanes
 */
struct bb_simd {
	const char *name;
	void (*hash_list)(const struct bb_key *keys, size_t count, u32 seed,
			  u64 *digests);
	void (*hash_array)(const u8 *keys, size_t size, size_t count, u32 seed,
			   u64 *digests);
	const struct bb_table_ops *table;
	void (*expect)(const struct bb_table *table, const u64 *digests,
		       size_t count);
	int (*test_key)(const struct bb_filter *filter, const void *key,
			u32 size);
	int (*add_key)(struct bb_filter *filter, const void *key, u32 size);
	u64 (*count)(const unsigned long *words, size_t count);
	void (*combine)(unsigned long *to, const unsigned long *from,
			size_t count, enum bb_operator how);
	double (*pass_chance)(const struct bb_table *table);
};

/* A lookup is one digest and one table's lines, and nothing else. */
static inline bool bb_is_simple(const struct bb_filter *filter)
{
	return filter->keying.kind == BITBLOOM_KEYS_BYTES &&
	       !bb_has_several_tables(filter) && !filter->whitelist &&
	       filter->tables->lanes > 1;
}

extern const struct bb_simd *bb_simd;

/* vector/loops.c is compiled once for each of these. */
extern const struct bb_simd bb_simd_portable, bb_simd_avx2, bb_simd_avx512;

void bb_scalar_hash_list(const struct bb_key *keys, size_t count, u32 seed,
			 u64 *digests);
void bb_scalar_hash_array(const u8 *keys, size_t size, size_t count, u32 seed,
			  u64 *digests);

#endif /* BB_SIMD_H */
