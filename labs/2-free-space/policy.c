// SPDX-License-Identifier: GPL-2.0-only
#include "policy.h"

/* TODO: this is first fit. Do better. */
uint64_t place(const struct bitbloom_range *runs, size_t count, uint64_t blocks)
{
	for (size_t i = 0; i < count; i++)
		if (runs[i].count >= blocks)
			return runs[i].start;
	return NO_ROOM;
}
