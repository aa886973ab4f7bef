/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * bitbloom's kfuncs, for BPF programs. @id comes from bitbloom_bpf_hold() in
 * the loader. Each is the function of the same name in the kernel's
 * <linux/bitbloom.h>: 1 if the key may be (or have been) present, 0 if not, or
 * a negative errno; -ENOENT once the loader has let go.
 */
#ifndef BITBLOOM_BPF_H
#define BITBLOOM_BPF_H

#include <linux/types.h>

#include <bpf/bpf_helpers.h>

/* For XDP, tc and LSM programs. */
extern int bpf_bitbloom_test(__u32 id, void *key, __u32 key__sz) __ksym;
extern int bpf_bitbloom_test_address(__u32 id, void *key, __u32 key__sz) __ksym;

/* For XDP and tc, on an object that is held with BITBLOOM_WRITE. */
extern int bpf_bitbloom_add(__u32 id, void *key, __u32 key__sz) __ksym;
extern int bpf_bitbloom_add_address(__u32 id, void *key, __u32 key__sz) __ksym;

#endif /* BITBLOOM_BPF_H */
