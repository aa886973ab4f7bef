// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>
#include <sys/mman.h>

#include "buffer.h"
#include "error.h"

#define HUGE_PAGE_SIZE (2 << 20)

int bb_buffer_new(struct bb_image *image, const struct bitbloom_header *header)
{
	u64 size = bb_memory_size(header);
	void *memory = MAP_FAILED;

	if (size <= SIZE_MAX / 2)
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return bb_fail(ENOMEM,
			       "out of memory: the object needs %" PRIu64 " MiB",
			       DIV_ROUND_UP(size, 1 << 20));

	memcpy(memory, header, sizeof(*header));
	bb_image_init(image, memory);
	if (image->type == BITBLOOM_TYPE_BLOOM)
		bb_buffer_use_huge_pages(image);
	return 0;
}

int bb_buffer_copy(struct bb_image *to, const struct bb_image *from)
{
	int err = bb_buffer_new(to, from->header);

	for (u64 at = 0; !err && at < from->size; at += BB_CHUNK_SIZE) {
		const void *chunk = (void *)from->header + at;
		size_t size = bb_chunk_size(from->size, at);

		if (memchr_inv(chunk, 0, size))
			memcpy((void *)to->header + at, chunk, size);
	}
	return err;
}

void bb_buffer_free(struct bb_image *image)
{
	munmap(image->header, bb_memory_size(image->header));
}

void bb_buffer_use_huge_pages(const struct bb_image *image)
{
	if (image->size >= HUGE_PAGE_SIZE)
		madvise(image->header, image->size, MADV_HUGEPAGE);
}
