/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A range in units of one size, as a range in units of another. */
#ifndef UNITS_H
#define UNITS_H

#include <bitbloom.h>

/* The units that hold any of it. */
static inline struct bitbloom_range units_touched(struct bitbloom_range range,
						  uint64_t from, uint64_t to)
{
	uint64_t first = range.start * from / to;

	return (struct bitbloom_range){
		first, ((range.start + range.count) * from - 1) / to - first + 1
	};
}

/* The units that it covers whole; there may be none. */
static inline struct bitbloom_range units_covered(struct bitbloom_range range,
						  uint64_t from, uint64_t to)
{
	uint64_t first = (range.start * from + to - 1) / to;
	uint64_t end = (range.start + range.count) * from / to;

	return (struct bitbloom_range){ first, end > first ? end - first : 0 };
}

#endif /* UNITS_H */
