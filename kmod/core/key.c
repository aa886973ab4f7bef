// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "key.h"
#include "table.h"

#define DIRECTORY_TAG 1
#define FILE_TAG 2

/* The first @bits of a big-endian word, which has been read little-endian. */
static u32 keep_bits(u32 word, int bits)
{
	if (bits <= 0)
		return 0;
	return bits >= 32 ? word : word & swab32(~0U << (32 - bits));
}

/* The digest of the masked address and then the length, as one byte. */
static u64 prefix_digest(const u8 *address, u32 length, u32 seed)
{
	__le32 words[5];

	/* A BPF program's key can change after it was checked. */
	length = min_t(u32, length, BITBLOOM_MAX_LEVEL);

	if (length >= BB_IPV4_START && bb_is_ipv4(address))
		return bb_ipv4_digest(bb_ipv4_number(address + 12),
				      length - BB_IPV4_START, seed);
	for (int i = 0; i < 4; i++)
		words[i] = cpu_to_le32(
			keep_bits(bb_word(address + 4 * i), length - 32 * i));
	words[4] = cpu_to_le32(length);
	return bb_digest(words, 17, seed);
}

static bool overlaps_ipv4(const struct bitbloom_prefix *prefix)
{
	static const u32 mapped[] = { 0, 0, 0xffff0000 };

	for (int i = 0; i < 3; i++)
		if (keep_bits(bb_word(prefix->address + 4 * i) ^ mapped[i],
			      prefix->length - 32 * i))
			return false;
	return true;
}

static bool within_ipv4(const struct bitbloom_prefix *prefix)
{
	return prefix->length >= BB_IPV4_START && bb_is_ipv4(prefix->address);
}

static bool next_prefix(struct bb_cover *cover, u64 *digest)
{
	const struct bitbloom_prefix *prefix = (const void *)cover->at;
	u32 set = within_ipv4(prefix) ? BB_IPV4_LEVELS : BB_IPV6_LEVELS;
	u32 length = bb_find_bit(cover->keying->levels, set + cover->level,
				 set + prefix->length + 1, true) -
		     set;

	if (length > prefix->length)
		return false;
	cover->level = length + 1;
	*digest = prefix_digest(prefix->address, length, cover->keying->seed);
	return true;
}

/* Step over the next component, and return its size; 0 at the end. */
static u32 next_component(const u8 **at, const u8 *end)
{
	for (;;) {
		const u8 *start;

		while (*at != end && **at == '/')
			++*at;
		start = *at;
		*at = memchr(start, '/', end - start) ?: end;
		if (*at - start != 1 || *start != '.')
			return *at - start;
	}
}

/*
 * jhash needs a key's size before its first byte, so it cannot give the digests
 * of all of a path's ancestors in one pass. Chaining its components' digests can.
 */
static u64 extend(u64 chain, const u8 *end, u32 size, u32 seed)
{
	chain = BB_STIR(chain + bb_digest(end - size, size, seed));
	return BB_STIR(chain);
}

static bool is_directory(const u8 *path, size_t size)
{
	return path[size - 1] == '/' ||
	       (size > 1 && path[size - 1] == '.' && path[size - 2] == '/');
}

static u32 path_depth(const u8 *at, const u8 *end)
{
	u32 depth = 0;

	while (next_component(&at, end))
		depth++;
	return depth;
}

/* Each ancestor as a directory, then the path itself as both. */
static bool next_ancestor(struct bb_cover *cover, u64 *digest)
{
	const struct bb_keying *keying = cover->keying;

	while (cover->level <= BITBLOOM_MAX_LEVEL) {
		u32 depth = cover->level, size;

		if (!cover->offered &&
		    bb_test_bit(keying->levels, BB_DIRECTORY_LEVELS + depth)) {
			cover->offered = true;
			*digest = cover->chain + DIRECTORY_TAG;
			return true;
		}
		size = next_component(&cover->at, cover->end);
		if (!size) {
			cover->level = BB_WALK_OVER;
			*digest = cover->chain + FILE_TAG;
			return bb_test_bit(keying->levels,
					   BB_FILE_LEVELS + depth);
		}
		cover->chain = extend(cover->chain, cover->at, size,
				      keying->seed);
		cover->offered = false;
		cover->level++;
	}
	return false;
}

