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
 * @words: its bits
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

/* Clear every bit: with bb_header_empty() before it, a flush. May sleep. */
void bb_image_zero(struct bb_image *image);

#endif /* BB_IMAGE_H */
