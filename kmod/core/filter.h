/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A Bloom filter: a table, and the rule for when it may take another key.
 * Nothing here sleeps. Lookups need no lock; the caller serialises adds.
 */
#ifndef BB_FILTER_H
#define BB_FILTER_H

#include "key.h"
#include "table.h"

/**
 * struct bb_filter - a filter in an image
 * @shape: the image's record of the table, which holds the key count
 * @table: the table
 * @keying: how keys become digests
 */
struct bb_filter {
	struct bitbloom_table *shape;
	struct bb_table table;
	struct bb_keying keying;
};

static __always_inline bool bb_filter_has(const struct bb_filter *filter,
					  u64 digest)
{
	return bb_table_probe(&filter->table, digest, BB_PROBE_LAZY);
}

/* Whether an entry covers this prefix or path, which has been checked. */
bool bb_filter_covers(const struct bb_filter *filter, const void *key,
		      size_t size);

/*
 * The same for one IPv4 address, which is what packets ask. Returns -EAGAIN in
 * the rare filter where an IPv6 prefix takes in all of IPv4.
 */
static __always_inline int bb_filter_covers_ipv4(const struct bb_filter *filter,
						 u32 number)
{
	const __le64 *levels = (const void *)filter->keying.levels +
			       BB_IPV4_LEVELS / 8;
	u64 middle = le64_to_cpu(READ_ONCE(levels[1]));
	u32 lengths = middle >> 32;

	if (READ_ONCE(levels[0]) || (u32)middle)
		return -EAGAIN;
	if (READ_ONCE(levels[2]) &&
	    bb_filter_has(filter, bb_ipv4_digest(number, 32, filter->keying.seed)))
		return true;
	for (; lengths; lengths &= lengths - 1)
		if (bb_filter_has(filter, bb_ipv4_digest(number, __ffs(lengths),
							 filter->keying.seed)))
			return true;
	return false;
}

/* Set each byte of @found to 1 if its key may be present, and 0 if it is not. */
void bb_filter_test(const struct bb_filter *filter,
		    const struct bb_table_ops *ops, const u64 *digests,
		    size_t count, u8 *found);

/**
 * bb_filter_add() - test and add keys, in order
 * @filter: the filter
 * @ops: how to probe
 * @digests: of the keys
 * @count: of the keys
 * @found: as bb_filter_test() would have set it just before each add
 *
 * A full filter refuses new keys rather than break its promised rate. A key
 * that is found sets no bit, so it uses no capacity and is never refused.
 *
 * Return: how many keys came before the first that was refused.
 */
size_t bb_filter_add(struct bb_filter *filter, const struct bb_table_ops *ops,
		     const u64 *digests, size_t count, u8 *found);

#endif /* BB_FILTER_H */
