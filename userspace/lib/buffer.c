// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>
#include <sys/mman.h>

#include "buffer.h"
#include "error.h"

void *bb_memory_new(u64 size)
{
	void *memory = MAP_FAILED;

	if (size <= SIZE_MAX / 2)
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory != MAP_FAILED)
		return memory;
	bb_explain("out of memory: the object needs %" PRIu64 " MiB",
		   DIV_ROUND_UP(size, 1 << 20));
	return NULL;
}

static int new_of_size(struct bb_image *image,
		       const struct bitbloom_header *header, u64 size)
{
	void *memory = bb_memory_new(size);

	if (!memory)
		return -ENOMEM;
	if (le32_to_cpu(header->type) == BITBLOOM_TYPE_BLOOM &&
	    size >= BB_HUGE_PAGE_SIZE)
		madvise(memory, size, MADV_HUGEPAGE);
	bb_image_init(image, memcpy(memory, header, bb_header_size(header)));
	return 0;
}

int bb_buffer_new(struct bb_image *image, const struct bitbloom_header *header)
{
	return new_of_size(image, header, bb_memory_size(header));
}

int bb_buffer_extend(struct bb_image *to, const struct bb_image *from,
		     enum bb_need need)
{
	int err = new_of_size(to, from->header, bb_extended_size(from, need));

	if (!err)
		bb_image_extend(to, memcpy(to->header, from->header, from->size),
				need);
	return err;
}

void bb_copy_chunks(void *to, const void *from, u64 size)
{
	for (u64 at = 0; at < size; at += BB_CHUNK_SIZE)
		if (memchr_inv(from + at, 0, bb_chunk_size(size, at)))
			memcpy(to + at, from + at, bb_chunk_size(size, at));
}

int bb_buffer_copy(struct bb_image *to, const struct bb_image *from)
{
	int err = bb_buffer_new(to, from->header);

	if (!err)
		bb_copy_chunks(to->header, from->header, from->size);
	return err;
}

void bb_buffer_free(struct bb_image *image)
{
	munmap(image->header, bb_memory_size(image->header));
}

void bb_buffer_use_huge_pages(const struct bb_image *image)
{
	if (image->size >= BB_HUGE_PAGE_SIZE)
		madvise(image->header, image->size, MADV_HUGEPAGE);
}
