// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <bitbloom.h>
#include <sys/mman.h>

#include "../buffer.h"
#include "../error.h"
#include "pages.h"

int bb_pages_grow(struct bb_pages *pages, size_t size)
{
	void *start;

	if (size <= pages->size)
		return 0;
	start = pages->size ?
			mremap(pages->start, pages->size, size, MREMAP_MAYMOVE) :
			mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (start == MAP_FAILED)
		return bb_fail(ENOMEM,
			       "out of memory before the budget was reached");
	*pages = (struct bb_pages){ start, size };
	return 0;
}

int bb_pages_grow_huge(struct bb_pages *pages, size_t size)
{
	size_t before = pages->size;
	int err = bb_pages_grow(pages, size);

	if (!err && size > before && size >= BB_HUGE_PAGE_SIZE)
		madvise(pages->start, size, MADV_HUGEPAGE);
	return err;
}

void bb_pages_free(struct bb_pages *pages)
{
	if (pages->size)
		munmap(pages->start, pages->size);
	*pages = (struct bb_pages){};
}

int bb_check_budget(unsigned long long given, size_t *budget)
{
	if (given && given < BITBLOOM_MIN_MEMORY)
		return bb_fail(EINVAL,
			       "the memory budget must be at least 8 MiB, not %llu bytes",
			       given);
	*budget = min_t(u64, given ?: BITBLOOM_DEFAULT_MEMORY, SIZE_MAX / 2);
	return 0;
}
