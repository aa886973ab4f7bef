// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "batch.h"
#include "kinds.h"

const char *bb_keys_check(struct bb_keys *keys, u32 kind, bool entry)
{
	for (size_t i = 0; kind != BITBLOOM_KEYS_BYTES && i < keys->count; i++) {
		struct bb_key key = bb_key_at(keys, i);
		const char *why = bb_key_check(kind, key.data, key.size, entry);

		if (why) {
			keys->count = i;
			return why;
		}
	}
	return NULL;
}

void bb_keys_digest(const struct bb_keys *keys, const struct bb_keying *keying,
		    u64 *digests)
{
	bool bytes = keying->kind == BITBLOOM_KEYS_BYTES;

	if (bytes && !keys->list) {
		bb_digest_array(keys->array, keys->size, keys->count,
				keying->seed, digests);
		return;
	}
	for (size_t i = 0; i < keys->count; i++) {
		struct bb_key key = bb_key_at(keys, i);

		digests[i] = bytes ? bb_digest(key.data, key.size, keying->seed) :
				     bb_entry_digest(keying, key.data, key.size);
	}
}

void bb_keys_test(struct bb_keys *keys, const struct bb_filter *filter,
		  const struct bb_table_ops *ops, const u64 *digests)
{
	bb_filter_test(filter, ops, digests, keys->count, keys->found);
	for (size_t i = 0; READ_ONCE(filter->whitelist) && i < keys->count; i++) {
		struct bb_key key = bb_key_at(keys, i);

		if (keys->found[i] &&
		    bb_is_excluded(filter, digests[i], key.data, key.size))
			keys->found[i] = false;
	}
	keys->done = keys->count;
}

static int add_keys(struct bb_keys *keys, struct bb_filter *filter,
		    const struct bb_table_ops *ops, const u64 *digests)
{
	bool digests_suffice = !filter->whitelist &&
			       filter->keying.kind == BITBLOOM_KEYS_BYTES;
	size_t i = keys->done;

	keys->done += bb_filter_add(filter, ops, digests + i, keys->count - i,
				    keys->found + i);
	for (; !digests_suffice && i < keys->done; i++) {
		struct bb_key key = bb_key_at(keys, i);

		bb_filter_finish_add(filter, digests[i], key.data, key.size,
				     &keys->found[i]);
	}
	return keys->done < keys->count ? -ENOSPC : 0;
}

static int remove_key(struct bb_filter *filter, u64 digest, bool found)
{
	if (filter->kind != BITBLOOM_KIND_COUNTING)
		return -EOPNOTSUPP;
	if (found)
		bb_counting_remove(filter, digest);
	return 0;
}

static int exclude_key(struct bb_filter *filter, u64 digest, struct bb_key key)
{
	if (filter->keying.kind != BITBLOOM_KEYS_BYTES)
		return -EOPNOTSUPP;
	if (key.size > BITBLOOM_MAX_EXCLUDED_SIZE)
		return -EMSGSIZE;
	return filter->whitelist ? bb_whitelist_add(filter->whitelist, digest,
						    key.data, key.size) :
				   -EAGAIN;
}

int bb_keys_write(struct bb_keys *keys, struct bb_filter *filter,
		  const struct bb_table_ops *ops, const u64 *digests,
		  enum bb_key_action action)
{
	if (action == BB_ADD)
		return add_keys(keys, filter, ops, digests);

	for (; keys->done < keys->count; keys->done++) {
		struct bb_key key = bb_key_at(keys, keys->done);
		u64 digest = digests[keys->done];
		bool found = bb_is_present(filter, digest, key.data, key.size);
		int err = action == BB_REMOVE ?
				  remove_key(filter, digest, found) :
				  exclude_key(filter, digest, key);

		if (err)
			return err;
		keys->found[keys->done] = found;
	}
	return 0;
}

enum bb_need bb_need_after(const struct bb_filter *filter,
			   enum bb_key_action action, int err)
{
	enum bb_need need;

	if (action != BB_ADD)
		return err == -EAGAIN ? BB_NEED_WHITELIST : BB_NEED_NOTHING;
	need = bb_filter_need(filter, false);
	return err == -ENOSPC || need == BB_NEED_RECYCLING ? need :
							     BB_NEED_NOTHING;
}
