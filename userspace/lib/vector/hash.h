/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* bb_digest() of several keys side by side, one in each 32-bit element. */
#ifndef BB_VECTOR_HASH_H
#define BB_VECTOR_HASH_H

#include "../simd.h"
#include "types.h"

/* Without masked loads, gathering keys costs more than hashing them saves. */
#if VECTOR_BYTES == 16
#define hash_key_list bb_scalar_hash_list
#define hash_key_array bb_scalar_hash_array
#else

/* jhash blocks in one vector's worth of a key. */
#define ROUND_BLOCKS (VECTOR_BYTES / BB_HASH_BLOCK)

struct hashes {
	v32 a, b, c;
};

/* Interleave the first halves of two vectors, or their second halves. */
static inline v32 zip(v32 a, v32 b, u32 half)
{
	return __builtin_shuffle(a, b,
				 INDEXES / 2 + INDEXES % 2 * WIDTH32 +
					 half * (WIDTH32 / 2));
}

static inline struct hashes begin(v32 sizes, u32 seed)
{
	v32 start = sizes + (JHASH_INITVAL + seed);

	return (struct hashes){ start, start, start };
}

static inline void end(struct hashes h, v32 sizes, u64 *digests)
{
	__jhash_final(h.a, h.b, h.c);
	h.b = BB_HASH_HIGH(h.b, sizes);
	*(v32 *)digests = zip(h.c, h.b, 0);
	*(v32 *)(digests + WIDTH64) = zip(h.c, h.b, 1);
}

/* Turn a row for each key into a row for each word, by perfect shuffles. */
static __always_inline void transpose(v32 rows[WIDTH32])
{
#pragma GCC unroll 4
	for (int span = 1; span < WIDTH32; span *= 2) {
		v32 shuffled[WIDTH32];

#pragma GCC unroll 16
		for (int i = 0; i < WIDTH32; i++)
			shuffled[i] = zip(rows[i / 2],
					  rows[i / 2 + WIDTH32 / 2], i % 2);
#pragma GCC unroll 16
		for (int i = 0; i < WIDTH32; i++)
			rows[i] = shuffled[i];
	}
}

/* Mix the keys that have another block to come; the rest only add zeros. */
static inline void mix_some(struct hashes *h, v32 which)
{
	struct hashes mixed = *h;

	__jhash_mix(mixed.a, mixed.b, mixed.c);
	h->a ^= (h->a ^ mixed.a) & which;
	h->b ^= (h->b ^ mixed.b) & which;
	h->c ^= (h->c ^ mixed.c) & which;
}

static __always_inline void hash_group(const struct bb_key *keys, u32 seed,
				       u64 *digests)
{
	v32 sizes, rows[WIDTH32];
	struct hashes h;

#pragma GCC unroll 16
	for (int i = 0; i < WIDTH32; i++)
		sizes[i] = keys[i].size;
	h = begin(sizes, seed);

	for (u32 offset = 0;;) {
#pragma GCC unroll 16
		for (int i = 0; i < WIDTH32; i++)
			rows[i] = load_padded(keys[i].data, keys[i].size, offset);
		transpose(rows);

#pragma GCC unroll 8
		for (int block = 0; block < ROUND_BLOCKS; block++) {
			v32 more;

			h.a += rows[3 * block];
			h.b += rows[3 * block + 1];
			h.c += rows[3 * block + 2];
			offset += BB_HASH_BLOCK;
			more = (v32)((s32v)sizes > (int)offset);
			if (!any((v64)more)) {
				end(h, sizes, digests);
				return;
			}
			mix_some(&h, more);
		}
	}
}

static void hash_key_list(const struct bb_key *keys, size_t count, u32 seed,
			  u64 *digests)
{
	size_t i;

	for (i = 0; i + WIDTH32 <= count; i += WIDTH32)
		hash_group(keys + i, seed, digests + i);
	bb_scalar_hash_list(keys + i, count - i, seed, digests + i);
}

/* Numbers need no gathering: their words are already side by side. */
static inline void hash_numbers(const u8 *keys, u32 size, u32 seed, u64 *digests)
{
	const v32 *words = (const v32 *)keys;
	v32 sizes = (v32){} + size;
	struct hashes h = begin(sizes, seed);

	/* The next slice's, which arrive while this one's lines are probed. */
	prefetch(keys + 1024 * size);
	prefetch(keys + 1024 * size + VECTOR_BYTES);
	if (size == 4) {
		h.a += words[0];
	} else {
		h.a += __builtin_shuffle(words[0], words[1], INDEXES * 2);
		h.b += __builtin_shuffle(words[0], words[1], INDEXES * 2 + 1);
	}
	end(h, sizes, digests);
}

static void hash_key_array(const u8 *keys, size_t size, size_t count, u32 seed,
			   u64 *digests)
{
	for (; count >= WIDTH32;
	     count -= WIDTH32, keys += WIDTH32 * size, digests += WIDTH32) {
		struct bb_key group[WIDTH32];

		if (size == 4 || size == 8) {
			hash_numbers(keys, size, seed, digests);
			continue;
		}
		for (int i = 0; i < WIDTH32; i++)
			group[i] = (struct bb_key){ keys + i * size, size };
		hash_key_list(group, WIDTH32, seed, digests);
	}
	bb_scalar_hash_array(keys, size, count, seed, digests);
}

#endif /* VECTOR_BYTES */
#endif /* BB_VECTOR_HASH_H */
