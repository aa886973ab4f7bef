/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How often each key has come, for as many keys as fit in a budget. */
#ifndef BB_COUNTS_H
#define BB_COUNTS_H

#include <bitbloom.h>

#include "pages.h"
#include "record.h"

/**
 * struct bb_counts - a hash table; starts as zeros but for the last two
 * @records: in order of arrival
 * @used: bytes of them
 * @keys: how many
 * @slots: open addressing, at most half full
 * @budget: bytes for @records and @slots together
 * @seed: of the hash
 */
struct bb_counts {
	struct bb_pages records;
	size_t used, keys;
	struct bb_pages slots;
	size_t budget;
	u64 seed;
};

#define for_each_record(record, counts)                                           \
	for (struct bb_record *record = (counts)->records.start;                  \
	     (size_t)((void *)record - (counts)->records.start) < (counts)->used; \
	     record = (void *)record + bb_record_bytes(record->size))

/*
 * Count each key once, or as often as @times says if that is not NULL. Stops
 * early, with *@done short, at a new key that does not fit. Returns 0 or -ENOMEM.
 */
int bb_counts_add(struct bb_counts *counts, const struct bitbloom_key *keys,
		  const u64 *times, size_t count, size_t *done);

/*
 * Put the first @limit records in the first slots, in order, and return how many.
 * Afterwards the table can only be emptied.
 */
size_t bb_counts_rank(struct bb_counts *counts, u64 limit);

static inline struct bb_record *bb_counts_ranked(const struct bb_counts *counts,
						 size_t rank)
{
	return bb_record_at(counts->records.start,
			    ((struct bb_slot *)counts->slots.start)[rank]);
}

/* Also gives the memory back. */
void bb_counts_empty(struct bb_counts *counts);

#endif /* BB_COUNTS_H */
