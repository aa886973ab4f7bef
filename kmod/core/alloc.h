/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The extent allocator. Its calls are writes, which the caller serialises.
 * They may sleep, and change nothing when they fail.
 */
#ifndef BB_ALLOC_H
#define BB_ALLOC_H

#include "bitmap.h"

/* Why no bitmap could grant this request, or NULL. */
const char *bb_request_check(const struct bitbloom_request *request);

/**
 * bb_alloc() - find a free extent and mark it used
 * @map: the bitmap
 * @request: has passed bb_request_check()
 * @start: gets the extent's first block
 *
 * Return: 0, -ENOSPC, -ERANGE for a goal past the end, or -EINTR.
 */
int bb_alloc(struct bb_bitmap *map, const struct bitbloom_request *request,
	     u64 *start);

/**
 * bb_free() - mark extents free: all of them, or none
 * @map: the bitmap
 * @ranges: ascending by start
 * @count: of ranges
 * @fault: gets the block that caused -EALREADY or -ERANGE
 *
 * Return: 0, -EALREADY if a block is free or is listed twice, -ERANGE, -EINVAL
 * for a range that is empty or out of order, or -EINTR.
 */
int bb_free(struct bb_bitmap *map, const struct bitbloom_range *ranges,
	    size_t count, u64 *fault);

#endif /* BB_ALLOC_H */
