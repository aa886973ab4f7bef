/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a caller's "where" refers to. */
#ifndef BB_LOCATION_H
#define BB_LOCATION_H

#include <bitbloom.h>

/**
 * struct bb_location - a parsed location
 * @kind: of place
 * @text: the path of a file; for the others, what messages call it
 * @name: in the kernel
 */
struct bb_location {
	enum {
		BB_IN_MEMORY,
		BB_IN_FILE,
		BB_IN_KERNEL
	} kind;
	const char *text;
	struct bitbloom_name name;
};

/* NULL is accepted only if BITBLOOM_ANONYMOUS is among the @allowed flags. */
int bb_locate(const char *where, unsigned int flags, unsigned int allowed,
	      struct bb_location *location);

#endif /* BB_LOCATION_H */
