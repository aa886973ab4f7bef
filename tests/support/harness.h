/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's harness, with time enough for a kernel under KASAN and emulation. */
#ifndef HARNESS_H
#define HARNESS_H

#include <kselftest_harness.h>

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 600

#endif /* HARNESS_H */
