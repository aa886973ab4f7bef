// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* bloom add and bloom test. */
#include <errno.h>

#include "bloom.h"

/* Count the keys whose result is @wanted, and perhaps print them. */
static void select_keys(const struct input *input, const uint8_t *found,
			size_t count, bool wanted, bool print,
			struct listing *listing)
{
	size_t matches = 0;

	if (!print) {
		for (size_t i = 0; i < count; i++)
			matches += found[i] == wanted;
		listing->count += matches;
		return;
	}
	for (size_t i = 0; i < count; i++)
		if (found[i] == wanted)
			list_key(listing, &input->items[i]);
}

void add_keys(struct bitbloom *filter, struct input *input, struct tally *tally)
{
	uint8_t found[INPUT_BATCH];

	while (input_next(input)) {
		size_t done;
		int err = bitbloom_bloom_add_keys(filter, input->items,
						  input->count, found, &done);

		select_keys(input, found, done, false, tally->print,
			    &tally->fresh);
		tally->keys += done;
		if (err)
			input_fail(input, input->lines[done], "%s%s",
				   bitbloom_last_error(),
				   err == -ENOSPC ?
					   " (make one with a larger --capacity)" :
					   "");
	}
}

int run_bloom_add(const struct command *command)
{
	struct bitbloom *filter = open_typed(command->arguments[0],
					     BITBLOOM_WRITE,
					     BITBLOOM_TYPE_BLOOM, NULL);
	struct input *input = input_from_arguments(command->arguments + 1,
						   key_terminator(command));
	struct tally tally = {
		.fresh = { .json = given(command, JSON),
			   .terminator = key_terminator(command) },
		.print = given(command, NEW),
	};

	input_catch_signals();
	add_keys(filter, input, &tally);
	if (tally.print)
		list_end(&tally.fresh);
	finish_changing(filter, input, tally.keys, "key", "added");

	if (given(command, JSON) && !tally.print) {
		struct json_object *report = json_object_new_object();

		json_add_number(report, "keys", tally.keys);
		json_add_number(report, "new_keys", tally.fresh.count);
		print_json(report);
	}
	return EXIT_DONE;
}

int run_bloom_test(const struct command *command)
{
	struct bitbloom *filter = open_typed(command->arguments[0], 0,
					     BITBLOOM_TYPE_BLOOM, NULL);
	struct input *input = input_from_arguments(command->arguments + 1,
						   key_terminator(command));
	struct listing selected = { .json = given(command, JSON),
				    .terminator = key_terminator(command) };
	uint8_t found[INPUT_BATCH];

	while (input_next(input)) {
		size_t done;

		if (bitbloom_bloom_test_keys(filter, input->items, input->count,
					     found, &done))
			input_fail(input, input->lines[done], "%s",
				   bitbloom_last_error());
		select_keys(input, found, done, !given(command, INVERT),
			    !given(command, COUNT), &selected);
	}
	return finish_testing(command, filter, input, &selected);
}
