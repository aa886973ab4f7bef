// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Drop a packet if the filter has its source, and the exact map agrees. */
#include <bitbloom_bpf.h>
#include <bpf/bpf_endian.h>
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/ipv6.h>

struct exact_key {
	__u32 length;
	__u8 address[16];
};

struct {
	__uint(type, BPF_MAP_TYPE_LPM_TRIE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, struct exact_key);
	__type(value, char);
} exact SEC(".maps");

const volatile __u32 filter_id SEC(".rodata.id");

SEC("xdp")
int drop_listed(struct xdp_md *packet)
{
	struct exact_key key = { 128, { [10] = 0xff, 0xff } };
	struct ethhdr *ethernet = (void *)(long)packet->data;
	void *end = (void *)(long)packet->data_end;
	struct ipv6hdr *ipv6 = (void *)(ethernet + 1);
	struct iphdr *ipv4 = (void *)(ethernet + 1);

	if ((void *)(ipv4 + 1) > end)
		return XDP_PASS;
	if (ethernet->h_proto == bpf_htons(ETH_P_IP))
		__builtin_memcpy(key.address + 12, &ipv4->saddr, 4);
	else if (ethernet->h_proto == bpf_htons(ETH_P_IPV6) &&
		 (void *)(ipv6 + 1) <= end)
		__builtin_memcpy(key.address, &ipv6->saddr, 16);
	else
		return XDP_PASS;

	if (bpf_bitbloom_test_address(filter_id, key.address, 16) > 0 &&
	    bpf_map_lookup_elem(&exact, &key))
		return XDP_DROP;
	return XDP_PASS;
}

char licence[] SEC("license") = "Dual MIT/GPL";
