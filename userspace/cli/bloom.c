// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The bloom verbs that take keys. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "bloom.h"
#include "text/entries.h"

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
	list_keys(listing, input->rows, found, count, wanted);
}

struct input *open_keys(const struct command *command)
{
	struct layout layout = parse_layout(command);

	return input_from_arguments(command->arguments + 1, &layout);
}

static struct entries entries_for(struct bitbloom *filter)
{
	struct bitbloom_shape shape;

	check(bitbloom_shape(filter, &shape));
	return (struct entries){ .kind = shape.key_kind };
}

void blame(struct input *input, size_t item, int err, const char *remedy)
{
	if (err == -EILSEQ)
		input_reject(input, item, bitbloom_last_error(), "");
	else if (input->layout.field && !input->items[item].size)
		input_fail(input, input->lines[item],
			   "field %zu is empty, and a key cannot be",
			   input->layout.field);
	else
		input_fail(input, input->lines[item], "%s%s",
			   bitbloom_last_error(), remedy);
}

static void refuse_prefixes(struct input *input)
{
	struct bitbloom_prefix prefixes[BITBLOOM_MAX_PREFIXES];

	for (size_t i = 0; i < input->count; i++) {
		const char *text = input->items[i].data;
		size_t size = input->items[i].size;

		if (size &&
		    (isxdigit((unsigned char)*text) || strchr(": \t", *text)) &&
		    (memchr(text, '.', size < 5 ? size : 5) ||
		     memchr(text, ':', size < 5 ? size : 5) || isblank(*text)) &&
		    bitbloom_parse_addresses(text, size, prefixes) > 0 &&
		    (prefixes[0].length < 128 || memchr(text, '/', size))) {
			input_reject(
				input, i,
				"as plain bytes, a prefix would never match an address in it",
				"; say which you mean, --keys ip or --keys bytes");
			return;
		}
	}
}

static const char *remedy_when_full(struct bitbloom *filter)
{
	struct bitbloom_shape shape;

	if (!bitbloom_shape(filter, &shape) && shape.kind == BITBLOOM_KIND_GROW)
		return " (it cannot grow further and keep its rate; make one with a higher --error-rate)";
	return " (make one with a larger --capacity, or with --grow)";
}

void add_keys(struct bitbloom *filter, struct input *input, struct tally *tally)
{
	struct entries entries = entries_for(filter);

	while (next_entries(input, &entries)) {
		size_t done;
		int err = bitbloom_bloom_add_keys(filter, entries.keys,
						  entries.count, entries.found,
						  &done);

		done = fold_results(&entries, done);
		select_keys(input, entries.found, done, false, tally->print,
			    &tally->fresh);
		tally->keys += done;
		if (err)
			blame(input, done, err,
			      err == -ENOSPC ? remedy_when_full(filter) : "");
		else if (tally->refuse_prefixes)
			refuse_prefixes(input);
	}
	free_entries(&entries);
}

static struct bitbloom *open_to_change(const struct command *command,
				       struct bitbloom_shape *shape)
{
	await_input(command);
	return open_typed(command->arguments[0], BITBLOOM_WRITE,
			  BITBLOOM_TYPE_BLOOM, shape);
}

int run_bloom_add(const struct command *command)
{
	struct bitbloom *filter = open_to_change(command, NULL);
	struct input *input = open_keys(command);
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
	struct input *input = open_keys(command);
	struct listing selected = { .json = given(command, JSON),
				    .terminator = key_terminator(command) };
	struct entries entries = entries_for(filter);

	while (next_entries(input, &entries)) {
		size_t done;
		int err = bitbloom_bloom_test_keys(filter, entries.keys,
						   entries.count, entries.found,
						   &done);

		done = fold_results(&entries, done);
		select_keys(input, entries.found, done, !given(command, INVERT),
			    !given(command, COUNT), &selected);
		if (err)
			blame(input, done, err, "");
	}
	free_entries(&entries);
	return finish_testing(command, filter, input, &selected);
}

#define ABSENT_NAMED 10

/* Count the keys that were not there to remove, and name the first few. */
static void report_absent(const struct input *input, const uint8_t *found,
			  size_t count, uint64_t *absent)
{
	for (size_t i = 0; i < count; i++)
		if (!found[i] && ++*absent <= ABSENT_NAMED)
			complain("'%.*s' is absent, and so was not removed",
				 (int)input->items[i].size,
				 (const char *)input->items[i].data);
}

static int change_keys(const struct command *command, bool remove)
{
	struct bitbloom_shape shape;
	struct bitbloom *filter = open_to_change(command, &shape);
	struct entries entries = { .kind = shape.key_kind };
	uint64_t total = 0, absent = 0;
	struct json_object *report;
	struct input *input;

	if (remove && shape.kind != BITBLOOM_KIND_COUNTING)
		die("%s cannot forget a key; only a filter made with --counting can",
		    command->arguments[0]);
	input = open_keys(command);
	input_catch_signals();
	while (next_entries(input, &entries)) {
		size_t done;
		int err = (remove ? bitbloom_bloom_remove_keys :
				    bitbloom_bloom_exclude_keys)(filter,
								 entries.keys,
								 entries.count,
								 entries.found,
								 &done);

		done = fold_results(&entries, done);
		total += done;
		if (remove)
			report_absent(input, entries.found, done, &absent);
		if (err)
			blame(input, done, err,
			      err == -ENOTSUP ?
				      " (make the filter again, with another --seed)" :
				      "");
	}
	free_entries(&entries);
	finish_changing(filter, input, total - absent, "key",
			remove ? "removed" : "excluded");
	if (absent > ABSENT_NAMED)
		complain("%" PRIu64 " keys in all were absent", absent);
	if (given(command, JSON)) {
		report = json_object_new_object();
		json_add_number(report, "keys", total - absent);
		if (remove)
			json_add_number(report, "absent", absent);
		print_json(report);
	}
	return absent ? EXIT_NONE_SELECTED : EXIT_DONE;
}

int run_bloom_remove(const struct command *command)
{
	return change_keys(command, true);
}

int run_bloom_exclude(const struct command *command)
{
	return change_keys(command, false);
}
