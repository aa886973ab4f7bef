// SPDX-License-Identifier: GPL-2.0-only
/* The iptables and ip6tables match: -m bitbloom [!] --member NAME src|dst */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/bitbloom.h>
#include <linux/cred.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/module.h>
#include <linux/netfilter/x_tables.h>
#include <uapi/linux/netfilter/xt_bitbloom.h>

static bool is_match(const struct xt_bitbloom_info *info, const void *source,
		     const void *destination, size_t size)
{
	const void *address = info->flags & XT_BITBLOOM_DESTINATION ?
				      destination :
				      source;

	return (bitbloom_test_address(info->hold, address, size) > 0) !=
	       !!(info->flags & XT_BITBLOOM_INVERT);
}

static bool match_ipv4(const struct sk_buff *skb, struct xt_action_param *par)
{
	return is_match(par->matchinfo, &ip_hdr(skb)->saddr,
			&ip_hdr(skb)->daddr, sizeof(__be32));
}

static bool match_ipv6(const struct sk_buff *skb, struct xt_action_param *par)
{
	return is_match(par->matchinfo, &ipv6_hdr(skb)->saddr,
			&ipv6_hdr(skb)->daddr, sizeof(struct in6_addr));
}

static int check_rule(const struct xt_mtchk_param *par)
{
	struct xt_bitbloom_info *info = par->matchinfo;
	u32 keys;

	/* Or a container could query the host's objects, and pin them. */
	if (current_user_ns() != &init_user_ns ||
	    par->net->user_ns != &init_user_ns)
		return -EPERM;
	if (info->flags & ~(XT_BITBLOOM_DESTINATION | XT_BITBLOOM_INVERT) ||
	    !memchr(info->name, '\0', sizeof(info->name)))
		return -EINVAL;

	info->hold = bitbloom_get(info->name, 0);
	if (IS_ERR(info->hold)) {
		pr_info_ratelimited("root has no object named %*pE\n",
				    (int)strlen(info->name), info->name);
		return PTR_ERR(info->hold);
	}
	keys = bitbloom_shape(info->hold)->keys;
	if (keys == BITBLOOM_KEYS_IP ||
	    (keys == BITBLOOM_KEYS_IPV4 && par->family == NFPROTO_IPV4))
		return 0;
	pr_info_ratelimited("%s does not hold this family's addresses\n",
			    info->name);
	bitbloom_put(info->hold);
	return -EMEDIUMTYPE;
}

static void destroy_rule(const struct xt_mtdtor_param *par)
{
	const struct xt_bitbloom_info *info = par->matchinfo;

	bitbloom_put(info->hold);
}

/* usersize keeps the kernel's pointer out of rule dumps. */
#define MATCH(protocol, function)                                          \
	{                                                                  \
		.name = "bitbloom", .family = protocol, .match = function, \
		.checkentry = check_rule, .destroy = destroy_rule,         \
		.matchsize = sizeof(struct xt_bitbloom_info),              \
		.usersize = offsetof(struct xt_bitbloom_info, hold),       \
		.me = THIS_MODULE,                                         \
	}

static struct xt_match matches[] __read_mostly = {
	MATCH(NFPROTO_IPV4, match_ipv4),
	MATCH(NFPROTO_IPV6, match_ipv6),
};

static int __init xt_bitbloom_init(void)
{
	return xt_register_matches(matches, ARRAY_SIZE(matches));
}

static void __exit xt_bitbloom_exit(void)
{
	xt_unregister_matches(matches, ARRAY_SIZE(matches));
}

/* Built in under drivers/, module_init() would come before that of x_tables. */
late_initcall(xt_bitbloom_init);
module_exit(xt_bitbloom_exit);

MODULE_DESCRIPTION("Xtables: match addresses in a bitbloom filter or bitmap");
MODULE_LICENSE("GPL");
MODULE_ALIAS("ipt_bitbloom");
MODULE_ALIAS("ip6t_bitbloom");
