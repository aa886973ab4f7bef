/* SPDX-License-Identifier: GPL-2.0-only */
/* Only BPF programs call these; <bitbloom_bpf.h> describes them. */
#ifndef BB_BITBLOOM_BPF_H
#define BB_BITBLOOM_BPF_H

#include <linux/types.h>

int bpf_bitbloom_test(u32 id, void *key, u32 key__sz);
int bpf_bitbloom_test_address(u32 id, void *key, u32 key__sz);
int bpf_bitbloom_add(u32 id, void *key, u32 key__sz);
int bpf_bitbloom_add_address(u32 id, void *key, u32 key__sz);

#endif /* BB_BITBLOOM_BPF_H */
