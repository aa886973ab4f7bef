// SPDX-License-Identifier: GPL-2.0-only
/* Calls the kfuncs, and the kernel's own Bloom map, in loops. */
#include <bitbloom_bpf.h>
#include <linux/bpf.h>

#include "kfuncs.h"

struct {
	__uint(type, BPF_MAP_TYPE_BLOOM_FILTER);
	__type(value, __u64);
	__uint(max_entries, 1);
	__uint(map_extra, 7);
} peer SEC(".maps");

#define SUM(call)                                      \
	({                                             \
		int sum = 0;                           \
		for (__u64 i = 0; i < JOB_KEYS; i++) { \
			key = JOB_KEY(job.first + i);  \
			sum += call;                   \
		}                                      \
		sum;                                   \
	})

static __always_inline int run(struct job *packet, void *end)
{
	struct job job;
	__u64 key;

	if ((void *)(packet + 1) > end)
		return -1;
	job = *packet;
	switch (job.work) {
	case TEST_KEY:
		return SUM(bpf_bitbloom_test(job.id, &key, 8));
	case ADD_KEY:
		return SUM(bpf_bitbloom_add(job.id, &key, 8));
	case TEST_ADDRESS:
		return SUM(bpf_bitbloom_test_address(job.id, &key, 4));
	case ADD_ADDRESS:
		return SUM(bpf_bitbloom_add_address(job.id, &key, 4));
	case MAP_TEST:
		/* Each miss is -ENOENT, which is -2. */
		return JOB_KEYS + (SUM(bpf_map_peek_elem(&peer, &key)) >> 1);
	case MAP_ADD:
		return SUM(bpf_map_push_elem(&peer, &key, BPF_ANY));
	}
	return -1;
}

SEC("xdp")
int in_xdp(struct xdp_md *packet)
{
	return run((void *)(long)packet->data, (void *)(long)packet->data_end);
}

SEC("tc")
int in_tc(struct __sk_buff *packet)
{
	return run((void *)(long)packet->data, (void *)(long)packet->data_end);
}

char licence[] SEC("license") = "GPL";
