/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A small object, drawn bit for bit. */
#ifndef PICTURE_H
#define PICTURE_H

#include <bitbloom.h>
#include <stdbool.h>

#define MOST_DRAWN_BITS 4096

/* With a mark under each of the @probes. Returns false, silently, if it is too large. */
bool draw_bits(struct bitbloom *object, const struct bitbloom_probe *probes,
	       size_t count);

#endif /* PICTURE_H */
