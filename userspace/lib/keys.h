/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Batches of keys, and running them against a filter in this process. */
#ifndef BB_KEYS_H
#define BB_KEYS_H

#include <bitbloom.h>

#include "core/filter.h"

/**
 * struct bb_keys - a batch and its progress
 * @list: the keys, or NULL for an array
 * @array: keys back to back
 * @size: of each key in @array
 * @count: of keys, all of a valid size
 * @found: a result for each, or NULL
 * @done: how many have been handled
 */
struct bb_keys {
	const struct bitbloom_key *list;
	const u8 *array;
	size_t size;
	size_t count;
	u8 *found;
	size_t done;
};

static inline struct bitbloom_key bb_key_at(const struct bb_keys *keys,
					    size_t index)
{
	if (keys->list)
		return keys->list[index];
	return (struct bitbloom_key){ keys->array + index * keys->size,
				      keys->size };
}

enum bb_key_action {
	BB_LOOK_UP,
	BB_ADD,
	BB_REMOVE,
	BB_EXCLUDE
};

/* From the first key. Returns 0 or -EILSEQ. */
int bb_test_keys(const struct bb_filter *filter, struct bb_keys *keys);

/*
 * From the key at @done. Returns 0, -EILSEQ, -ENOSPC if an add was refused, or
 * as bb_filter_remove() and bb_filter_exclude() do.
 */
int bb_change_keys(struct bb_filter *filter, enum bb_key_action action,
		   struct bb_keys *keys);

#endif /* BB_KEYS_H */
