/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Keys with meaning. An entry is one digest, tagged with its level: the length
 * of a prefix, or the depth of a path. A lookup tries the digest of each entry
 * that could cover its key, but only at the levels that some entry has.
 */
#ifndef BB_KEY_H
#define BB_KEY_H

#include "bits.h"
#include "hash.h"

/* Levels are 0 to BITBLOOM_MAX_LEVEL, in two sets; see struct bitbloom_header. */
#define BB_LEVEL_SET_BITS 192
#define BB_IPV6_LEVELS 0
#define BB_IPV4_LEVELS BB_LEVEL_SET_BITS
#define BB_DIRECTORY_LEVELS 0
#define BB_FILE_LEVELS BB_LEVEL_SET_BITS

/* An IPv4 address is ::ffff:a.b.c.d, so its prefixes are this much longer. */
#define BB_IPV4_START 96

/**
 * struct bb_keying - how a filter reads its keys
 * @kind: enum bitbloom_keys
 * @seed: of the hash
 * @levels: the image's record of those in use
 */
struct bb_keying {
	u32 kind;
	u32 seed;
	unsigned long *levels;
};

/* The most digests that one lookup of this kind can try. */
static inline u32 bb_most_digests(u32 kind)
{
	if (kind == BITBLOOM_KEYS_BYTES)
		return 1;
	return BITBLOOM_MAX_LEVEL + (kind == BITBLOOM_KEYS_PATH ? 2 : 1);
}

/* The same, for the levels in use now. */
u32 bb_digests_now(const struct bb_keying *keying);

/* Why this cannot be a key to look up or, with @entry, to add; or NULL. */
const char *bb_key_check(u32 kind, const void *key, size_t size, bool entry);

/* The keys below have passed that check. */

u64 bb_entry_digest(const struct bb_keying *keying, const void *key, size_t size);

/* Record an entry's level, so that lookups try it. This is a write. */
void bb_note_entry(const struct bb_keying *keying, const void *key, size_t size);

#define BB_WALK_OVER (~0U)

/**
 * struct bb_cover - a walk over the entries that could cover a key
 * @keying: the filter's
 * @at: the key, or what is left of a path
 * @end: of the key
 * @level: the next to consider
 * @offered: a path's @chain has been, as a directory
 * @chain: the digest of a path's components so far
 */
struct bb_cover {
	const struct bb_keying *keying;
	const u8 *at, *end;
	u32 level;
	bool offered;
	u64 chain;
};

static inline struct bb_cover bb_cover_of(const struct bb_keying *keying,
					  const void *key, size_t size)
{
	return (struct bb_cover){ keying, key, key + size, 0, false, 0 };
}

/* Get the next one's digest; false if there are no more. Not for byte keys. */
bool bb_cover_next(struct bb_cover *cover, u64 *digest);

/* That entry's length, or its depth if it is a directory; -1 for a file. */
static inline int bb_cover_level(const struct bb_cover *cover)
{
	if (cover->keying->kind == BITBLOOM_KEYS_IP)
		return cover->level - 1;
	return cover->level == BB_WALK_OVER ? -1 : (int)cover->level;
}

static inline bool bb_is_ipv4(const u8 address[16])
{
	return !bb_word(address) && !bb_word(address + 4) &&
	       bb_word(address + 8) == 0xffff0000;
}

static inline u32 bb_ipv4_number(const u8 address[4])
{
	return swab32(bb_word(address));
}

/* bb_digest() of the first @bits of 4 bytes, and the whole length as a fifth. */
static __always_inline u64 bb_ipv4_digest(u32 number, u32 bits, u32 seed)
{
	struct bb_hash hash = bb_hash_begin(5, seed);

	hash.a += swab32(number & ~(0xffffffffULL >> bits));
	hash.b += BB_IPV4_START + bits;
	return bb_hash_final(&hash);
}

#endif /* BB_KEY_H */
