// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "whitelist.h"

/* Keys with one digest; only a forged list or chosen keys come near it. */
#define MOST_ALIKE 8

struct record {
	__le64 digest;
	__le32 size;
	__le32 in_force;
	u8 key[];
};

static u32 record_count(const struct bb_whitelist *list)
{
	u32 count = le32_to_cpu(READ_ONCE(list->records));

	return min_t(u32, count, BITBLOOM_MAX_EXCLUDED);
}

/* Always inside the heap, whatever the index says. */
static struct record *record_at(const struct bb_whitelist *list, u32 place)
{
	u32 offset = le32_to_cpu(READ_ONCE(list->index[place])) & ~7U;

	return (struct record *)&list->heap[min_t(
		u32, offset, sizeof(list->heap) - sizeof(struct record))];
}

/* The first place whose digest is not less than this one. */
static u32 place_of(const struct bb_whitelist *list, u64 digest)
{
	u32 low = 0, high = record_count(list);

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (le64_to_cpu(record_at(list, middle)->digest) < digest)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct record *find(const struct bb_whitelist *list, u64 digest,
			   const void *key, size_t size)
{
	const u8 *end = list->heap + sizeof(list->heap);
	u32 first = place_of(list, digest);
	u32 stop = min_t(u32, first + MOST_ALIKE, record_count(list));

	if (size > BITBLOOM_MAX_EXCLUDED_SIZE)
		return NULL;
	for (u32 place = first; place < stop; place++) {
		struct record *record = record_at(list, place);

		if (le64_to_cpu(record->digest) != digest)
			break;
		if (le32_to_cpu(record->size) == size &&
		    size <= (size_t)(end - record->key) &&
		    !memcmp(record->key, key, size))
			return record;
	}
	return NULL;
}

bool bb_whitelist_has(const struct bb_whitelist *list, u64 digest,
		      const void *key, size_t size)
{
	/* A flush may be clearing it, and then the key is absent anyway. */
	const struct record *record = data_race(find(list, digest, key, size));

	return record && READ_ONCE(record->in_force);
}

static void add_to(__le32 *field, int change)
{
	WRITE_ONCE(*field, cpu_to_le32(le32_to_cpu(*field) + change));
}

static struct record *append(struct bb_whitelist *list, u64 digest,
			     const void *key, size_t size)
{
	u32 offset = le32_to_cpu(list->bytes_used),
	    place = place_of(list, digest);
	size_t room = round_up(sizeof(struct record) + size, 8);
	struct record *record = (struct record *)(list->heap + offset);

	if (record_count(list) == BITBLOOM_MAX_EXCLUDED ||
	    room > sizeof(list->heap) - offset)
		return NULL;
	if (place + MOST_ALIKE <= record_count(list) &&
	    le64_to_cpu(record_at(list, place + MOST_ALIKE - 1)->digest) == digest)
		return NULL;
	*record = (struct record){ cpu_to_le64(digest), cpu_to_le32(size), 0 };
	memcpy(record->key, key, size);
	add_to(&list->bytes_used, room);

	for (u32 i = record_count(list); i > place; i--)
		WRITE_ONCE(list->index[i], list->index[i - 1]);
	/* The record first; readers depend on its address. */
	smp_store_release(&list->index[place], cpu_to_le32(offset));
	add_to(&list->records, 1);
	return record;
}

static bool enforce(struct bb_whitelist *list, struct record *record,
		    bool in_force)
{
	bool before = record->in_force;

	WRITE_ONCE(record->in_force, cpu_to_le32(in_force));
	add_to(&list->in_force, in_force - before);
	return before;
}

int bb_whitelist_add(struct bb_whitelist *list, u64 digest, const void *key,
		     size_t size)
{
	struct record *record = find(list, digest, key, size) ?:
					append(list, digest, key, size);

	if (!record)
		return -ENOSPC;
	enforce(list, record, true);
	return 0;
}

bool bb_whitelist_drop(struct bb_whitelist *list, u64 digest, const void *key,
		       size_t size)
{
	struct record *record = find(list, digest, key, size);

	return record && enforce(list, record, false);
}

const char *bb_whitelist_check(const struct bb_whitelist *list)
{
	u32 used = le32_to_cpu(list->bytes_used),
	    records = le32_to_cpu(list->records);

	if (records > BITBLOOM_MAX_EXCLUDED ||
	    le32_to_cpu(list->in_force) > records ||
	    used > sizeof(list->heap) || used % 8 || list->zero)
		return "the whitelist's counts are not valid";
	return NULL;
}
