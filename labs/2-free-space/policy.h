/* SPDX-License-Identifier: GPL-2.0-only */
#include <bitbloom.h>

#define NO_ROOM UINT64_MAX

/*
 * Choose where an extent of @blocks starts. @runs are all the free runs, ascending,
 * each with a .start and a .count. Return NO_ROOM only if none is long enough.
 */
uint64_t place(const struct bitbloom_range *runs, size_t count, uint64_t blocks);
