/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Known false positives, kept whole so that no other key is ever hidden.
 *
 * Records are only appended, and an index keeps them sorted by digest. A reader
 * takes no lock and trusts no offset; racing with a writer, it can at worst miss
 * a record, which leaves a false positive showing for that moment.
 */
#ifndef BB_WHITELIST_H
#define BB_WHITELIST_H

#include "host.h"

#define BB_WHITELIST_SIZE (256 << 10)

struct bb_whitelist {
	__le32 records;
	__le32 in_force;
	__le32 bytes_used;
	__le32 zero;
	__le32 index[BITBLOOM_MAX_EXCLUDED];
	u8 heap[BB_WHITELIST_SIZE - 16 - 4 * BITBLOOM_MAX_EXCLUDED];
};

bool bb_whitelist_has(const struct bb_whitelist *list, u64 digest,
		      const void *key, size_t size);

/* These are writes. The first takes a key that is short enough, and may give -ENOSPC. */
int bb_whitelist_add(struct bb_whitelist *list, u64 digest, const void *key,
		     size_t size);

/* Returns whether the key was there. */
bool bb_whitelist_drop(struct bb_whitelist *list, u64 digest, const void *key,
		       size_t size);

const char *bb_whitelist_check(const struct bb_whitelist *list);

#endif /* BB_WHITELIST_H */
