/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A key with its count, and the order in which such records are reported. */
#ifndef BB_RECORD_H
#define BB_RECORD_H

#include "core/host.h"

/* The same in memory and in temporary files, where records lie back to back. */
struct bb_record {
	u64 count;
	u32 size;
	u8 key[];
};

static inline size_t bb_record_bytes(size_t key_size)
{
	return round_up(offsetof(struct bb_record, key) + key_size, sizeof(u64));
}

/**
 * struct bb_slot - a reference to a record, with enough of it to save most visits
 * @tag: in a hash table, part of the key's hash; in a sort, a digit
 * @place: in words, from one before the first record; so 0 means none
 */
struct bb_slot {
	u32 tag, place;
};

#define BB_MOST_RECORD_BYTES ((u64)(UINT32_MAX - 1) * sizeof(u64))

static inline struct bb_record *bb_record_at(void *records, struct bb_slot slot)
{
	return records + (size_t)(slot.place - 1) * sizeof(u64);
}

static inline u32 bb_place_at(size_t offset)
{
	return offset / sizeof(u64) + 1;
}

/* Negative if @a is reported first: most frequent, then by key bytes. */
int bb_record_order(const struct bb_record *a, const struct bb_record *b);

/* Into that order. @slots is followed by room for as many again. */
void bb_sort_records(void *records, struct bb_slot *slots, size_t count);

#endif /* BB_RECORD_H */
