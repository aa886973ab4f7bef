/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The loops that run on vector instructions, chosen when the program starts. */
#ifndef BB_SIMD_H
#define BB_SIMD_H

#include <bitbloom.h>

#include "core/table.h"

/**
 * struct bb_simd - the loops for one instruction set
 * @name: for bitbloom_use_simd()
 * @hash_list: bb_digest() of each key
 * @hash_array: the same, for keys of one size that lie back to back
 * @table: the probes
 * @count: see bb_count_words()
 * @combine: see bb_combine_words()
 * @pass_chance: that a random probe finds its bits set in a table with lanes
 */
struct bb_simd {
	const char *name;
	void (*hash_list)(const struct bitbloom_key *keys, size_t count,
			  u32 seed, u64 *digests);
	void (*hash_array)(const u8 *keys, size_t size, size_t count, u32 seed,
			   u64 *digests);
	const struct bb_table_ops *table;
	u64 (*count)(const unsigned long *words, size_t count);
	void (*combine)(unsigned long *to, const unsigned long *from,
			size_t count, enum bb_operator how);
	double (*pass_chance)(const struct bb_table *table);
};

extern const struct bb_simd *bb_simd;

/* vector/loops.c is compiled once for each of these. */
extern const struct bb_simd bb_simd_portable, bb_simd_avx2, bb_simd_avx512;

void bb_scalar_hash_list(const struct bitbloom_key *keys, size_t count,
			 u32 seed, u64 *digests);
void bb_scalar_hash_array(const u8 *keys, size_t size, size_t count, u32 seed,
			  u64 *digests);

#endif /* BB_SIMD_H */
