/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A key is hashed once, to a 64-bit digest.
 *
 * jhash() returns 32 bits, so among n keys a stranger would share a hash with
 * one of them n times in 2^32: 2.3% at 100 million keys, whatever the filter's
 * size. This runs jhash's own rounds and keeps two of its three words.
 *
 * jhash does not resist chosen keys. A hit must never grant access by itself.
 */
#ifndef BB_HASH_H
#define BB_HASH_H

#include "host.h"

#define BB_HASH_BLOCK 12

/*
 * jhash only adds the size to its state, where a longer key's bytes can cancel
 * it under every seed. So the size goes in again at the end. It goes into @b
 * alone, which leaves the digest's low half equal to jhash().
 */
#define BB_HASH_HIGH(b, size) ((b) + (size)*0x9e3779b1U)

struct bb_hash {
	u32 a, b, c;
	u32 size;
};

/* Little-endian, unlike jhash(), so that files move between machines. */
static inline u32 bb_word(const u8 *bytes)
{
	__le32 word;

	memcpy(&word, bytes, sizeof(word));
	return le32_to_cpu(word);
}

static inline struct bb_hash bb_hash_begin(u32 size, u32 seed)
{
	u32 start = JHASH_INITVAL + size + seed;

	return (struct bb_hash){ start, start, start, size };
}

/* Take in whole blocks. The key's last block, even a whole one, is not one. */
static inline void bb_hash_blocks(struct bb_hash *hash, const u8 *bytes, u32 size)
{
	for (; size; size -= BB_HASH_BLOCK, bytes += BB_HASH_BLOCK) {
		hash->a += bb_word(bytes);
		hash->b += bb_word(bytes + 4);
		hash->c += bb_word(bytes + 8);
		__jhash_mix(hash->a, hash->b, hash->c);
	}
}

/*
 * The word at @offset, with zeros past @size, which is at least 4. Reading
 * further back and shifting avoids a branch that key sizes would mispredict.
 */
static inline u32 bb_padded_word(const u8 *bytes, u32 size, u32 offset)
{
	u32 from = min_t(u32, offset, size - 4);

	return (u64)bb_word(bytes + from) >> 8 * min_t(u32, offset - from, 4);
}

/* One to three bytes as a word. */
static inline u32 bb_short_word(const u8 *bytes, u32 size)
{
	return bytes[0] | bytes[size / 2] << 8 * (size / 2) |
	       bytes[size - 1] << 8 * (size - 1);
}

static __always_inline u64 bb_hash_final(struct bb_hash *hash)
{
	__jhash_final(hash->a, hash->b, hash->c);
	return (u64)BB_HASH_HIGH(hash->b, hash->size) << 32 | hash->c;
}

/* Take in the rest of the key, which is at least one byte. */
static __always_inline u64 bb_hash_end(struct bb_hash *hash, const u8 *bytes,
				       u32 size)
{
	for (; size > BB_HASH_BLOCK; size -= BB_HASH_BLOCK, bytes += BB_HASH_BLOCK)
		bb_hash_blocks(hash, bytes, BB_HASH_BLOCK);

	if (size >= 4) {
		hash->a += bb_word(bytes);
		hash->b += bb_padded_word(bytes, size, 4);
		hash->c += bb_padded_word(bytes, size, 8);
	} else {
		hash->a += bb_short_word(bytes, size);
	}
	return bb_hash_final(hash);
}

static inline bool bb_key_size_valid(size_t size)
{
	return size && size <= BITBLOOM_MAX_KEY_SIZE;
}

static inline u64 bb_digest(const void *key, u32 size, u32 seed)
{
	struct bb_hash hash = bb_hash_begin(size, seed);

	return bb_hash_end(&hash, key, size);
}

static __always_inline void bb_digest_each(const u8 *keys, u32 size,
					   size_t count, u32 seed, u64 *digests)
{
	for (; count--; keys += size) {
		struct bb_hash hash = bb_hash_begin(size, seed);

		*digests++ = bb_hash_end(&hash, keys, size);
	}
}

/* Keys of one size. Most are numbers, and a constant size halves their hash. */
static __always_inline void bb_digest_array(const u8 *keys, u32 size,
					    size_t count, u32 seed, u64 *digests)
{
	if (size == sizeof(u64))
		bb_digest_each(keys, sizeof(u64), count, seed, digests);
	else
		bb_digest_each(keys, size, count, seed, digests);
}

#endif /* BB_HASH_H */
