/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A batch of keys against a filter. The host hashes a slice of the batch in its
 * own way, and then takes that slice through the steps here.
 */
#ifndef BB_BATCH_H
#define BB_BATCH_H

#include "filter.h"

struct bb_key {
	const void *data;
	size_t size;
};

/**
 * struct bb_keys - a batch and its progress
 * @list: the keys, or NULL for an array
 * @array: keys back to back
 * @size: of each key in @array
 * @count: of keys, all of a valid size
 * @found: a result for each
 * @done: how many have been handled
 */
struct bb_keys {
	const struct bb_key *list;
	const u8 *array;
	size_t size;
	size_t count;
	u8 *found;
	size_t done;
};

static inline struct bb_key bb_key_at(const struct bb_keys *keys, size_t index)
{
	if (keys->list)
		return keys->list[index];
	return (struct bb_key){ keys->array + index * keys->size, keys->size };
}

enum bb_key_action {
	BB_LOOK_UP,
	BB_ADD,
	BB_REMOVE,
	BB_EXCLUDE
};

/* End the batch before a key that bb_key_check() refuses, and return why; or NULL. */
const char *bb_keys_check(struct bb_keys *keys, u32 kind, bool entry);

/* The digest of each checked key, as an entry. */
void bb_keys_digest(const struct bb_keys *keys, const struct bb_keying *keying,
		    u64 *digests);

/* Look up byte keys. */
void bb_keys_test(struct bb_keys *keys, const struct bb_filter *filter,
		  const struct bb_table_ops *ops, const u64 *digests);

/**
 * bb_keys_write() - add, remove or exclude keys, in order
 * @keys: from its @done on. Each result says whether the key was found before.
 * @filter: whose writers the caller serialises
 * @ops: how to probe
 * @digests: of all of @keys
 * @action: any but BB_LOOK_UP
 *
 * Return: 0; -ENOSPC if the filter or its whitelist is full; -EOPNOTSUPP for the
 * wrong kind of filter or key; -EMSGSIZE for a key too long to exclude; or -EAGAIN
 * if there is no whitelist yet. bb_need_after() says whether to go on.
 */
int bb_keys_write(struct bb_keys *keys, struct bb_filter *filter,
		  const struct bb_table_ops *ops, const u64 *digests,
		  enum bb_key_action action);

/*
 * What the host must do after a write that returned @err. A table is added only
 * for a key that was refused, but recycling is done at once, to keep a spare.
 */
enum bb_need bb_need_after(const struct bb_filter *filter,
			   enum bb_key_action action, int err);

#endif /* BB_BATCH_H */
