/* SPDX-License-Identifier: GPL-2.0-only */
/* What the libFuzzer targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include <bitbloom.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define require(condition)                                                     \
	((condition) ? (void)0 :                                               \
		       (fprintf(stderr, "%s:%d: %s; the last error was: %s\n", \
				__FILE__, __LINE__, #condition,                \
				bitbloom_last_error()),                        \
			abort()))

#endif /* FUZZ_H */
