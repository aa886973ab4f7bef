// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "image.h"

/* The bits of the double 1.0. Positive doubles order as their bits do. */
#define RATE_ONE 0x3ff0000000000000ULL

static const char *check_bitmap(const struct bitbloom_header *header)
{
	const struct bitbloom_table *table = &header->table;
	u32 block_size = le32_to_cpu(header->block_size);

	if (header->seed || header->error_rate || table->capacity ||
	    table->count || table->probes || table->lanes)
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

static const char *check_filter(const struct bitbloom_header *header)
{
	if (header->cursor || header->block_size || header->flags)
		return "a filter must leave the bitmap's fields zero";
	if (le64_to_cpu(header->error_rate) >= RATE_ONE)
		return "the error rate must be at least 0 and less than 1";
	if (le32_to_cpu(header->keys) > BITBLOOM_KEYS_PATH)
		return "a filter's keys must be bytes, ip or path";
	return bb_table_check(&header->table);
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
	WRITE_ONCE(header->table.count, 0);
	memset(header->levels, 0, sizeof(header->levels));
}

static u64 padded_bits(const struct bitbloom_header *header)
{
	return round_up(le64_to_cpu(header->table.bits), BITBLOOM_LINE_BITS);
}

u64 bb_image_size(const struct bitbloom_header *header)
{
	return sizeof(*header) + padded_bits(header) / 8;
}

u64 bb_memory_size(const struct bitbloom_header *header)
{
	u64 size = bb_image_size(header);

	if (le32_to_cpu(header->type) == BITBLOOM_TYPE_BITMAP)
		size += bb_summary_size(le64_to_cpu(header->table.bits));
	return size;
}

void bb_image_init(struct bb_image *image, void *memory)
{
	struct bitbloom_header *header = memory;

	image->header = header;
	image->size = bb_image_size(header);
	image->type = le32_to_cpu(header->type);
	image->words = (unsigned long *)(header + 1);
	image->bits = le64_to_cpu(header->table.bits);

	if (image->type == BITBLOOM_TYPE_BITMAP) {
		image->bitmap.words = image->words;
		image->bitmap.bits = image->bits;
		image->bitmap.cursor = &header->cursor;
		bb_summary_init(&image->bitmap.summary, image->words,
				image->bits, memory + image->size);
	} else {
		image->filter.shape = &header->table;
		image->filter.keying = (struct bb_keying){
			.kind = le32_to_cpu(header->keys),
			.seed = le32_to_cpu(header->seed),
			.levels = (unsigned long *)header->levels,
		};
		bb_table_init(&image->filter.table, &header->table,
			      image->words, 0);
	}
}

const char *bb_image_check(const struct bb_image *image)
{
	u64 end = padded_bits(image->header);

	if (bb_find_bit(image->words, image->bits, end, true) < end)
		return "a bit past the end is set";
	return NULL;
}

void bb_image_zero(struct bb_image *image)
{
	bb_zero_bits(image->words, image->bits);
	if (image->type == BITBLOOM_TYPE_BITMAP)
		bb_summary_stale(&image->bitmap.summary, 0, image->bits);
}
