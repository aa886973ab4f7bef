// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "core/hash.h"
#include "keys.h"
#include "simd.h"

/* Long enough to keep memory busy, short enough to stay in the L1 cache. */
#define SLICE_KEYS 1024

static size_t hash_slice(const struct bb_keys *keys, u32 seed, u64 *digests)
{
	size_t count = min_t(size_t, keys->count - keys->done, SLICE_KEYS);

	if (keys->list)
		bb_simd->hash_list(keys->list + keys->done, count, seed, digests);
	else
		bb_simd->hash_array(keys->array + keys->done * keys->size,
				    keys->size, count, seed, digests);
	return count;
}

void bb_test_keys(const struct bb_filter *filter, struct bb_keys *keys)
{
	u64 digests[SLICE_KEYS];
	u8 unwanted[SLICE_KEYS];

	for (keys->done = 0; keys->done < keys->count;) {
		size_t count = hash_slice(keys, filter->seed, digests);

		bb_filter_test(filter, bb_simd->table, digests, count,
			       keys->found ? keys->found + keys->done : unwanted);
		keys->done += count;
	}
}

int bb_add_keys(struct bb_filter *filter, struct bb_keys *keys)
{
	u64 digests[SLICE_KEYS];
	u8 unwanted[SLICE_KEYS];

	for (keys->done = 0; keys->done < keys->count;) {
		size_t count = hash_slice(keys, filter->seed, digests);
		size_t taken =
			bb_filter_add(filter, bb_simd->table, digests, count,
				      keys->found ? keys->found + keys->done :
						    unwanted);

		keys->done += taken;
		if (taken < count)
			return -ENOSPC;
	}
	return 0;
}
