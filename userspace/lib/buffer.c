// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "buffer.h"
#include "error.h"

#define LINE_BYTES (BITBLOOM_LINE_BITS / 8)
#define LARGEST_ON_HEAP (16 << 20)
#define SAMPLED_CHUNKS 64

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

static bool is_filter(const struct bitbloom_header *header)
{
	return le32_to_cpu(header->type) == BITBLOOM_TYPE_BLOOM;
}

/*
 * Fresh pages cost more than most work on a small image does, and the heap can
 * use them again. A large one may be sparse, and a filter wants huge pages early.
 */
static bool is_mapped(const struct bitbloom_header *header, u64 size)
{
	return size >= (is_filter(header) ? BB_HUGE_PAGE_SIZE : LARGEST_ON_HEAP);
}

static bool image_is_mapped(const struct bb_image *image)
{
	return is_mapped(image->header, bb_memory_size(image->header));
}

/* On the heap, the first @filled bytes are left for the caller to write. */
static int new_of_size(struct bb_image *image,
		       const struct bitbloom_header *header, u64 size,
		       u64 filled, bool huge)
{
	void *memory;

	if (is_mapped(header, size)) {
		memory = bb_memory_new(size);
		if (!memory)
			return -ENOMEM;
		if (huge)
			madvise(memory, size, MADV_HUGEPAGE);
	} else {
		/* aligned_alloc() splits blocks so that they are seldom used again. */
		void *block = malloc(size + 2 * LINE_BYTES);

		if (!block)
			return bb_out_of_memory();
		memory = (void *)round_up((uintptr_t)block + sizeof(block),
					  (uintptr_t)LINE_BYTES);
		((void **)memory)[-1] = block;
		memset(memory + filled, 0, size - filled);
	}
	bb_image_init(image, memcpy(memory, header, bb_header_size(header)));
	return 0;
}

int bb_buffer_new(struct bb_image *image, const struct bitbloom_header *header)
{
	return new_of_size(image, header, bb_memory_size(header), 0,
			   is_filter(header));
}

int bb_buffer_new_sparse(struct bb_image *image,
			 const struct bitbloom_header *header)
{
	return new_of_size(image, header, bb_memory_size(header), 0, false);
}

int bb_buffer_extend(struct bb_image *to, const struct bb_image *from,
		     enum bb_need need)
{
	int err = new_of_size(to, from->header, bb_extended_size(from, need),
			      from->size, true);

	if (!err)
		bb_image_extend(to, memcpy(to->header, from->header, from->size),
				need);
	return err;
}

static bool looks_dense(const void *bytes, u64 size)
{
	u64 stride = size / SAMPLED_CHUNKS;
	int used = 0;

	for (int i = 0; i < SAMPLED_CHUNKS; i++)
		used += memchr_inv(bytes + i * stride, 0,
				   min_t(u64, stride, BB_CHUNK_SIZE));
	return used > SAMPLED_CHUNKS / 2;
}

int bb_buffer_copy(struct bb_image *to, const struct bb_image *from,
		   const struct bitbloom_header *header)
{
	u64 size = bb_image_size(header), memory = bb_memory_size(header);
	size_t start = bb_header_size(header);
	bool mapped = is_mapped(header, memory);
	const void *source = from->header;
	int err = new_of_size(to, header, memory, size,
			      mapped && (is_filter(header) ||
					 looks_dense(source, size)));

	if (err)
		return err;
	if (!mapped)
		memcpy(to->words, from->words, size - start);
	/* Pages that would stay zero are left alone. */
	for (u64 at = start, end; mapped && at < size; at = end) {
		end = min_t(u64, round_up(at + 1, (u64)BB_CHUNK_SIZE), size);
		if (memchr_inv(source + at, 0, end - at))
			memcpy((void *)to->header + at, source + at, end - at);
	}
	return 0;
}

void bb_buffer_retire(const struct bb_image *image)
{
	/* The header stays, since it says how much there is to free. */
	if (image_is_mapped(image))
		madvise((void *)image->header + getpagesize(),
			image->size - getpagesize(), MADV_DONTNEED);
}

void bb_buffer_free(struct bb_image *image)
{
	if (image_is_mapped(image))
		munmap(image->header, bb_memory_size(image->header));
	else
		free(((void **)image->header)[-1]);
}

void bb_buffer_use_huge_pages(const struct bb_image *image)
{
	if (image_is_mapped(image))
		madvise(image->header, image->size, MADV_HUGEPAGE);
}
