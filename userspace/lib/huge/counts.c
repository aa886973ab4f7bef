// SPDX-License-Identifier: GPL-2.0-only OR MIT
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "counts.h"

#define FIRST_BYTES (64 << 10)
/* Keys whose slots, and then whose records, are fetched from memory together. */
#define GROUP 128

static inline size_t slot_count(const struct bb_counts *counts)
{
	return counts->slots.size / sizeof(struct bb_slot);
}

static inline size_t home_of(const struct bb_counts *counts, u32 hash)
{
	return (u64)hash * slot_count(counts) >> 32;
}

/* From @index on, the first slot that is empty or has this hash. */
static inline size_t probe(const struct bb_counts *counts, size_t index, u32 hash)
{
	const struct bb_slot *slots = counts->slots.start;

	for (;; index++) {
		index &= slot_count(counts) - 1;
		if (slots[index].tag == hash || !slots[index].place)
			return index;
	}
}

static void place_slot(struct bb_counts *counts, struct bb_slot slot)
{
	struct bb_slot *slots = counts->slots.start;
	size_t index = home_of(counts, slot.tag);

	while (slots[index].place)
		index = (index + 1) & (slot_count(counts) - 1);
	slots[index] = slot;
}

/* Slots lie in order of hash, so this reads and writes in sequence. */
static int double_slots(struct bb_counts *counts)
{
	struct bb_pages old = counts->slots, larger = {};
	int err = bb_pages_grow_huge(&larger, 2 * old.size ?: FIRST_BYTES);

	if (err)
		return err;
	counts->slots = larger;
	for (struct bb_slot *slot = old.start;
	     (void *)slot < old.start + old.size; slot++)
		if (slot->place)
			place_slot(counts, *slot);
	bb_pages_free(&old);
	return 0;
}

/* Returns 1 if there is now room for a record of this size, or 0 if it is full. */
static int make_room(struct bb_counts *counts, size_t size)
{
	bool crowded = 2 * counts->keys >= slot_count(counts);
	/* While the slots double, the old ones are there too. */
	size_t slots = counts->slots.size * (crowded ? 3 : 1);
	u64 used = (u64)counts->used + size;
	int err = 0;

	if (used + slots > counts->budget || used > BB_MOST_RECORD_BYTES)
		return 0;
	if (crowded)
		err = double_slots(counts);
	if (!err && used > counts->records.size)
		err = bb_pages_grow_huge(
			&counts->records,
			min_t(u64, BIT_ULL(ilog2(used + FIRST_BYTES - 1) + 1),
			      counts->budget));
	return err ?: 1;
}

static int insert(struct bb_counts *counts, const struct bitbloom_key *key,
		  u32 hash, u64 times)
{
	struct bb_slot slot = { hash, bb_place_at(counts->used) };
	int status = make_room(counts, bb_record_bytes(key->size));
	struct bb_record *record;

	if (status <= 0)
		return status;
	record = bb_record_at(counts->records.start, slot);
	record->count = times;
	record->size = key->size;
	memcpy(record->key, key->data, key->size);
	place_slot(counts, slot);
	counts->used += bb_record_bytes(key->size);
	counts->keys++;
	return 1;
}

/* Returns 1 if it was counted, or 0 if there is no room. */
static inline int add(struct bb_counts *counts, const struct bitbloom_key *key,
		      u32 hash, u64 times)
{
	const struct bb_slot *slots = counts->slots.start;

	for (size_t index = home_of(counts, hash);; index++) {
		struct bb_record *record;

		index = probe(counts, index, hash);
		if (!slots[index].place)
			return insert(counts, key, hash, times);
		record = bb_record_at(counts->records.start, slots[index]);
		if (record->size == key->size &&
		    !memcmp(record->key, key->data, key->size)) {
			record->count += times;
			return 1;
		}
	}
}

static void hash_and_fetch(const struct bb_counts *counts,
			   const struct bitbloom_key *keys, size_t count,
			   u32 *hashes)
{
	const struct bb_slot *slots = counts->slots.start;

	for (size_t i = 0; i < count; i++) {
		hashes[i] = XXH3_64bits_withSeed(keys[i].data, keys[i].size,
						 counts->seed);
		prefetch(&slots[home_of(counts, hashes[i])]);
	}
	for (size_t i = 0; i < count; i++) {
		struct bb_slot slot =
			slots[probe(counts, home_of(counts, hashes[i]), hashes[i])];

		prefetch(counts->records.start + (size_t)slot.place * sizeof(u64));
	}
}

int bb_counts_add(struct bb_counts *counts, const struct bitbloom_key *keys,
		  const u64 *times, size_t count, size_t *done)
{
	int status = counts->slots.size ? 1 : double_slots(counts) ?: 1;
	u32 hashes[GROUP];
	size_t i;

	for (i = 0; status == 1 && i < count; i += status == 1) {
		if (i % GROUP == 0)
			hash_and_fetch(counts, keys + i,
				       min_t(size_t, count - i, GROUP), hashes);
		status = add(counts, &keys[i], hashes[i % GROUP],
			     times ? times[i] : 1);
	}
	*done = i;
	return min_t(int, status, 0);
}

/*
 * Candidates collect until there are twice as many as are wanted. The worse half
 * is dropped, and the last of the rest is the bar for those to come.
 */
size_t bb_counts_rank(struct bb_counts *counts, u64 limit)
{
	struct bb_slot *best = counts->slots.start;
	void *records = counts->records.start;
	struct bb_record *bar = NULL;
	size_t count = 0;

	for_each_record(record, counts) {
		if (bar && bb_record_order(record, bar) > 0)
			continue;
		best[count++].place = bb_place_at((void *)record - records);
		if (count / 2 >= limit) {
			bb_sort_records(records, best, count);
			count = limit;
			bar = bb_counts_ranked(counts, count - 1);
		}
	}
	if (count)
		bb_sort_records(records, best, count);
	return min_t(u64, count, limit);
}

void bb_counts_empty(struct bb_counts *counts)
{
	bb_pages_free(&counts->records);
	bb_pages_free(&counts->slots);
	counts->used = 0;
	counts->keys = 0;
}
