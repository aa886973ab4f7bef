/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From a capacity and a rate to a table. The kernel has no floating point. */
#ifndef BB_SIZING_H
#define BB_SIZING_H

#include "core/host.h"

/* For lookups of up to @digests each. -EFBIG if no table keeps the rate. */
int bb_size_table(u64 capacity, double lookup_rate, u32 digests,
		  struct bitbloom_table *table);

static inline __le64 bb_rate_to_field(double rate)
{
	u64 bits;

	memcpy(&bits, &rate, sizeof(bits));
	return cpu_to_le64(bits);
}

static inline double bb_rate_from_field(__le64 field)
{
	u64 bits = le64_to_cpu(field);
	double rate;

	memcpy(&rate, &bits, sizeof(rate));
	return rate;
}

#endif /* BB_SIZING_H */
