/* SPDX-License-Identifier: GPL-2.0-only */
/* An assertion for programs that do not use the harness. */
#ifndef REQUIRE_H
#define REQUIRE_H

#include <bitbloom.h>
#include <stdio.h>
#include <stdlib.h>

#define require(condition)                                                        \
	((condition) ?                                                            \
		 (void)0 :                                                        \
		 (fprintf(stderr,                                                 \
			  "%s:%d: wrong answer: %s; the last error was: %s\n",    \
			  __FILE__, __LINE__, #condition, bitbloom_last_error()), \
		  abort()))

#endif /* REQUIRE_H */
