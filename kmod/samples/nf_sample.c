// SPDX-License-Identifier: GPL-2.0-only
/*
 * Drop IPv4 packets from listed sources.
 *
 *	bitbloom bitmap create blocked --keys ipv4
 *	bitbloom bitmap set blocked 192.0.2.0/24
 *	insmod nf_sample.ko list=blocked
 */
#include <linux/bitbloom.h>
#include <linux/ip.h>
#include <linux/module.h>
#include <linux/netfilter_ipv4.h>

static char *list = "blocked";
module_param(list, charp, 0444);

static struct bitbloom *sources;

static unsigned int check_packet(void *data, struct sk_buff *skb,
				 const struct nf_hook_state *state)
{
	return bitbloom_test_address(sources, &ip_hdr(skb)->saddr, 4) > 0 ?
		       NF_DROP :
		       NF_ACCEPT;
}

static const struct nf_hook_ops hook = {
	.hook = check_packet,
	.pf = NFPROTO_IPV4,
	.hooknum = NF_INET_LOCAL_IN,
	.priority = NF_IP_PRI_FILTER,
};

static int __init nf_sample_init(void)
{
	int err = -EMEDIUMTYPE;

	sources = bitbloom_get(list, 0);
	if (IS_ERR(sources))
		return PTR_ERR(sources);
	/* A Bloom filter would work too, but now and then drop a stranger. */
	if (bitbloom_shape(sources)->keys == BITBLOOM_KEYS_IPV4)
		err = nf_register_net_hook(&init_net, &hook);
	if (err)
		bitbloom_put(sources);
	return err;
}

static void __exit nf_sample_exit(void)
{
	nf_unregister_net_hook(&init_net, &hook);
	/* Packets may still be inside the hook. */
	synchronize_net();
	bitbloom_put(sources);
}

module_init(nf_sample_init);
module_exit(nf_sample_exit);

MODULE_DESCRIPTION("bitbloom sample: a netfilter hook");
MODULE_LICENSE("GPL");
