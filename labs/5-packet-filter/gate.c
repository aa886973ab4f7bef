// SPDX-License-Identifier: GPL-2.0-only
/* Drop packets from sources in "blocked", and note all other sources in "seen". */
#include <linux/bitbloom.h>
#include <linux/ip.h>
#include <linux/module.h>
#include <linux/netfilter_ipv4.h>

/* Runs for every IPv4 packet that is for this machine, and must not sleep. */
static unsigned int check_packet(void *data, struct sk_buff *skb,
				 const struct nf_hook_state *state)
{
	const __be32 *source = &ip_hdr(skb)->saddr;

	/* TODO: drop it, or note its source. */
	pr_debug("a packet from %pI4\n", source);
	return NF_ACCEPT;
}

static const struct nf_hook_ops hook = {
	.hook = check_packet,
	.pf = NFPROTO_IPV4,
	.hooknum = NF_INET_LOCAL_IN,
	.priority = NF_IP_PRI_FILTER,
};

static int __init gate_init(void)
{
	/* TODO: hold both objects. If anything fails, hold nothing. */
	return nf_register_net_hook(&init_net, &hook);
}

static void __exit gate_exit(void)
{
	nf_unregister_net_hook(&init_net, &hook);
	/* TODO: let go of them, once no packet can be inside the hook. */
}

module_init(gate_init);
module_exit(gate_exit);

MODULE_DESCRIPTION("A packet filter on bitbloom's API");
MODULE_LICENSE("GPL");
