// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * After the header and the shapes of any further tables come the segments: each
 * table that has memory, with counters after it if it has them, and perhaps the
 * whitelist somewhere in between. An image only ever grows at its end.
 */
#include "image.h"

/* The two fields that say which segments there are, read once: they can grow. */
struct extent {
	u32 tables;
	u32 whitelist_after;
};

static struct extent extent_of(const struct bitbloom_header *header)
{
	return (struct extent){ le32_to_cpu(READ_ONCE(header->more_allocated)) + 1,
				le32_to_cpu(READ_ONCE(header->whitelist_after)) };
}

static u64 table_bytes(const struct bitbloom_header *header, u32 table)
{
	return round_up(le64_to_cpu(bb_shapes(header)[table].bits),
			BITBLOOM_LINE_BITS) /
	       8;
}

/* Where a table starts; for the one after the last, where the image ends. */
static u64 offset_of(const struct bitbloom_header *header, struct extent extent,
		     u32 table)
{
	u32 copies = le32_to_cpu(header->kind) == BITBLOOM_KIND_COUNTING ? 5 : 1;
	u64 offset = bb_header_size(header);

	for (u32 i = 0; i < table; i++)
		offset += copies * table_bytes(header, i);
	if (extent.whitelist_after && extent.whitelist_after <= table)
		offset += BB_WHITELIST_SIZE;
	return offset;
}

u64 bb_image_size(const struct bitbloom_header *header)
{
	struct extent extent = extent_of(header);

	return offset_of(header, extent, extent.tables);
}

u64 bb_memory_size(const struct bitbloom_header *header)
{
	u64 size = bb_image_size(header);

	if (le32_to_cpu(header->type) == BITBLOOM_TYPE_BITMAP)
		size += bb_summary_size(le64_to_cpu(header->table.bits));
	return size;
}

static void init_table(struct bb_filter *filter, u32 table, void *words)
{
	/* Windows share a salt, so that their OR estimates the keys in both. */
	bb_table_init(&filter->tables[table], &filter->shapes[table], words,
		      filter->kind == BITBLOOM_KIND_GROW ? table : 0);
}

static void init_filter(struct bb_image *image, struct extent extent)
{
	struct bitbloom_header *header = image->header;
	struct bb_filter *filter = &image->filter;
	void *memory = header;

	filter->kind = le32_to_cpu(header->kind);
	filter->keying = (struct bb_keying){
		.kind = le32_to_cpu(header->keys),
		.seed = le32_to_cpu(header->seed),
		.levels = (unsigned long *)header->levels,
	};
	filter->allocated = extent.tables;
	filter->planned = le32_to_cpu(header->more_tables) + 1;
	filter->window = le64_to_cpu(header->window_ns);
	filter->counters = (u8 *)image->words + table_bytes(header, 0);
	filter->shapes = bb_shapes(header);
	filter->whitelist = NULL;
	if (extent.whitelist_after)
		filter->whitelist = memory +
				    offset_of(header, extent,
					      extent.whitelist_after) -
				    BB_WHITELIST_SIZE;
	for (u32 table = 0; table < extent.tables; table++)
		init_table(filter, table,
			   memory + offset_of(header, extent, table));
}

void bb_image_init(struct bb_image *image, void *memory)
{
	struct bitbloom_header *header = memory;
	struct extent extent = extent_of(header);

	image->header = header;
	image->size = offset_of(header, extent, extent.tables);
	image->type = le32_to_cpu(header->type);
	image->words = memory + bb_header_size(header);
	image->bits = le64_to_cpu(header->table.bits);

	if (image->type == BITBLOOM_TYPE_BLOOM) {
		init_filter(image, extent);
		return;
	}
	image->bitmap.words = image->words;
	image->bitmap.bits = image->bits;
	image->bitmap.cursor = &header->cursor;
	bb_summary_init(&image->bitmap.summary, image->words, image->bits,
			memory + image->size);
}

u64 bb_extended_size(const struct bb_image *image, enum bb_need need)
{
	return image->size +
	       (need == BB_NEED_WHITELIST ?
			BB_WHITELIST_SIZE :
			table_bytes(image->header, image->filter.allocated));
}

void bb_image_extend(struct bb_image *image, void *memory, enum bb_need need)
{
	struct bb_filter *filter = &image->filter;
	u32 tables = filter->allocated;
	u64 size = bb_extended_size(image, need);

	if (need == BB_NEED_WHITELIST) {
		/* Zeros before the pointer; readers depend on its address. */
		smp_store_release(&filter->whitelist, memory + image->size);
		WRITE_ONCE(image->header->whitelist_after, cpu_to_le32(tables));
	} else {
		init_table(filter, tables, memory + image->size);
		/* Pairs with bb_grow_live(). */
		smp_store_release(&filter->allocated, tables + 1);
		WRITE_ONCE(image->header->more_allocated, cpu_to_le32(tables));
	}
	WRITE_ONCE(image->size, size);
}

const char *bb_image_check(const struct bb_image *image)
{
	u64 end = 8 * table_bytes(image->header, 0);

	if (bb_find_bit(image->words, image->bits, end, true) < end)
		return "a bit past the end is set";
	if (image->type == BITBLOOM_TYPE_BLOOM && image->filter.whitelist)
		return bb_whitelist_check(image->filter.whitelist);
	return NULL;
}

void bb_image_flush(struct bb_image *image, void *memory)
{
	size_t start = bb_header_size(image->header);

	bb_header_empty(image->header);
	bb_zero_bits(memory + start, 8 * (image->size - start));
	if (image->type == BITBLOOM_TYPE_BITMAP)
		bb_summary_stale(&image->bitmap.summary, 0, image->bits);
}