bool bb_cover_next(struct bb_cover *cover, u64 *digest)
{
	if (cover->keying->kind == BITBLOOM_KEYS_IP)
		return next_prefix(cover, digest);
	return next_ancestor(cover, digest);
}

static bool goes_up(const u8 *at, const u8 *end)
{
	/* The path starts with a slash, so no dot is its first byte. */
	while ((at = memchr(at + 1, '.', end - at - 1)) && end - at > 1)
		if (at[-1] == '/' && at[1] == '.' &&
		    (end - at == 2 || at[2] == '/'))
			return true;
	return false;
}

static const char *check_path(const u8 *at, size_t size, bool entry)
{
	if (size > BITBLOOM_MAX_PATH_SIZE)
		return "a path has at most 4096 bytes";
	if (!size || *at != '/')
		return "a path must start with /, since a relative one depends on the working directory";
	if (memchr(at, '\0', size))
		return "a path cannot hold a NUL byte";
	if (goes_up(at, at + size))
		return "a path cannot hold .., since where that leads depends on links; use realpath";
	if (entry && size > 2 * BITBLOOM_MAX_LEVEL &&
	    path_depth(at, at + size) > BITBLOOM_MAX_LEVEL)
		return "an entry is at most 128 components deep";
	return NULL;
}

const char *bb_key_check(u32 kind, const void *key, size_t size, bool entry)
{
	const struct bitbloom_prefix *prefix = key;

	if (kind == BITBLOOM_KEYS_PATH)
		return check_path(key, size, entry);
	if (kind == BITBLOOM_KEYS_BYTES)
		return bb_key_size_valid(size) ? NULL :
						 "a key has 1 byte to 16 MiB";
	if (size != sizeof(*prefix) || prefix->length > BITBLOOM_MAX_LEVEL ||
	    prefix->zero[0] | prefix->zero[1] | prefix->zero[2])
		return "a key of this filter must be a struct bitbloom_prefix";
	return NULL;
}

u64 bb_entry_digest(const struct bb_keying *keying, const void *key, size_t size)
{
	const struct bitbloom_prefix *prefix = key;
	const u8 *at = key;
	u64 chain = 0;

	if (keying->kind == BITBLOOM_KEYS_BYTES)
		return bb_digest(key, size, keying->seed);
	if (keying->kind == BITBLOOM_KEYS_IP)
		return prefix_digest(prefix->address, prefix->length,
				     keying->seed);
	for (u32 length; (length = next_component(&at, key + size));)
		chain = extend(chain, at, length, keying->seed);
	return chain + (is_directory(key, size) ? DIRECTORY_TAG : FILE_TAG);
}

/* The bound again, since a BPF program's key can change after it was checked. */
static void use_level(const struct bb_keying *keying, u32 set, u32 level)
{
	if (level <= BITBLOOM_MAX_LEVEL &&
	    !bb_test_bit(keying->levels, set + level))
		bb_set_bit(keying->levels, set + level);
}

void bb_note_entry(const struct bb_keying *keying, const void *key, size_t size)
{
	const struct bitbloom_prefix *prefix = key;

	if (keying->kind == BITBLOOM_KEYS_PATH) {
		use_level(keying,
			  is_directory(key, size) ? BB_DIRECTORY_LEVELS :
						    BB_FILE_LEVELS,
			  path_depth(key, key + size));
	} else if (keying->kind == BITBLOOM_KEYS_IP) {
		/* Kept apart, so that neither family pays for the other's lengths. */
		if (!within_ipv4(prefix))
			use_level(keying, BB_IPV6_LEVELS,
				  READ_ONCE(prefix->length));
		if (overlaps_ipv4(prefix))
			use_level(keying, BB_IPV4_LEVELS,
				  READ_ONCE(prefix->length));
	}
}

u32 bb_digests_now(const struct bb_keying *keying)
{
	const size_t words = BB_LEVEL_SET_BITS / BITS_PER_LONG;
	u32 first = bb_count_words(keying->levels, words);
	u32 second = bb_count_words(keying->levels + words, words);

	if (keying->kind == BITBLOOM_KEYS_BYTES)
		return 1;
	return keying->kind == BITBLOOM_KEYS_IP ? max_t(u32, first, second) :
						  first + !!second;
}
