// SPDX-License-Identifier: GPL-2.0-only
/* Keys and addresses, for other modules. <linux/bitbloom.h> documents the calls. */
#include <linux/export.h>

#include "hold.h"
#include "upkeep.h"

static int check_key(const struct bitbloom *hold, const void *key, size_t size,
		     bool entry)
{
	if (hold->shape.type != BITBLOOM_TYPE_BLOOM)
		return -EMEDIUMTYPE;
	if (!size || size > BITBLOOM_MAX_LOOKUP_SIZE)
		return -EMSGSIZE;
	if (hold->shape.keys != BITBLOOM_KEYS_BYTES &&
	    bb_key_check(hold->shape.keys, key, size, entry))
		return -EILSEQ;
	return 0;
}

static noinline int test_covered(struct bb_object *object, const void *key,
				 size_t size)
{
	u32 sequence;
	bool found;

	do
		found = bb_filter_covers(&bb_peek(object, &sequence)->filter,
					 key, size);
	while (!bb_peek_end(object, sequence));
	return found;
}

static __always_inline int test_bytes(struct bb_object *object, const void *key,
				      u32 size)
{
	u32 sequence;
	bool found;

	do {
		const struct bb_filter *filter =
			&bb_peek(object, &sequence)->filter;
		struct bb_hash hash = bb_hash_begin(size, filter->keying.seed);
		u64 digest = bb_hash_end(&hash, key, size);

		found = bb_is_present(filter, digest, key, size);
	} while (!bb_peek_end(object, sequence));
	return found;
}

static noinline int test_any(struct bitbloom *hold, const void *key, size_t size)
{
	int err = check_key(hold, key, size, false);

	if (err)
		return err;
	if (hold->shape.keys != BITBLOOM_KEYS_BYTES)
		return test_covered(hold->object, key, size);
	return test_bytes(hold->object, key, size);
}

int bitbloom_test(struct bitbloom *hold, const void *key, size_t size)
{
	/* Numbers are the usual keys, and a constant size halves their hash. */
	if (hold->shape.type == BITBLOOM_TYPE_BLOOM &&
	    hold->shape.keys == BITBLOOM_KEYS_BYTES) {
		if (size == sizeof(u64))
			return test_bytes(hold->object, key, sizeof(u64));
		if (size == sizeof(u32))
			return test_bytes(hold->object, key, sizeof(u32));
	}
	return test_any(hold, key, size);
}
EXPORT_SYMBOL_GPL(bitbloom_test);

int bitbloom_add(struct bitbloom *hold, const void *key, size_t size)
{
	int err = hold->writes ? check_key(hold, key, size, true) : -EBADF;
	struct bb_filter *filter;
	struct bb_store *store;
	unsigned long flags;
	u64 digest;
	u8 found;

	if (err)
		return err;
	rcu_read_lock();
	store = rcu_dereference(hold->object->store);
	filter = &store->image.filter;
	digest = bb_entry_digest(&filter->keying, key, size);

	spin_lock_irqsave(&store->add_lock, flags);
	if (store->closed)
		err = -EAGAIN;
	else if (bb_filter_add(filter, &bb_scalar_ops, &digest, 1, &found))
		bb_filter_finish_add(filter, digest, key, size, &found);
	else
		err = bb_filter_need(filter, false) && !bb_is_starved(store) ?
			      -EAGAIN :
			      -ENOSPC;
	if (bb_filter_need(filter, true) && !bb_is_starved(store))
		schedule_work(&hold->object->upkeep);
	spin_unlock_irqrestore(&store->add_lock, flags);
	rcu_read_unlock();
	return err ?: found;
}
EXPORT_SYMBOL_GPL(bitbloom_add);

static __always_inline int read_address(const struct bitbloom *hold,
					const void *address, size_t size,
					struct bitbloom_prefix *prefix)
{
	*prefix = (struct bitbloom_prefix){ .address = { [10] = 0xff, 0xff },
					    .length = BITBLOOM_MAX_LEVEL };
	if (hold->shape.keys != BITBLOOM_KEYS_IP &&
	    hold->shape.keys != BITBLOOM_KEYS_IPV4)
		return -EMEDIUMTYPE;
	if (size == 4)
		memcpy(prefix->address + 12, address, 4);
	else if (size == 16)
		memcpy(prefix->address, address, 16);
	else
		return -EMSGSIZE;
	return 0;
}

static noinline int test_address(struct bitbloom *hold, const void *address,
				 size_t size)
{
	struct bitbloom_prefix prefix;
	int err = read_address(hold, address, size, &prefix);

	if (err)
		return err;
	if (hold->shape.keys == BITBLOOM_KEYS_IP)
		return test_covered(hold->object, &prefix, sizeof(prefix));
	return bb_is_ipv4(prefix.address) ?
		       bitbloom_test_block(hold,
					   bb_ipv4_number(prefix.address + 12)) :
		       0;
}

int bitbloom_test_address(struct bitbloom *hold, const void *address, size_t size)
{
	u32 sequence;
	int found;

	if (size == 4 && hold->shape.keys == BITBLOOM_KEYS_IP) {
		found = bb_filter_covers_ipv4(
			&bb_peek(hold->object, &sequence)->filter,
			bb_ipv4_number(address));
		if (bb_peek_end(hold->object, sequence) && found >= 0)
			return found;
	}
	return test_address(hold, address, size);
}
EXPORT_SYMBOL_GPL(bitbloom_test_address);

int bitbloom_add_address(struct bitbloom *hold, const void *address, size_t size)
{
	struct bitbloom_prefix prefix;
	int was_set, err = read_address(hold, address, size, &prefix);

	if (err)
		return err;
	if (hold->shape.keys == BITBLOOM_KEYS_IP)
		return bitbloom_add(hold, &prefix, sizeof(prefix));
	if (!bb_is_ipv4(prefix.address))
		return -ERANGE;
	was_set = bitbloom_test_block(hold, bb_ipv4_number(prefix.address + 12));
	return bitbloom_mark(hold, bb_ipv4_number(prefix.address + 12), 1, true) ?:
		       was_set;
}
EXPORT_SYMBOL_GPL(bitbloom_add_address);
