// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* xdp_filter INTERFACE LIST: drop packets from the addresses in LIST. */
#include <net/if.h>

#include "sample.h"

/* As in xdp_filter.bpf.c. */
struct exact_key {
	uint32_t length;
	uint8_t address[16];
};

static struct bitbloom_prefix *prefixes;
static size_t count;

static const char *take_line(char *line)
{
	int more;

	prefixes = reallocarray(prefixes, count + BITBLOOM_MAX_PREFIXES,
				sizeof(*prefixes));
	if (!prefixes)
		return "out of memory";
	more = bitbloom_parse_addresses(line, strlen(line), prefixes + count);
	if (more < 0)
		return bitbloom_last_error();
	count += more;
	return NULL;
}

int main(int argc, char **argv)
{
	struct bpf_object *object;
	struct bitbloom *filter;
	int interface;

	if (argc != 3)
		errx(2, "usage: xdp_filter INTERFACE LIST");
	interface = if_nametoindex(argv[1]);
	if (!interface)
		err(2, "%s", argv[1]);
	read_list(argv[2], take_line);

	filter = create_filter("xdp-filter", BITBLOOM_KEYS_IP, count);
	check(bitbloom_bloom_add_array(filter, prefixes, sizeof(*prefixes),
				       count, NULL, NULL));

	object = load_object(count);
	for (size_t i = 0; i < count; i++) {
		struct exact_key key = { .length = prefixes[i].length };

		memcpy(key.address, prefixes[i].address, sizeof(key.address));
		add_exact(object, &key, sizeof(key));
	}
	return finish(
		bpf_program__attach_xdp(bpf_object__next_program(object, NULL),
					interface));
}
