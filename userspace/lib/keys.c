// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "core/hash.h"
#include "keys.h"
#include "simd.h"

/* Long enough to keep memory busy, short enough to stay in the L1 cache. */
#define SLICE_KEYS 1024

/* Returns how many digests it made, which stops short of a bad key. */
static size_t hash_slice(const struct bb_keys *keys,
			 const struct bb_keying *keying, u64 *digests)
{
	size_t count = min_t(size_t, keys->count - keys->done, SLICE_KEYS);

	if (keying->kind != BITBLOOM_KEYS_BYTES) {
		for (size_t i = 0; i < count; i++) {
			struct bitbloom_key key = bb_key_at(keys, keys->done + i);

			if (bb_key_check(keying->kind, key.data, key.size, true))
				return i;
			digests[i] = bb_entry_digest(keying, key.data, key.size);
		}
	} else if (keys->list) {
		bb_simd->hash_list(keys->list + keys->done, count, keying->seed,
				   digests);
	} else {
		bb_simd->hash_array(keys->array + keys->done * keys->size,
				    keys->size, count, keying->seed, digests);
	}
	return count;
}

static int test_covered(const struct bb_filter *filter, struct bb_keys *keys)
{
	for (keys->done = 0; keys->done < keys->count; keys->done++) {
		struct bitbloom_key key = bb_key_at(keys, keys->done);

		if (bb_key_check(filter->keying.kind, key.data, key.size, false))
			return -EILSEQ;
		if (keys->found)
			keys->found[keys->done] =
				bb_filter_covers(filter, key.data, key.size);
	}
	return 0;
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
	u64 digests[SLICE_KEYS];
	u8 unwanted[SLICE_KEYS];

	if (filter->keying.kind != BITBLOOM_KEYS_BYTES)
		return test_covered(filter, keys);
	for (keys->done = 0; keys->done < keys->count;) {
		size_t count = hash_slice(keys, &filter->keying, digests);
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
	u64 digests[SLICE_KEYS];
	u8 unwanted[SLICE_KEYS];
	int err = 0;

	while (!err && keys->done < keys->count) {
		size_t count = hash_slice(keys, &filter->keying, digests);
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
