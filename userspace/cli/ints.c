// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The ints verbs. */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "text/integers.h"
#include "text/number.h"
#include "text/progress.h"
#include "text/sources.h"
#include "text/decimal.h"
#include "text/relay.h"
#include "verbs.h"

/* A row has to fit beside a budget that the numbers may fill. */
#define LONGEST_ROW (3 << 20)
#define PAGE_VALUES 32768
/* "-2147483648,\n" */
#define WIDEST 13

/**
 * struct printer - the result on its way out
 * @relay: from finding the values to printing them
 * @ints: the job
 * @values: that it gave, and no page has yet
 * @left: how many
 * @pages: each has some values; a short one is the last
 * @error: that cut the result short, or NULL
 */
struct printer {
	struct relay relay;
	struct bitbloom_ints *ints;
	const int64_t *values;
	int left;
	struct page {
		int64_t values[PAGE_VALUES];
		size_t count;
	} pages[RELAY_SLOTS];
	char *error;
};

static bool fill_page(void *data, unsigned int slot)
{
	struct printer *printer = data;
	struct page *page = &printer->pages[slot];

	for (page->count = 0; page->count < PAGE_VALUES;) {
		size_t count;

		if (!printer->left)
			printer->left = bitbloom_ints_read(printer->ints,
							   &printer->values);
		if (printer->left < 0)
			printer->error =
				check_memory(strdup(bitbloom_last_error()));
		if (printer->left <= 0)
			return false;
		count = MIN(PAGE_VALUES - page->count, (size_t)printer->left);
		memcpy(page->values + page->count, printer->values,
		       count * sizeof(int64_t));
		page->count += count;
		printer->values += count;
		printer->left -= count;
	}
	return true;
}

/* Returns how many bytes that was. */
static size_t print_page(const struct page *page, struct listing *listing)
{
	static char text[PAGE_VALUES * WIDEST + 16];
	bool json = listing->json;
	char *end = text;

	for (size_t i = 0, count = page->count; i < count; i++) {
		int64_t value = page->values[i];

		if (json)
			end = stpcpy(end, listing->count + i ? ",\n" : "[");
		*end = '-';
		end = format_digits(end + (value < 0), llabs(value));
		*end = '\n';
		end += !json;
	}
	fwrite_unlocked(text, 1, end - text, stdout);
	return end - text;
}

static void print_result(const struct command *command, struct bitbloom_ints *ints)
{
	static struct printer printer = { .relay = { .produce = fill_page,
						     .data = &printer } };
	struct listing listing = { .json = given(command, JSON) };
	bool quiet = isatty(STDOUT_FILENO) || given(command, COUNT);
	const struct page *page;
	uint64_t bytes = 0;

	printer.ints = ints;
	progress_clear();
	do {
		if (listing.count)
			relay_run_ahead(&printer.relay);
		if (!quiet)
			progress_show("written", bytes, 0);
		page = &printer.pages[relay_next(&printer.relay)];
		if (!given(command, COUNT))
			bytes += print_page(page, &listing);
		listing.count += page->count;
	} while (page->count == PAGE_VALUES && !ferror(stdout));
	relay_stop(&printer.relay);
	if (printer.error)
		die("%s", printer.error);
	if (given(command, COUNT))
		print_count(listing.json, "count", listing.count);
	else
		list_end(&listing);
}

static struct layout parse_numbers_layout(const struct command *command)
{
	const char *binary = command->value[OPT_BINARY];
	struct layout layout = parse_layout(command);

	refuse_together(command, OPTION(BINARY), COLUMNS,
			"raw numbers have no lines or fields");
	if (binary && strcmp(binary, "u32") && strcmp(binary, "i32"))
		die("--binary must be u32 or i32, not '%s'", binary);
	layout.numbers = true;
	layout.longest = LONGEST_ROW;
	layout.record_size = binary ? sizeof(uint32_t) : 0;
	return layout;
}

static int run_ints(const struct command *command, enum bitbloom_ints_job job,
		    unsigned int times)
{
	struct sources sources = list_sources(command->arguments,
					      parse_numbers_layout(command));
	bool is_signed = given(command, BINARY) &&
			 *command->value[OPT_BINARY] == 'i';
	struct bitbloom_ints *ints;
	struct input *input;

	check(bitbloom_ints_create(job, times, parse_memory(command), &ints));
	while ((input = open_next_source(&sources))) {
		read_integers(input, is_signed, ints);
		close_source(&sources, input);
		if (*sources.paths)
			check_job(bitbloom_ints_next_input(ints));
	}
	print_result(command, ints);
	bitbloom_ints_free(ints);
	return EXIT_DONE;
}

static unsigned int parse_times(const char *value)
{
	static const struct {
		const char *name;
		unsigned int times;
	} choices[] = {
		{ "1", BITBLOOM_ONCE },
		{ "2", BITBLOOM_TWICE },
		{ "1-2", BITBLOOM_ONCE | BITBLOOM_TWICE },
		{ "1+", BITBLOOM_ONCE | BITBLOOM_TWICE | BITBLOOM_MORE },
		{ "2+", BITBLOOM_TWICE | BITBLOOM_MORE },
		{ "3+", BITBLOOM_MORE },
	};

	if (!value)
		die("say how often with --times 1, 2, 1-2, 2+ or 3+");
	for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
		if (!strcmp(value, choices[i].name))
			return choices[i].times;
	die("--times must be 1, 2, 1-2, 2+ or 3+, not '%s': the tally stops at 3, and 'bitbloom top -n 0' gives exact counts",
	    value);
}

int run_ints_union(const struct command *command)
{
	return run_ints(command, BITBLOOM_INTS_UNION, 0);
}

int run_ints_intersect(const struct command *command)
{
	return run_ints(command, BITBLOOM_INTS_INTERSECT, 0);
}

int run_ints_subtract(const struct command *command)
{
	return run_ints(command, BITBLOOM_INTS_SUBTRACT, 0);
}

int run_ints_once(const struct command *command)
{
	return run_ints(command, BITBLOOM_INTS_SEEN, BITBLOOM_ONCE);
}

int run_ints_seen(const struct command *command)
{
	return run_ints(command, BITBLOOM_INTS_SEEN,
			parse_times(command->value[OPT_TIMES]));
}
