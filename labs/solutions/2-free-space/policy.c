// SPDX-License-Identifier: GPL-2.0-only
#include "policy.h"

/* Best fit. Small extents go to the run's far end, away from large ones. */
uint64_t place(const struct bitbloom_range *runs, size_t count, uint64_t blocks)
{
	const struct bitbloom_range *best = NULL;

	for (size_t i = 0; i < count; i++)
		if (runs[i].count >= blocks &&
		    (!best || runs[i].count < best->count))
			best = &runs[i];
	if (!best)
		return NO_ROOM;
	return blocks < 32 ? best->start + best->count - blocks : best->start;
}
