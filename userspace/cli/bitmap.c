// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The bitmap verbs that take no list of blocks. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "text/number.h"
#include "verbs.h"

int run_bitmap_create(const struct command *command)
{
	struct bitbloom *bitmap;
	uint64_t bits;

	refuse_together(command, OPTION(KEYS), OPTION(BITS) | OPTION(BLOCK_SIZE),
			"a set of addresses has 2^32 bits and no blocks");
	if (given(command, KEYS)) {
		if (strcmp(command->value[OPT_KEYS], "ipv4"))
			die("a bitmap's --keys can only be ipv4, not '%s'; for others, use 'bloom create'",
			    command->value[OPT_KEYS]);
		check(bitbloom_ipv4_create(command->arguments[0],
					   create_flags(command), &bitmap));
		return check(bitbloom_close(bitmap));
	}
	if (!given(command, BITS))
		die("give the bitmap's size with --bits N, or use --keys ipv4");
	bits = parse_number("--bits", command->value[OPT_BITS], 1,
			    BITBLOOM_MAX_BITS);
	check(bitbloom_disk_create(command->arguments[0], bits,
				   parse_block_size(command, 1),
				   create_flags(command), &bitmap));
	return check(bitbloom_close(bitmap));
}

int run_bitmap_count(const struct command *command)
{
	struct bitbloom *bitmap = open_bitmap(command, 0);
	uint64_t bits_set;

	check(bitbloom_bitmap_count(bitmap, &bits_set));
	print_count(given(command, JSON), "bits_set", bits_set);
	return check(bitbloom_close(bitmap));
}

static struct bitbloom_request parse_request(const struct command *command)
{
	struct bitbloom_request request = {
		.count = parse_number("COUNT", command->arguments[1], 1,
				      BITBLOOM_MAX_BITS),
		.policy = parse_policy(command->value[OPT_POLICY] ?: "first"),
		.align = parse_power_of_two("--align",
					    command->value[OPT_ALIGN] ?: "1"),
	};

	if (given(command, GOAL)) {
		request.flags = BITBLOOM_ALLOC_GOAL;
		request.goal = parse_number("--goal", command->value[OPT_GOAL],
					    0, BITBLOOM_MAX_BITS - 1);
	}
	return request;
}

int run_bitmap_alloc(const struct command *command)
{
	struct bitbloom_request request = parse_request(command);
	struct bitbloom_shape shape;
	struct bitbloom *bitmap = open_typed(command->arguments[0],
					     BITBLOOM_WRITE,
					     BITBLOOM_TYPE_BITMAP, &shape);
	struct bitbloom_range extent;
	uint64_t start;
	int err;

	/* From here on, finish: an extent that is not printed is lost. */
	input_catch_signals();
	err = bitbloom_bitmap_alloc(bitmap, &request, &start);
	if (err == -ENOSPC)
		die("%s; free some, or ask for no more than the largest that 'disk frag' shows",
		    bitbloom_last_error());
	check(err);
	check(bitbloom_commit(bitmap));
	extent = (struct bitbloom_range){ start, request.count };

	if (given(command, JSON))
		print_json(json_range(&extent));
	else
		list_range(&(struct listing){ .addresses = shape.key_kind },
			   &extent);
	if (fflush(stdout) || ferror(stdout))
		check(bitbloom_bitmap_free(bitmap, &extent, 1));
	return check(bitbloom_close(bitmap));
}
