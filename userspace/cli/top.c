// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* top. */
#include <unistd.h>

#include "text/number.h"
#include "text/progress.h"
#include "text/sources.h"
#include "verbs.h"

#define DEFAULT_LIMIT 10

static int print_entry(const struct bitbloom_key *key, uint64_t count,
		       void *listing)
{
	list_counted_key(listing, key, count);
	return ferror_unlocked(stdout);
}

static void show_progress(uint64_t done, uint64_t total, void *listing)
{
	if (!((struct listing *)listing)->count || !isatty(STDOUT_FILENO))
		progress_show("read back", done, total);
}

int run_top(const struct command *command)
{
	struct listing listing = { .json = given(command, JSON),
				   .terminator = key_terminator(command) };
	struct bitbloom_ranking ranking = { DEFAULT_LIMIT, print_entry,
					    show_progress, &listing };
	struct sources sources = list_sources(command->arguments,
					      parse_layout(command));
	struct bitbloom_top *top;
	struct input *input;

	if (given(command, LIMIT))
		ranking.limit = parse_number("-n", command->value[OPT_LIMIT], 0,
					     UINT64_MAX);
	check(bitbloom_top_create(parse_memory(command), &top));
	sources.layout.longest = bitbloom_top_longest_key(top);
	while ((input = open_next_source(&sources))) {
		while (input_next(input))
			check_job(bitbloom_top_add(top, input->items,
						   input->count, NULL));
		close_source(&sources, input);
	}
	check_job(bitbloom_top_rank(top, &ranking));
	list_end(&listing);
	bitbloom_top_free(top);
	return EXIT_DONE;
}
