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
static void hash_list(const struct bb_filter *filter, const struct bb_key *list,
		      size_t count, size_t known, u64 *digests)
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

/* The batch's next slice. Its results go to @unwanted if the batch has no room. */
static struct bb_keys next_slice(const struct bb_keys *keys, u8 *unwanted)
{
	return (struct bb_keys){
		.list = keys->list ? keys->list + keys->done : NULL,
		.array = keys->list ? NULL : keys->array + keys->done * keys->size,
		.size = keys->size,
		.count = min_t(size_t, keys->count - keys->done, SLICE_KEYS),
		.found = keys->found ? keys->found + keys->done : unwanted,
	};
}

/* The slice's list goes on for @known keys. */
static void hash_slice(const struct bb_keys *slice, size_t known,
		       const struct bb_filter *filter, u64 *digests)
{
	if (filter->keying.kind != BITBLOOM_KEYS_BYTES)
		bb_keys_digest(slice, &filter->keying, digests);
	else if (slice->list)
		hash_list(filter, slice->list, slice->count, known, digests);
	else
		bb_simd->hash_array(slice->array, slice->size, slice->count,
				    filter->keying.seed, digests);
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
		struct bb_key key = bb_key_at(keys, keys->done);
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
		struct bb_keys slice = next_slice(keys, unwanted);

		hash_slice(&slice, keys->count - keys->done, filter, digests);
		bb_keys_test(&slice, filter, bb_simd->table, digests);
		keys->done += slice.done;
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
		struct bb_keys slice = next_slice(keys, unwanted);
		const char *why = bb_keys_check(&slice, filter->keying.kind,
						true);

		hash_slice(&slice, keys->count - keys->done, filter, digests);
		if (action != BB_ADD)
			bb_simd->expect(filter->tables, digests, slice.count);
		err = bb_keys_write(&slice, filter, bb_simd->table, digests, action) ?:
			      why ? -EILSEQ :
				    0;
		keys->done += slice.done;
	}
	return err;
}
