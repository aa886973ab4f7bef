/* SPDX-License-Identifier: GPL-2.0-only */
/* How a benchmark asks bench_calls.ko to time a loop inside the kernel. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define BENCH_CALLS_DEVICE "/dev/bitbloom-bench"

/* Allocate @items blocks each by first fit, and replace them by the starts. */
#define BENCH_ALLOC _IO(0xBC, 1)
/* The same with bitmap_find_next_zero_area(), on a copy of @bitmap. */
#define BENCH_SCAN _IO(0xBC, 2)

struct bench_call {
	char name[32];
	__u64 bitmap;
	__u64 bits;
	__u64 items;
	__u64 count;
	__u64 out_ns;
};

#endif /* BENCH_CALLS_H */
