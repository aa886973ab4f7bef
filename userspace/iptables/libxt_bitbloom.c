// SPDX-License-Identifier: GPL-2.0-only
/* Teaches iptables and ip6tables: -m bitbloom [!] --member NAME src|dst */
#include <bitbloom.h>
#include <errno.h>
#include <getopt.h>
#include <linux/netfilter/xt_bitbloom.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <xtables.h>

#define refuse(...) xtables_error(PARAMETER_PROBLEM, "bitbloom: " __VA_ARGS__)

static const struct option options[] = {
	{ .name = "member", .has_arg = true, .val = 'm' },
	XT_GETOPT_TABLEEND,
};

static void help(void)
{
	puts("bitbloom match options:\n"
	     "[!] --member NAME src|dst  the address is in this --keys ip filter or --keys ipv4 bitmap");
}

/* The option takes two words, which the newer x6_parse cannot. */
static int parse(int option, char **argv, int invert, unsigned int *seen,
		 const void *entry, struct xt_entry_match **match)
{
	struct xt_bitbloom_info *info = (void *)(*match)->data;
	const char *side = argv[optind] ?: "";

	if (*seen)
		refuse("--member can be given only once for each -m bitbloom");
	if (strlen(optarg) >= sizeof(info->name) || strpbrk(optarg, "/.:"))
		refuse("--member takes the plain name of an object in the kernel; 'bitbloom load' puts a file there");
	if (strcmp(side, "src") && strcmp(side, "dst"))
		refuse("--member NAME must be followed by src or dst");

	strcpy(info->name, optarg);
	info->flags = (invert ? XT_BITBLOOM_INVERT : 0) |
		      (*side == 'd' ? XT_BITBLOOM_DESTINATION : 0);
	optind++;
	*seen = true;
	return true;
}

/* The kernel checks this too, but its reason would only reach the log. */
static void check(struct xt_fcheck_call *call, bool ipv6)
{
	const struct xt_bitbloom_info *info = call->data;
	struct bitbloom_shape shape;
	struct bitbloom *object;

	if (!call->xflags)
		refuse("give --member NAME src|dst");
	if (bitbloom_open(info->name, 0, &object) ||
	    bitbloom_shape(object, &shape))
		refuse("%s", bitbloom_last_error());
	bitbloom_close(object);
	if (shape.key_kind == BITBLOOM_KEYS_IPV4 && ipv6)
		refuse("%s holds only IPv4 addresses; for IPv6, use 'bloom create --keys ip'",
		       info->name);
	if (shape.key_kind != BITBLOOM_KEYS_IP &&
	    shape.key_kind != BITBLOOM_KEYS_IPV4)
		refuse("%s does not hold addresses; use 'bloom create --keys ip' or 'bitmap create --keys ipv4'",
		       info->name);
}

static void check_ipv4(struct xt_fcheck_call *call)
{
	check(call, false);
}

static void check_ipv6(struct xt_fcheck_call *call)
{
	check(call, true);
}

static void save(const void *entry, const struct xt_entry_match *match)
{
	const struct xt_bitbloom_info *info = (const void *)match->data;

	printf("%s --member %s %s", info->flags & XT_BITBLOOM_INVERT ? " !" : "",
	       info->name, info->flags & XT_BITBLOOM_DESTINATION ? "dst" : "src");
}

static void print(const void *entry, const struct xt_entry_match *match,
		  int numeric)
{
	printf(" bitbloom");
	save(entry, match);
}

#define MATCH(protocol, checker)                                          \
	{                                                                 \
		.name = "bitbloom", .version = XTABLES_VERSION,           \
		.family = protocol,                                       \
		.size = XT_ALIGN(sizeof(struct xt_bitbloom_info)),        \
		.userspacesize = offsetof(struct xt_bitbloom_info, hold), \
		.help = help, .parse = parse, .x6_fcheck = checker,       \
		.print = print, .save = save, .extra_opts = options,      \
	}

static struct xtables_match matches[] = {
	MATCH(NFPROTO_IPV4, check_ipv4),
	MATCH(NFPROTO_IPV6, check_ipv6),
};

static void __attribute__((constructor)) register_matches(void)
{
	xtables_register_matches(matches, 2);
}
