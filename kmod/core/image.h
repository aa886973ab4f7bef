/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An image is an object's whole state in one piece of memory with no pointers:
 * see struct bitbloom_header. The host allocates it; this file checks it and
 * finds the parts.
 */
#ifndef BB_IMAGE_H
#define BB_IMAGE_H

#include "bitmap.h"
#include "filter.h"

/**
 * struct bb_image - the parts of an image
 * @header: its start
 * @size: in bytes
 * @type: enum bitbloom_type
 * @words: the bits of its first table
 * @bits: how many
 * @bitmap: for BITBLOOM_TYPE_BITMAP
 * @filter: for BITBLOOM_TYPE_BLOOM
 */
struct bb_image {
	struct bitbloom_header *header;
	u64 size;
	u32 type;
	unsigned long *words;
	u64 bits;
	union {
		struct bb_bitmap bitmap;
		struct bb_filter filter;
	};
};

/* A header with room for the shapes of every table. */
struct bb_plan {
	struct bitbloom_header header;
	struct bitbloom_table more[BITBLOOM_MAX_TABLES - 1];
};

static inline struct bitbloom_table *bb_shapes(const struct bitbloom_header *header)
{
	return (void *)header + offsetof(struct bitbloom_header, table);
}

/* With those shapes. At most a struct bb_plan, even before it is checked. */
static inline size_t bb_header_size(const struct bitbloom_header *header)
{
	u32 more = min_t(u32, le32_to_cpu(header->more_tables),
			 BITBLOOM_MAX_TABLES - 1);

	return sizeof(*header) + more * sizeof(header->table);
}

/* Why this header is not valid, or NULL. Check before anything below. */
const char *bb_header_check(const struct bitbloom_header *header);

/* Make @header that of an empty object of the same shape. */
void bb_header_empty(struct bitbloom_header *header);

u64 bb_image_size(const struct bitbloom_header *header);

/* The image and, after it, the derived data that writers need. Never saved. */
u64 bb_memory_size(const struct bitbloom_header *header);

/*
 * @memory starts with the header and is aligned to a line. To be written, it is
 * bb_memory_size() long and zero after the image; to be read, the image will do.
 */
void bb_image_init(struct bb_image *image, void *memory);

/* Why the bits that were loaded after the header are not valid, or NULL. */
const char *bb_image_check(const struct bb_image *image);

/*
 * Give a filter the table or the whitelist that it needs. @memory shows the same
 * image, and zeros after it up to the extended size; the old address stays good.
 */
u64 bb_extended_size(const struct bb_image *image, enum bb_need need);
void bb_image_extend(struct bb_image *image, void *memory, enum bb_need need);

/* Empty the object, which is all at @memory. This is a write, and may sleep. */
void bb_image_flush(struct bb_image *image, void *memory);

#endif /* BB_IMAGE_H */
