// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Amounts, for people. */
#include <inttypes.h>
#include <stdio.h>

#include "disk.h"

struct label format_bytes(uint64_t bytes)
{
	static const char *const units[] = { "B",   "KiB", "MiB", "GiB",
					     "TiB", "PiB", "EiB" };
	double amount = bytes;
	struct label label;
	size_t unit = 0;

	for (; amount >= 1024; unit++)
		amount /= 1024;
	snprintf(label.text, sizeof(label.text), "%.4g %s", amount, units[unit]);
	return label;
}

struct label format_blocks(const struct bitbloom_shape *shape, uint64_t blocks)
{
	struct label label;

	if (shape->block_size)
		return format_bytes(blocks * shape->block_size);
	snprintf(label.text, sizeof(label.text), "%" PRIu64 " block%s", blocks,
		 PLURAL(blocks));
	return label;
}
