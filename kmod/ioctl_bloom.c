// SPDX-License-Identifier: GPL-2.0-only
/* The commands on Bloom filters. */
#include <linux/slab.h>

#include "core/hash.h"
#include "ioctl.h"
#include "upkeep.h"

#define SLICE_KEYS 256
#define SLICE_BYTES \
	(DIV_ROUND_UP(BITBLOOM_MAX_PATH_SIZE, BB_HASH_BLOCK) * BB_HASH_BLOCK)

/**
 * struct key_slice - some keys on their way through the kernel
 * @keys: where the first one is
 * @count: as many as fit in @bytes, or one that is longer than that
 * @size: of them all
 * @key_size: of each, or 0 if they may differ
 * @valid: how many come before one that the filter cannot read
 * @refusal: why the filter stopped, if it did
 * @done: how many the filter has handled
 * @digests: of each
 * @sizes: of each
 * @found: the result for each
 * @bytes: a copy of them
 */
struct key_slice {
	const u8 __user *keys;
	size_t count;
	size_t size;
	u32 key_size;
	size_t valid;
	int refusal;
	size_t done;
	u64 digests[SLICE_KEYS];
	u32 sizes[SLICE_KEYS];
	u8 found[SLICE_KEYS];
	u8 bytes[SLICE_BYTES];
};

/* Choose the next slice. It stops short of a bad key, which then fails alone. */
static int plan_slice(const struct bitbloom_ioc_keys *batch,
		      struct key_slice *slice)
{
	size_t most = min_t(u64, batch->count - batch->out_done, SLICE_KEYS);

	slice->key_size = batch->key_size;
	if (!batch->key_sizes) {
		if (most && !bb_key_size_valid(slice->key_size))
			return -EMSGSIZE;
		slice->count = most ? min_t(size_t, most,
					    SLICE_BYTES / slice->key_size ?: 1) :
				      0;
		slice->size = slice->count * slice->key_size;
		memset32(slice->sizes, slice->key_size, slice->count);
		return 0;
	}
	if (copy_from_user(slice->sizes,
			   bb_user_item(batch->key_sizes, u32, batch->out_done),
			   most * sizeof(u32)))
		return -EFAULT;

	slice->size = 0;
	for (slice->count = 0; slice->count < most; slice->count++) {
		u32 size = slice->sizes[slice->count];

		if (!bb_key_size_valid(size))
			return slice->count ? 0 : -EMSGSIZE;
		if (slice->count && slice->size + size > SLICE_BYTES)
			break;
		slice->size += size;
	}
	return 0;
}

/* A long key streams through the buffer, so it costs no memory. */
static int hash_long_key(struct key_slice *slice, u32 seed)
{
	struct bb_hash hash = bb_hash_begin(slice->size, seed);
	size_t at;

	for (at = 0; slice->size - at > SLICE_BYTES; at += SLICE_BYTES) {
		int err = bb_copy_in(slice->bytes, slice->keys + at, SLICE_BYTES);

		if (err)
			return err;
		bb_hash_blocks(&hash, slice->bytes, SLICE_BYTES);
	}
	if (copy_from_user(slice->bytes, slice->keys + at,
			   min_t(size_t, slice->size - at, SLICE_BYTES)))
		return -EFAULT;
	slice->digests[0] = bb_hash_end(&hash, slice->bytes, slice->size - at);
	return 0;
}

/* Fetch the keys. One that this filter cannot read ends the slice. */
static int fetch_slice(struct bb_call *call, struct key_slice *slice, u32 kind,
		       bool add)
{
	const u8 *key = slice->bytes;

	slice->valid = slice->count;
	if (slice->size > SLICE_BYTES) {
		if (kind != BITBLOOM_KEYS_BYTES) {
			call->why = "the key is too long to be a prefix or a path";
			slice->valid = 0;
		}
		return 0;
	}
	if (copy_from_user(slice->bytes, slice->keys, slice->size))
		return -EFAULT;
	for (size_t i = 0; kind != BITBLOOM_KEYS_BYTES && i < slice->valid;
	     key += slice->sizes[i++]) {
		call->why = bb_key_check(kind, key, slice->sizes[i], add);
		if (call->why)
			slice->valid = i;
	}
	return 0;
}

static int hash_slice(struct key_slice *slice, const struct bb_keying *keying)
{
	const u8 *key = slice->bytes;

	if (slice->valid && slice->size > SLICE_BYTES)
		return hash_long_key(slice, keying->seed);
	if (slice->key_size && keying->kind == BITBLOOM_KEYS_BYTES) {
		bb_digest_array(key, slice->key_size, slice->valid,
				keying->seed, slice->digests);
		return 0;
	}
	for (size_t i = 0; i < slice->valid; key += slice->sizes[i++])
		slice->digests[i] =
			keying->kind == BITBLOOM_KEYS_BYTES ?
				bb_digest(key, slice->sizes[i], keying->seed) :
				bb_entry_digest(keying, key, slice->sizes[i]);
	return 0;
}

/* The object's lock is enough, unless some holder adds without it. */
static void lock_adds(struct bb_object *object, struct bb_store *store)
	__acquires(&store->add_lock)
{
	if (object->markers)
		spin_lock_irq(&store->add_lock);
	else
		__acquire(&store->add_lock);
}

static void unlock_adds(struct bb_object *object, struct bb_store *store)
	__releases(&store->add_lock)
{
	if (object->markers)
		spin_unlock_irq(&store->add_lock);
	else
		__release(&store->add_lock);
}

