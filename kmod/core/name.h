/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What an object in the kernel may be called. */
#ifndef BB_NAME_H
#define BB_NAME_H

#include "host.h"

#define BB_NAME_CHARACTERS \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

/* @text ends with a NUL. */
static inline bool bb_name_valid(const char *text)
{
	size_t length = strspn(text, BB_NAME_CHARACTERS);

	return length && length < BITBLOOM_NAME_SIZE && !text[length];
}

#endif /* BB_NAME_H */
