/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's harness, with time enough for a kernel under KASAN and emulation. */
#ifndef HARNESS_H
#define HARNESS_H

#include <unistd.h>

/* Each test ends with _exit(), which would throw its counters away. */
#ifdef COVERAGE
void __gcov_dump(void);
#define _exit(status) (__gcov_dump(), _exit(status))
#endif

#include <kselftest_harness.h>

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 600

#endif /* HARNESS_H */
