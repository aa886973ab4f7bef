/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Memory straight from the kernel. Unlike malloc()'s, it is resident only where
 * it has been touched and is gone once freed, so a budget can be kept.
 */
#ifndef BB_PAGES_H
#define BB_PAGES_H

#include <stddef.h>

struct bb_pages {
	void *start;
	size_t size;
};

/* Keeps the content, and adds zeros. They may move. Returns 0 or -ENOMEM. */
int bb_pages_grow(struct bb_pages *pages, size_t size);

/* The same, for memory that is read at random. */
int bb_pages_grow_huge(struct bb_pages *pages, size_t size);
void bb_pages_free(struct bb_pages *pages);

/* Put the default in place of 0, and refuse a budget that is out of range. */
int bb_check_budget(unsigned long long given, size_t *budget);

#endif /* BB_PAGES_H */
