// SPDX-License-Identifier: GPL-2.0-only
/* The commands on Bloom filters. */
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/batch.h"
#include "ioctl.h"
#include "upkeep.h"

#define SLICE_KEYS 256
/* Fewer where each needs a pointer, so that a slice still comes from the slab. */
#define LIST_KEYS 96
/* Removing and excluding take longer, and interrupts may be off meanwhile. */
#define CHANGES_AT_ONCE 8
#define SLICE_BYTES \
	(DIV_ROUND_UP(BITBLOOM_MAX_PATH_SIZE, BB_HASH_BLOCK) * BB_HASH_BLOCK)

/**
 * struct key_slice - some keys on their way through the kernel
 * @from: where the first one is
 * @count: as many as fit in @bytes, or one that is longer than that
 * @size: of them all
 * @keys: those that come before one that the filter cannot read
 * @refusal: why the filter stopped, if it did
 * @list: of them, if their sizes may differ
 * @sizes: as the caller gave them, until @list is made
 * @digests: of each
 * @found: the result for each
 * @bytes: a copy of them
 */
struct key_slice {
	const u8 __user *from;
	size_t count;
	size_t size;
	struct bb_keys keys;
	int refusal;
	struct bb_key list[LIST_KEYS];
	union {
		u32 sizes[LIST_KEYS];
		u64 digests[SLICE_KEYS];
	};
	u8 found[SLICE_KEYS];
	u8 bytes[SLICE_BYTES];
};

static_assert(sizeof(struct key_slice) <= SZ_8K);

static int plan_array(struct key_slice *slice, size_t most)
{
	size_t size = slice->keys.size;

	if (most && !bb_key_size_valid(size))
		return -EMSGSIZE;
	slice->count = most ? min_t(size_t, most, SLICE_BYTES / size ?: 1) : 0;
	slice->size = slice->count * size;
	return 0;
}

/* It stops short of a key of a bad size, which then fails alone. */
static int plan_list(struct key_slice *slice, const u32 __user *sizes, size_t most)
{
	if (copy_from_user(slice->sizes, sizes, most * sizeof(u32)))
		return -EFAULT;

	slice->size = 0;
	for (slice->count = 0; slice->count < most; slice->count++) {
		u32 size = slice->sizes[slice->count];

		if (!bb_key_size_valid(size))
			return slice->count ? 0 : -EMSGSIZE;
		if (slice->count && slice->size + size > SLICE_BYTES)
			break;
		slice->list[slice->count] =
			(struct bb_key){ slice->bytes + slice->size, size };
		slice->size += size;
	}
	return 0;
}

static int plan_slice(const struct bitbloom_ioc_keys *batch,
		      struct key_slice *slice)
{
	size_t most = min_t(u64, batch->count - batch->out_done, SLICE_KEYS);

	if (!batch->key_sizes)
		return plan_array(slice, most);
	return plan_list(slice,
			 bb_user_item(batch->key_sizes, u32, batch->out_done),
			 min_t(size_t, most, LIST_KEYS));
}

/* A long key streams through the buffer, so it costs no memory. */
static int hash_long_key(struct key_slice *slice, u32 seed)
{
	struct bb_hash hash = bb_hash_begin(slice->size, seed);
	size_t at;

	for (at = 0; slice->size - at > SLICE_BYTES; at += SLICE_BYTES) {
		int err = bb_copy_in(slice->bytes, slice->from + at, SLICE_BYTES);

		if (err)
			return err;
		bb_hash_blocks(&hash, slice->bytes, SLICE_BYTES);
	}
	if (copy_from_user(slice->bytes, slice->from + at,
			   min_t(size_t, slice->size - at, SLICE_BYTES)))
		return -EFAULT;
	slice->digests[0] = bb_hash_end(&hash, slice->bytes, slice->size - at);
	return 0;
}

/* Fetch the keys. One that this filter cannot read ends the slice. */
static int fetch_slice(struct bb_call *call, struct key_slice *slice, u32 kind,
		       bool entry)
{
	slice->keys.count = slice->count;
	slice->keys.done = 0;
	if (slice->size <= SLICE_BYTES) {
		if (copy_from_user(slice->bytes, slice->from, slice->size))
			return -EFAULT;
		call->why = bb_keys_check(&slice->keys, kind, entry);
	} else if (kind != BITBLOOM_KEYS_BYTES) {
		call->why = "the key is too long to be a prefix or a path";
		slice->keys.count = 0;
	}
	return 0;
}

