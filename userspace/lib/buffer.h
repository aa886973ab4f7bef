/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Images in this process's memory. In a large one, zeros cost nothing. */
#ifndef BB_BUFFER_H
#define BB_BUFFER_H

#include "core/image.h"

/* The unit in which zeros are skipped, here and in files. */
#define BB_CHUNK_SIZE 4096
#define BB_HUGE_PAGE_SIZE (2 << 20)

/* Zeroed, to munmap(); or NULL, with the reason recorded. */
void *bb_memory_new(u64 size);

/* A copy with the table or the whitelist that it needs. */
int bb_buffer_extend(struct bb_image *to, const struct bb_image *from,
		     enum bb_need need);

/* An image of this checked @header, with no bit set. */
int bb_buffer_new(struct bb_image *image, const struct bitbloom_header *header);

/* The same, for one of which only a few pages will be written. */
int bb_buffer_new_sparse(struct bb_image *image,
			 const struct bitbloom_header *header);

/* As much of @from as @header calls for, which is its own or a shorter image's. */
int bb_buffer_copy(struct bb_image *to, const struct bb_image *from,
		   const struct bitbloom_header *header);

/* Give up its pages, but let late readers find zeros there. */
void bb_buffer_retire(const struct bb_image *image);
void bb_buffer_free(struct bb_image *image);

/*
 * Ask for huge pages. They speed up a dense image, and a scan of any; but then
 * each scattered write to a sparse one costs 2 MiB.
 */
void bb_buffer_use_huge_pages(const struct bb_image *image);

static inline size_t bb_chunk_size(u64 image_size, u64 offset)
{
	return min_t(u64, image_size - offset, BB_CHUNK_SIZE);
}

#endif /* BB_BUFFER_H */
