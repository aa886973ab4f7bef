/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From what a caller asks for to a filter's header and all its tables. */
#ifndef BB_PLAN_H
#define BB_PLAN_H

#include <bitbloom.h>

#include "core/image.h"

int bb_plan_filter(const struct bitbloom_bloom_spec *spec, struct bb_plan *plan);

#endif /* BB_PLAN_H */
