/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A stream of integers, from text or from raw 32-bit words. */
#ifndef INTEGERS_H
#define INTEGERS_H

#include "input.h"

/*
 * Add all of @input to the job. What cannot be read becomes the input's error.
 * @is_signed is for raw words.
 */
void read_integers(struct input *input, bool is_signed,
		   struct bitbloom_ints *ints);

#endif /* INTEGERS_H */
