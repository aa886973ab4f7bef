/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A Bloom filter is an array of tables, and a lookup is an OR over those that
 * are live. Its kind is only a policy for writes; see kinds.h.
 *
 * Lookups need no lock, and the caller serialises writes. Only
 * bb_filter_recycle() may sleep.
 */
#ifndef BB_FILTER_H
#define BB_FILTER_H

#include "key.h"
#include "table.h"
#include "whitelist.h"

/**
 * struct bb_filter - a filter in an image
 * @kind: enum bitbloom_kind
 * @keying: how keys become digests
 * @whitelist: or NULL
 * @allocated: tables that have memory
 * @planned: tables that have a shape
 * @window: in nanoseconds, for BITBLOOM_KIND_WINDOW
 * @counters: four bits for each of the table's, for BITBLOOM_KIND_COUNTING
 * @shapes: the image's records of the tables, which hold their counts
 * @tables: the first @allocated are ready
 */
struct bb_filter {
	u32 kind;
	struct bb_keying keying;
	struct bb_whitelist *whitelist;
	u32 allocated;
	u32 planned;
	u64 window;
	u8 *counters;
	struct bitbloom_table *shapes;
	struct bb_table tables[BITBLOOM_MAX_TABLES];
};

/* Lookups */

static inline bool bb_has_several_tables(const struct bb_filter *filter)
{
	return filter->planned > 1;
}

/* Bit N is set if table N may hold a key that is present now. */
u64 bb_live_tables(const struct bb_filter *filter);

bool bb_any_table_has(const struct bb_filter *filter, u64 digest);

static __always_inline bool bb_filter_has(const struct bb_filter *filter,
					  u64 digest)
{
	if (bb_has_several_tables(filter))
		return bb_any_table_has(filter, digest);
	return bb_table_probe(filter->tables, digest, BB_PROBE_LAZY);
}

/* Set each byte of @found to 1 if its digest may be present, and 0 if not. */
void bb_filter_test(const struct bb_filter *filter,
		    const struct bb_table_ops *ops, const u64 *digests,
		    size_t count, u8 *found);

/* Ask this of every byte key that is found. */
static inline bool bb_is_excluded(const struct bb_filter *filter, u64 digest,
				  const void *key, size_t size)
{
	const struct bb_whitelist *list = READ_ONCE(filter->whitelist);

	return list && bb_whitelist_has(list, digest, key, size);
}

/* The whole lookup of one byte key. */
static __always_inline bool bb_is_present(const struct bb_filter *filter,
					  u64 digest, const void *key,
					  size_t size)
{
	return bb_filter_has(filter, digest) &&
	       !bb_is_excluded(filter, digest, key, size);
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

/* Writes */

/* How many more new keys a table takes. */
static inline u64 bb_table_room(const struct bitbloom_table *shape)
{
	return (le64_to_cpu(shape->capacity) ?: U64_MAX) -
	       le64_to_cpu(READ_ONCE(shape->count));
}

static inline void bb_table_count(struct bitbloom_table *shape, u64 new_keys)
{
	WRITE_ONCE(shape->count,
		   cpu_to_le64(le64_to_cpu(shape->count) + new_keys));
}

/**
 * bb_filter_add() - test and add keys, in order
 * @filter: the filter
 * @ops: how to probe
 * @digests: of the keys
 * @count: of the keys
 * @found: as bb_filter_test() would have set it just before each add
 *
 * A full table refuses new keys rather than break the promised rate. A key that
 * it has sets no bit, so it uses no capacity and is never refused.
 *
 * Return: how many keys came before the first that was refused. That one may
 * go in yet, if bb_filter_need() says so.
 */
size_t bb_filter_add(struct bb_filter *filter, const struct bb_table_ops *ops,
		     const u64 *digests, size_t count, u8 *found);

/* For each key that went in: the part of an add that needs more than a digest. */
void bb_filter_finish_add(struct bb_filter *filter, u64 digest, const void *key,
			  size_t size, u8 *found);

/* What the host must do for a filter, where it can sleep. */
enum bb_need {
	BB_NEED_NOTHING,
	BB_NEED_TABLE,
	BB_NEED_RECYCLING,
	BB_NEED_WHITELIST
};

/* What the next add may need; with @ahead, what adds will need soon. */
enum bb_need bb_filter_need(const struct bb_filter *filter, bool ahead);

/*
 * Recycling takes two steps: a write that retires the expired tables, and then,
 * once readers have been told, their clearing, which adds may run beside.
 */
void bb_filter_retire(struct bb_filter *filter);
void bb_filter_recycle(struct bb_filter *filter);

#endif /* BB_FILTER_H */
