// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Amounts, for people. */
#include <inttypes.h>
#include <stdio.h>

#include "disk.h"

const char *format_bytes(char text[16], uint64_t bytes)
{
	static const char *const units[] = { "B",   "KiB", "MiB", "GiB",
					     "TiB", "PiB", "EiB" };
	double amount = bytes;
	size_t unit = 0;

	for (; amount >= 1024; unit++)
		amount /= 1024;
	snprintf(text, 16, "%.4g %s", amount, units[unit]);
	return text;
}

const char *format_blocks(char text[32], const struct bitbloom_shape *shape,
			  uint64_t blocks)
{
	if (shape->block_size)
		return format_bytes(text, blocks * shape->block_size);
	snprintf(text, 32, "%" PRIu64 " block%s", blocks, PLURAL(blocks));
	return text;
}
