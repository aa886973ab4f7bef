// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* split. */
#include "text/number.h"
#include "text/sources.h"
#include "verbs.h"

/* Some parts without the rest would pass for the whole input. */
static struct bitbloom_split *unfinished;

static void abandon(void)
{
	if (unfinished)
		bitbloom_split_abandon(unfinished);
	unfinished = NULL;
}

int run_split(const struct command *command)
{
	struct sources sources = list_sources(command->arguments,
					      parse_layout(command));
	struct bitbloom_split *split;
	struct input *input;
	uint64_t lines = 0;
	uint32_t parts;

	if (!given(command, PARTS) || !given(command, OUTPUT))
		die("say how many parts and where: --parts N --output DIR");
	parts = parse_number("--parts", command->value[OPT_PARTS], 1,
			     BITBLOOM_MAX_PARTS);
	input_catch_signals();
	check(bitbloom_split_create(command->value[OPT_OUTPUT], parts,
				    key_terminator(command), &split));
	unfinished = split;
	atexit(abandon);
	while (!input_caught_signal() && (input = open_next_source(&sources))) {
		for (; input_next(input); lines += input->count)
			check(bitbloom_split_add(split, input->items,
						 input->rows, input->count));
		close_source(&sources, input);
	}
	if (input_caught_signal()) {
		abandon();
		input_resume_signal();
	}
	unfinished = NULL;
	check(bitbloom_split_finish(split));
	if (given(command, JSON))
		print_count(true, "lines", lines);
	return EXIT_DONE;
}
