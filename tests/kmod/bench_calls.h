/* SPDX-License-Identifier: GPL-2.0-only */
/* How a benchmark asks bench_calls.ko to time a loop inside the kernel. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define BENCH_CALLS_DEVICE "/dev/bitbloom-bench"

/* Allocate @items blocks each by first fit, and replace them by the starts. */
#define BENCH_ALLOC _IO(0xBC, 1)
/* The same with bitmap_find_next_zero_area(), on a copy of the bitmap in @data. */
#define BENCH_SCAN _IO(0xBC, 2)
/* As BENCH_ALLOC, but the time includes freeing them again. */
#define BENCH_ALLOC_FREE _IO(0xBC, 3)
/* @items are blocks, and are replaced by the results. */
#define BENCH_TEST_BLOCKS _IO(0xBC, 4)
#define BENCH_MARK _IO(0xBC, 5)
/* @items are the sizes of keys that lie back to back in @data. */
#define BENCH_TEST_KEYS _IO(0xBC, 6)
#define BENCH_ADD_KEYS _IO(0xBC, 7)

struct bench_call {
	char name[32];
	__u64 data;
	__u64 size;
	__u64 items;
	__u64 count;
	__u64 out_ns;
};

#endif /* BENCH_CALLS_H */
