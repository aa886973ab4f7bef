// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The one validator of headers, for files and for the kernel alike. */
#include "image.h"

/* The bits of the double 1.0. Positive doubles order as their bits do. */
#define RATE_ONE 0x3ff0000000000000ULL

static const char *check_bitmap(const struct bitbloom_header *header)
{
	const struct bitbloom_table *table = &header->table;
	u32 block_size = le32_to_cpu(header->block_size);

	if (header->seed || header->error_rate || table->capacity ||
	    table->count || table->probes || table->lanes || table->epoch ||
	    table->full_at || header->kind || header->window_ns ||
	    header->more_tables || header->more_allocated ||
	    header->whitelist_after)
		return "a bitmap must leave the filter's fields zero";
	if (le64_to_cpu(header->cursor) >= le64_to_cpu(table->bits))
		return "the cursor must be less than bits";
	if (block_size &&
	    (!is_power_of_2(block_size) || block_size > BITBLOOM_MAX_BLOCK_SIZE))
		return "the block size must be a power of two, up to 1 GiB";
	if (block_size && le64_to_cpu(table->bits) >> (62 - ilog2(block_size)))
		return "the blocks must come to less than 2^62 bytes";
	if (le32_to_cpu(header->flags) & ~BITBLOOM_IMAGE_WRITES_ONLY)
		return "the header has an unknown flag";
	if (header->keys &&
	    (le32_to_cpu(header->keys) != BITBLOOM_KEYS_IPV4 || block_size ||
	     le64_to_cpu(table->bits) != BIT_ULL(32)))
		return "a bitmap's keys can only be IPv4, with 2^32 bits and no block size";
	return NULL;
}

static const char *check_table(u32 kind, const struct bitbloom_table *table)
{
	u64 bits = le64_to_cpu(table->bits),
	    capacity = le64_to_cpu(table->capacity);
	u64 most = kind == BITBLOOM_KIND_COUNTING ? bits : capacity ?: U64_MAX;

	if (!bits || bits > BITBLOOM_MAX_BITS ||
	    memchr_inv(table->reserved, 0, sizeof(table->reserved)))
		return "each table must have 1 to 2^40 bits, and zero reserved fields";
	if (kind != BITBLOOM_KIND_PLAIN &&
	    (!capacity || bits % BITBLOOM_LINE_BITS))
		return "only a plain filter may have no capacity, or part of a line";
	if ((table->epoch && kind != BITBLOOM_KIND_WINDOW) ||
	    !table->full_at != (kind != BITBLOOM_KIND_COUNTING))
		return "epoch is for window filters, and full_at for counting ones";
	if (le64_to_cpu(table->count) > most)
		return "count must not exceed capacity";
	return bb_table_check(table);
}

static const char *check_kind(const struct bitbloom_header *header)
{
	u32 kind = le32_to_cpu(header->kind),
	    more = le32_to_cpu(header->more_tables);
	u32 allocated = le32_to_cpu(header->more_allocated);
	bool window = kind == BITBLOOM_KIND_WINDOW;
	u64 bits = 0;

	if (kind > BITBLOOM_KIND_WINDOW)
		return "the kind must be plain, grow, counting or window";
	if (window ? le64_to_cpu(header->window_ns) < BITBLOOM_MIN_WINDOW_NS :
		     !!header->window_ns)
		return "a window filter, and no other, has a window of at least 100 ms";
	if (kind == BITBLOOM_KIND_GROW ?
		    more >= BITBLOOM_MAX_TABLES || allocated > more :
		    more != (window ? BITBLOOM_WINDOW_TABLES - 1 : 0) ||
			    allocated != more)
		return "the number of tables does not suit the kind";
	if (le32_to_cpu(header->whitelist_after) >
	    (header->keys ? 0 : allocated + 1))
		return "a whitelist is for byte keys, and must come after a table";

	for (u32 i = 0; i <= more; i++) {
		const struct bitbloom_table *table = &bb_shapes(header)[i];
		const char *why = check_table(kind, table);

		if (!why && window &&
		    (table->bits != header->table.bits ||
		     table->probes != header->table.probes ||
		     table->lanes != header->table.lanes))
			why = "a window's tables must have one shape";
		if (!why && i > allocated && table->count)
			why = "a table with no bits can have no keys";
		/* The kernel maps the whole image again for each table. */
		if (!why && le64_to_cpu(table->bits) < bits / 16)
			why = "each table must be at least 1/16 of those before it";
		if (why)
			return why;
		bits += le64_to_cpu(table->bits);
	}
	return NULL;
}

static const char *check_filter(const struct bitbloom_header *header)
{
	if (header->cursor || header->block_size || header->flags)
		return "a filter must leave the bitmap's fields zero";
	if (le64_to_cpu(header->error_rate) >= RATE_ONE)
		return "the error rate must be at least 0 and less than 1";
	if (le32_to_cpu(header->keys) > BITBLOOM_KEYS_PATH)
		return "a filter's keys must be bytes, ip or path";
	return check_kind(header);
}

static bool levels_valid(const struct bitbloom_header *header)
{
	u32 keys = le32_to_cpu(header->keys);

	if (keys != BITBLOOM_KEYS_IP && keys != BITBLOOM_KEYS_PATH)
		return !memchr_inv(header->levels, 0, sizeof(header->levels));
	return le64_to_cpu(header->levels[0][2] | header->levels[1][2]) <= 1;
}

const char *bb_header_check(const struct bitbloom_header *header)
{
	u64 bits = le64_to_cpu(header->table.bits);

	if (header->sequence ||
	    memchr_inv(header->reserved, 0, sizeof(header->reserved)) ||
	    memchr_inv(header->table.reserved, 0, sizeof(header->table.reserved)))
		return "the header's sequence and reserved fields must be zero";
	if (!levels_valid(header))
		return "only ip and path keys have levels, and only up to 128";
	if (!bits || bits > BITBLOOM_MAX_BITS)
		return "bits must be from 1 to 2^40";

	switch (le32_to_cpu(header->type)) {
	case BITBLOOM_TYPE_BITMAP:
		return check_bitmap(header);
	case BITBLOOM_TYPE_BLOOM:
		return check_filter(header);
	default:
		return "the type must be bitmap or Bloom filter";
	}
}

void bb_header_empty(struct bitbloom_header *header)
{
	WRITE_ONCE(header->cursor, 0);
	/* A lookup that races with this may find its key or not. */
	data_race(memset(header->levels, 0, sizeof(header->levels)));
	for (u32 i = 0; i <= le32_to_cpu(header->more_tables); i++) {
		WRITE_ONCE(bb_shapes(header)[i].count, 0);
		WRITE_ONCE(bb_shapes(header)[i].epoch, 0);
	}
}