/* Add from the slice's @done on, and say what would let it go further. */
static enum bb_need add_some(struct bb_object *object, struct bb_store *store,
			     struct key_slice *slice)
{
	struct bb_filter *filter = &store->image.filter;
	const u8 *key = slice->bytes;
	size_t first = slice->done;
	enum bb_need need;

	lock_adds(object, store);
	slice->done += bb_filter_add(filter, &bb_scalar_ops,
				     slice->digests + first,
				     slice->valid - first, slice->found + first);
	for (size_t i = 0; bb_adds_need_keys(filter) && i < slice->done;
	     key += slice->sizes[i++])
		if (i >= first)
			bb_filter_finish_add(filter, slice->digests[i], key,
					     slice->sizes[i], &slice->found[i]);
	need = bb_filter_need(filter, false);
	unlock_adds(object, store);
	return need;
}

static int add_keys(struct bb_object *object, struct bb_store *store,
		    struct key_slice *slice)
{
	for (;;) {
		enum bb_need need = add_some(object, store, slice);
		int err;

		if (slice->done == slice->valid) {
			/* Keep a spare ready; a table can wait until it is wanted. */
			if (need == BB_NEED_RECYCLING || object->markers)
				bb_prepare(object, store);
			return 0;
		}
		err = need ? bb_meet_need(object, store, need) : -ENOSPC;
		if (err)
			return err;
	}
}

static int change_keys(struct bb_call *call, struct bb_store *store,
		       struct key_slice *slice)
{
	bool remove = call->number == BITBLOOM_IOC_REMOVE_KEYS;
	const u8 *key = slice->bytes;

	while (slice->done < slice->valid) {
		size_t i = slice->done;
		int result;

		lock_adds(call->object, store);
		result = (remove ? bb_filter_remove :
				   bb_filter_exclude)(&store->image.filter,
						      slice->digests[i], key,
						      slice->sizes[i]);
		unlock_adds(call->object, store);
		if (result >= 0) {
			slice->found[slice->done++] = result;
			key += slice->sizes[i];
		} else if (result == -EAGAIN) {
			result = bb_meet_need(call->object, store,
					      BB_NEED_WHITELIST);
		}
		if (result < 0)
			return result;
	}
	return 0;
}

/* Hashing is part of each step, since a swap may change the seed. */
static int step_write(struct bb_call *call, struct bb_store *store, void *data)
{
	const struct bb_keying *keying = &store->image.filter.keying;
	struct key_slice *slice = data;
	int err = fetch_slice(call, slice, keying->kind, true) ?:
			  hash_slice(slice, keying);

	slice->done = 0;
	if (!err && call->number == BITBLOOM_IOC_ADD_KEYS)
		slice->refusal = add_keys(call->object, store, slice);
	else if (!err)
		slice->refusal = change_keys(call, store, slice);
	return err;
}

static int step_test(struct bb_call *call, struct bb_store *store, void *data)
{
	const struct bb_filter *filter = &store->image.filter;
	struct key_slice *slice = data;
	const u8 *key = slice->bytes;
	int err = fetch_slice(call, slice, filter->keying.kind, false);

	if (err)
		return err;
	slice->done = slice->valid;
	if (filter->keying.kind != BITBLOOM_KEYS_BYTES) {
		for (size_t i = 0; i < slice->valid; key += slice->sizes[i++])
			slice->found[i] = bb_filter_covers(filter, key,
							   slice->sizes[i]);
		return 0;
	}
	err = hash_slice(slice, &filter->keying);
	if (err)
		return err;
	bb_filter_test(filter, &bb_scalar_ops, slice->digests, slice->valid,
		       slice->found);
	for (size_t i = 0; READ_ONCE(filter->whitelist) && i < slice->valid;
	     key += slice->sizes[i++])
		if (slice->found[i] && bb_is_excluded(filter, slice->digests[i],
						      key, slice->sizes[i]))
			slice->found[i] = false;
	return 0;
}

static int run_slice(struct bb_call *call, struct key_slice *slice)
{
	bool write = call->number != BITBLOOM_IOC_TEST_KEYS;
	struct bitbloom_ioc_keys *batch = &call->keys;
	int err = plan_slice(batch, slice);

	if (!err)
		err = bb_with_store(call, write ? BB_WRITE : BB_READ,
				    BITBLOOM_TYPE_BLOOM,
				    write ? step_write : step_test, slice);
	if (!err)
		err = bb_report(batch->results, &batch->out_done, slice->found,
				slice->done);
	if (err)
		return err;
	slice->keys += slice->size;
	if (slice->done < slice->valid) {
		call->why = NULL;
		return slice->refusal;
	}
	return slice->valid < slice->count ? -EILSEQ : 0;
}

int bb_ioctl_keys(struct bb_call *call)
{
	struct bitbloom_ioc_keys *batch = &call->keys;
	struct key_slice *slice;
	int err;

	batch->out_done = 0;
	if (batch->reserved)
		return bb_invalid(call, "reserved must be zero");
	if (batch->key_sizes && batch->key_size)
		return bb_invalid(call, "give key_sizes or key_size, not both");
	slice = kvmalloc(sizeof(*slice), GFP_KERNEL);
	if (!slice)
		return -ENOMEM;

	slice->keys = u64_to_user_ptr(batch->keys);
	do
		err = run_slice(call, slice);
	while (!err && batch->out_done < batch->count);
	kvfree(slice);
	return err;
}
