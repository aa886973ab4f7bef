// SPDX-License-Identifier: GPL-2.0-only
/* Drop packets from sources in "blocked", and note all other sources in "seen". */
#include <linux/bitbloom.h>
#include <linux/ip.h>
#include <linux/module.h>
#include <linux/netfilter_ipv4.h>

static struct bitbloom *blocked, *seen;

/* Runs for every IPv4 packet that is for this machine, and must not sleep. */
static unsigned int check_packet(void *data, struct sk_buff *skb,
				 const struct nf_hook_state *state)
{
	const __be32 *source = &ip_hdr(skb)->saddr;

	if (bitbloom_test_address(blocked, source, sizeof(*source)) > 0)
		return NF_DROP;
	/* If the filter is full, the source goes unnoted, but still gets in. */
	bitbloom_add_address(seen, source, sizeof(*source));
	return NF_ACCEPT;
}

static const struct nf_hook_ops hook = {
	.hook = check_packet,
	.pf = NFPROTO_IPV4,
	.hooknum = NF_INET_LOCAL_IN,
	.priority = NF_IP_PRI_FILTER,
};

static struct bitbloom *hold_addresses(const char *name, unsigned int flags)
{
	struct bitbloom *hold = bitbloom_get(name, flags);

	if (IS_ERR(hold) || bitbloom_shape(hold)->keys == BITBLOOM_KEYS_IP ||
	    bitbloom_shape(hold)->keys == BITBLOOM_KEYS_IPV4)
		return hold;
	bitbloom_put(hold);
	return ERR_PTR(-EMEDIUMTYPE);
}

static int __init gate_init(void)
{
	int err;

	blocked = hold_addresses("blocked", 0);
	if (IS_ERR(blocked))
		return PTR_ERR(blocked);
	seen = hold_addresses("seen", BITBLOOM_HOLD_WRITE);
	err = PTR_ERR_OR_ZERO(seen);
	if (err)
		goto put_blocked;
	err = nf_register_net_hook(&init_net, &hook);
	if (!err)
		return 0;

	bitbloom_put(seen);
put_blocked:
	bitbloom_put(blocked);
	return err;
}

static void __exit gate_exit(void)
{
	nf_unregister_net_hook(&init_net, &hook);
	/* Packets may still be inside the hook. */
	synchronize_net();
	bitbloom_put(seen);
	bitbloom_put(blocked);
}

module_init(gate_init);
module_exit(gate_exit);

MODULE_DESCRIPTION("A packet filter on bitbloom's API");
MODULE_LICENSE("GPL");
