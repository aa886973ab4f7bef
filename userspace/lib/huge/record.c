// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Comparing records misses the cache twice. So a sort reads a record as a string
 * of 32-bit digits, fetches one digit of each into the slots, sorts the slots
 * alone, and goes on to the next digit only among those that tie.
 */
#include <stdlib.h>

#include "record.h"

/* qsort() takes over for so few records, or past so long a common prefix. */
#define FEW 12
#define DEEPEST_DIGIT 128
#define COUNT_DIGITS 2
#define PREFETCH_SLOTS 16

int bb_record_order(const struct bb_record *a, const struct bb_record *b)
{
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return memcmp(a->key, b->key, min_t(u32, a->size, b->size)) ?:
		       (int)a->size - (int)b->size;
}

static int by_record(const void *a, const void *b, void *records)
{
	return bb_record_order(bb_record_at(records, *(const struct bb_slot *)a),
			       bb_record_at(records, *(const struct bb_slot *)b));
}

/* The count, inverted; then the key, with zeros past its end. */
static u32 digit_of(const struct bb_record *record, u32 depth)
{
	u32 digit = 0;

	if (depth < COUNT_DIGITS)
		return ~record->count >> (depth ? 0 : 32);
	for (u32 i = 0, at = (depth - COUNT_DIGITS) * 4; i < 4; i++, at++)
		digit = digit << 8 | (at < record->size ? record->key[at] : 0);
	return digit;
}

/* Returns the bits in which the digits differ. */
static u32 fetch_digits(void *records, struct bb_slot *slots, size_t count,
			u32 depth)
{
	u32 differing = 0;

	for (size_t i = 0; i < count; i++) {
		if (i + PREFETCH_SLOTS < count)
			prefetch(bb_record_at(records, slots[i + PREFETCH_SLOTS]));
		slots[i].tag = digit_of(bb_record_at(records, slots[i]), depth);
		differing |= slots[i].tag ^ slots[0].tag;
	}
	return differing;
}

static void sort_by_byte(struct bb_slot *slots, struct bb_slot *spare,
			 size_t count, unsigned int shift)
{
	u32 starts[257] = {};

	for (size_t i = 0; i < count; i++)
		starts[(slots[i].tag >> shift & 255) + 1]++;
	for (size_t byte = 1; byte < 256; byte++)
		starts[byte] += starts[byte - 1];
	for (size_t i = 0; i < count; i++)
		spare[starts[slots[i].tag >> shift & 255]++] = slots[i];
	memcpy(slots, spare, count * sizeof(*slots));
}

static void sort_from(void *records, struct bb_slot *slots,
		      struct bb_slot *spare, size_t count, u32 depth)
{
	u32 differing;

	if (count <= FEW || depth == DEEPEST_DIGIT) {
		qsort_r(slots, count, sizeof(*slots), by_record, records);
		return;
	}
	differing = fetch_digits(records, slots, count, depth);
	for (unsigned int shift = 0; shift < 32; shift += 8)
		if (differing >> shift & 255)
			sort_by_byte(slots, spare, count, shift);
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1;
		     end < count && slots[end].tag == slots[first].tag;)
			end++;
		if (end - first > 1)
			sort_from(records, slots + first, spare, end - first,
				  depth + 1);
	}
}

void bb_sort_records(void *records, struct bb_slot *slots, size_t count)
{
	sort_from(records, slots, slots + count, count, 0);
}
