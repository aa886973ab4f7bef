/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What an image's header and bits say about it. */
#ifndef BB_INFO_H
#define BB_INFO_H

#include <bitbloom.h>

#include "core/image.h"

struct bitbloom_shape bb_shape_of(const struct bb_image *image);

/* In a bitmap, or in a filter's first table. */
u64 bb_bits_set(const struct bb_image *image);

/* Distinct keys in a filter that has @bits_set, and that figure's deviation. */
double bb_estimate_keys(const struct bitbloom_shape *shape, u64 bits_set);
double bb_estimate_deviation(const struct bitbloom_shape *shape, double keys);

/* The chance that a random digest is found in this table. */
double bb_table_rate(const struct bb_filter *filter, u32 table);

/* Only its bits and hashes, which is all that the estimates need. */
struct bitbloom_shape bb_shape_of_table(const struct bitbloom_table *table);

#endif /* BB_INFO_H */