static int hash_slice(struct key_slice *slice, const struct bb_keying *keying)
{
	if (slice->keys.count && slice->size > SLICE_BYTES)
		return hash_long_key(slice, keying->seed);
	bb_keys_digest(&slice->keys, keying, slice->digests);
	return 0;
}

/* The object's lock is enough, unless some holder adds without it. */
static void lock_adds(struct bb_store *store, bool shared)
	__acquires(&store->add_lock)
{
	if (shared)
		spin_lock_irq(&store->add_lock);
	else
		__acquire(&store->add_lock);
}

static void unlock_adds(struct bb_store *store, bool shared)
	__releases(&store->add_lock)
{
	if (shared)
		spin_unlock_irq(&store->add_lock);
	else
		__release(&store->add_lock);
}

static enum bb_key_action action_of(const struct bb_call *call)
{
	if (call->number == BITBLOOM_IOC_ADD_KEYS)
		return BB_ADD;
	return call->number == BITBLOOM_IOC_REMOVE_KEYS ? BB_REMOVE : BB_EXCLUDE;
}

static int write_slice(struct bb_object *object, struct bb_store *store,
		       struct key_slice *slice, enum bb_key_action action)
{
	struct bb_filter *filter = &store->image.filter;
	struct bb_keys *keys = &slice->keys;
	bool shared = bb_has_markers(object);
	enum bb_need need;

	do {
		struct bb_keys part = *keys;
		int err;

		if (action != BB_ADD)
			part.count = min_t(size_t, part.count,
					   part.done + CHANGES_AT_ONCE);
		lock_adds(store, shared);
		err = bb_keys_write(&part, filter, &bb_scalar_ops,
				    slice->digests, action);
		need = bb_need_after(filter, action, err);
		unlock_adds(store, shared);
		keys->done = part.done;
		if (err && need)
			err = bb_meet_need(object, store, need);
		if (err)
			return err;
	} while (keys->done < keys->count);
	/* Holders cannot wait for a table, so keep one ready for them. */
	if (need || shared)
		bb_prepare(object, store);
	return 0;
}

/* Hashing is part of each step, since a swap may change the seed. */
static int step_write(struct bb_call *call, struct bb_store *store, void *data)
{
	const struct bb_keying *keying = &store->image.filter.keying;
	struct key_slice *slice = data;
	int err = fetch_slice(call, slice, keying->kind, true) ?:
			  hash_slice(slice, keying);

	if (!err)
		slice->refusal = write_slice(call->object, store, slice,
					     action_of(call));
	return err;
}

/* In the worst filter, one key reads millions of bits. */
static int test_covered(struct bb_keys *keys, const struct bb_filter *filter)
{
	for (; keys->done < keys->count; keys->done++) {
		struct bb_key key = bb_key_at(keys, keys->done);

		if (bb_interrupted())
			return -EINTR;
		keys->found[keys->done] = bb_filter_covers(filter, key.data,
							   key.size);
	}
	return 0;
}

static int step_test(struct bb_call *call, struct bb_store *store, void *data)
{
	const struct bb_filter *filter = &store->image.filter;
	struct key_slice *slice = data;
	int err = fetch_slice(call, slice, filter->keying.kind, false);

	if (err)
		return err;
	if (filter->keying.kind != BITBLOOM_KEYS_BYTES)
		return test_covered(&slice->keys, filter);
	err = hash_slice(slice, &filter->keying);
	if (!err)
		bb_keys_test(&slice->keys, filter, &bb_scalar_ops,
			     slice->digests);
	return err;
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
				slice->keys.done);
	if (err)
		return err;
	slice->from += slice->size;
	if (slice->keys.done < slice->keys.count) {
		call->why = NULL;
		return slice->refusal;
	}
	return slice->keys.count < slice->count ? -EILSEQ : 0;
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

	slice->from = u64_to_user_ptr(batch->keys);
	slice->keys = (struct bb_keys){
		.list = batch->key_sizes ? slice->list : NULL,
		.array = slice->bytes,
		.size = batch->key_size,
		.found = slice->found,
	};
	do
		err = run_slice(call, slice);
	while (!err && batch->out_done < batch->count);
	kvfree(slice);
	return err;
}
