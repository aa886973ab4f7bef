// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "core/hash.h"
#include "keys.h"
#include "simd.h"

/* Long enough to keep memory busy, short enough to stay in the L1 cache. */
#define SLICE_KEYS 1024

/* Keys that are hashed between two rounds of asking memory for what comes next. */
#define STEP_KEYS 32
#define STEPS_AHEAD 2

/*
 * Hashing strings takes about as long as fetching them and their lines does, so
 * the three go on at once.
 */
static void hash_list(const struct bb_filter *filter,
		      const struct bitbloom_key *list, size_t count,
		      size_t known, u64 *digests)
{
	for (size_t at = 0; at < count; at += STEP_KEYS) {
		size_t step = min_t(size_t, count - at, STEP_KEYS);
		size_t ahead = at + STEPS_AHEAD * STEP_KEYS;

		for (size_t i = ahead;
		     i < min_t(size_t, ahead + STEP_KEYS, known); i++)
			prefetch(list[i].data);
		bb_simd->hash_list(list + at, step, filter->keying.seed,
				   digests + at);
		if (!bb_has_several_tables(filter))
			bb_simd->expect(filter->tables, digests + at, step);
	}
}

static size_t hash_entries(const struct bb_keys *keys,
			   const struct bb_keying *keying, size_t count,
			   u64 *digests)
{
	for (size_t i = 0; i < count; i++) {
		struct bitbloom_key key = bb_key_at(keys, keys->done + i);

		if (bb_key_check(keying->kind, key.data, key.size, true))
			return i;
		digests[i] = bb_entry_digest(keying, key.data, key.size);
	}
	return count;
}

/* Returns how many digests it made, which stops short of a bad key. */
static size_t hash_slice(const struct bb_keys *keys,
			 const struct bb_filter *filter, u64 *digests)
{
	size_t left = keys->count - keys->done,
	       count = min_t(size_t, left, SLICE_KEYS);

	if (filter->keying.kind != BITBLOOM_KEYS_BYTES)
		return hash_entries(keys, &filter->keying, count, digests);
	if (keys->list)
		hash_list(filter, keys->list + keys->done, count, left, digests);
	else
		bb_simd->hash_array(keys->array + keys->done * keys->size,
				    keys->size, count, filter->keying.seed,
				    digests);
	return count;
}

/* Every digest that could cover some keys, and which key each is for. */
struct candidates {
	u64 digests[SLICE_KEYS];
	size_t owners[SLICE_KEYS];
	size_t count;
};

static void test_candidates(const struct bb_filter *filter,
			    struct candidates *candidates, u8 *found)
{
	u8 hits[SLICE_KEYS];

	bb_filter_test(filter, bb_simd->table, candidates->digests,
		       candidates->count, hits);
	for (size_t i = 0; i < candidates->count; i++)
		found[candidates->owners[i]] |= hits[i];
	candidates->count = 0;
}

static int test_covered(const struct bb_filter *filter, struct bb_keys *keys)
{
	struct candidates candidates;

	candidates.count = 0;
	for (keys->done = 0; keys->done < keys->count; keys->done++) {
		struct bitbloom_key key = bb_key_at(keys, keys->done);
		struct bb_cover cover = bb_cover_of(&filter->keying, key.data,
						    key.size);

		if (bb_key_check(filter->keying.kind, key.data, key.size, false))
			break;
		if (!keys->found)
			continue;
		keys->found[keys->done] = false;
		while (bb_cover_next(&cover,
				     &candidates.digests[candidates.count])) {
			candidates.owners[candidates.count++] = keys->done;
			if (candidates.count == SLICE_KEYS)
				test_candidates(filter, &candidates, keys->found);
		}
	}
	test_candidates(filter, &candidates, keys->found);
	return keys->done < keys->count ? -EILSEQ : 0;
}

static void apply_whitelist(const struct bb_filter *filter,
			    const struct bb_keys *keys, const u64 *digests,
			    size_t count, u8 *found)
{
	for (size_t i = 0; i < count; i++) {
		struct bitbloom_key key = bb_key_at(keys, keys->done + i);

		if (found[i] &&
		    bb_is_excluded(filter, digests[i], key.data, key.size))
			found[i] = false;
	}
}

int bb_test_keys(const struct bb_filter *filter, struct bb_keys *keys)
{
	u64 digests[SLICE_KEYS] __attribute__((aligned(64)));
	u8 unwanted[SLICE_KEYS];

	if (filter->keying.kind != BITBLOOM_KEYS_BYTES)
		return test_covered(filter, keys);
	if (keys->count == 1 && keys->found && bb_is_simple(filter)) {
		*keys->found = bb_simd->test_key(filter, bb_key_at(keys, 0).data,
						 bb_key_at(keys, 0).size);
		keys->done = 1;
		return 0;
	}
	for (keys->done = 0; keys->done < keys->count;) {
		size_t count = hash_slice(keys, filter, digests);
		u8 *found = keys->found ? keys->found + keys->done : unwanted;

		bb_filter_test(filter, bb_simd->table, digests, count, found);
		if (filter->whitelist)
			apply_whitelist(filter, keys, digests, count, found);
		keys->done += count;
	}
	return 0;
}

static int add_slice(struct bb_filter *filter, struct bb_keys *keys,
		     const u64 *digests, size_t count, u8 *found)
{
	size_t taken = bb_filter_add(filter, bb_simd->table, digests, count,
				     found);

	for (size_t i = 0; bb_adds_need_keys(filter) && i < taken; i++) {
		struct bitbloom_key key = bb_key_at(keys, keys->done + i);

		bb_filter_finish_add(filter, digests[i], key.data, key.size,
				     &found[i]);
	}
	keys->done += taken;
	return taken < count ? -ENOSPC : 0;
}

static int change_slice(struct bb_filter *filter, bool remove,
			struct bb_keys *keys, const u64 *digests, size_t count,
			u8 *found)
{
	bb_simd->expect(filter->tables, digests, count);
	for (size_t i = 0; i < count; i++, keys->done++) {
		struct bitbloom_key key = bb_key_at(keys, keys->done);
		int result = (remove ? bb_filter_remove :
				       bb_filter_exclude)(filter, digests[i],
							  key.data, key.size);

		if (result < 0)
			return result;
		found[i] = result;
	}
	return 0;
}

int bb_change_keys(struct bb_filter *filter, enum bb_key_action action,
		   struct bb_keys *keys)
{
	u64 digests[SLICE_KEYS] __attribute__((aligned(64)));
	u8 unwanted[SLICE_KEYS];
	int err = 0;

	while (!err && keys->done < keys->count) {
		size_t count = hash_slice(keys, filter, digests);
		u8 *found = keys->found ? keys->found + keys->done : unwanted;

		if (!count)
			err = -EILSEQ;
		else if (action == BB_ADD)
			err = add_slice(filter, keys, digests, count, found);
		else
			err = change_slice(filter, action == BB_REMOVE, keys,
					   digests, count, found);
	}
	return err;
}
