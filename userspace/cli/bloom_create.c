// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* bloom create. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bloom.h"
#include "text/entries.h"
#include "text/number.h"

#define TEXTBOOK (OPTION(BITS) | OPTION(HASHES))
#define SIZED (OPTION(CAPACITY) | OPTION(ERROR_RATE))
#define KINDS (OPTION(GROW) | OPTION(COUNTING) | OPTION(WINDOW))

static enum bitbloom_keys parse_keys(const char *name)
{
	for (int kind = 0; kind <= BITBLOOM_KEYS_PATH; kind++)
		if (!strcmp(name, key_kinds[kind]))
			return kind;
	die("a filter's --keys must be bytes, ip or path, not '%s'", name);
}

static void parse_kind(const struct command *command,
		       struct bitbloom_bloom_spec *spec)
{
	refuse_together(command, OPTION(GROW), OPTION(COUNTING) | OPTION(WINDOW),
			"a filter is of one kind");
	refuse_together(command, OPTION(COUNTING), OPTION(WINDOW),
			"a filter is of one kind");
	if (given(command, GROW))
		spec->kind = BITBLOOM_KIND_GROW;
	if (given(command, COUNTING))
		spec->kind = BITBLOOM_KIND_COUNTING;
	if (given(command, WINDOW)) {
		spec->kind = BITBLOOM_KIND_WINDOW;
		spec->window_ns = parse_nanoseconds("--window",
						    command->value[OPT_WINDOW]);
	}
}

static struct bitbloom_bloom_spec parse_spec(const struct command *command)
{
	struct bitbloom_bloom_spec spec = { .has_seed = given(command, SEED) };
	const char *const *value = command->value;

	refuse_together(command, OPTION(LIKE),
			TEXTBOOK | SIZED | KINDS | OPTION(SEED) | OPTION(KEYS),
			"--like takes all of that from the other filter");
	refuse_together(command, TEXTBOOK, SIZED | KINDS,
			"a textbook filter has no capacity and promises no rate");
	if (given(command, BITS) != given(command, HASHES))
		die("a textbook filter needs both --bits M and --hashes K");
	parse_kind(command, &spec);
	spec.keys = parse_keys(value[OPT_KEYS] ?: "bytes");
	if (given(command, CAPACITY))
		spec.capacity = parse_number("--capacity", value[OPT_CAPACITY],
					     1, BITBLOOM_MAX_BITS);
	if (given(command, ERROR_RATE))
		spec.error_rate = parse_rate("--error-rate",
					     value[OPT_ERROR_RATE]);
	if (given(command, SEED))
		spec.seed = parse_number("--seed", value[OPT_SEED], 0,
					 UINT32_MAX);
	if (given(command, BITS)) {
		spec.bits = parse_number("--bits", value[OPT_BITS], 1,
					 BITBLOOM_MAX_BITS);
		spec.hashes = parse_number("--hashes", value[OPT_HASHES], 1,
					   BITBLOOM_MAX_PROBES);
	}
	return spec;
}

static struct bitbloom *create_filter(const struct command *command,
				      const char *where,
				      const struct bitbloom_bloom_spec *spec)
{
	struct bitbloom *filter, *model;

	if (!given(command, LIKE)) {
		check(bitbloom_bloom_create(where, spec, create_flags(command),
					    &filter));
		return filter;
	}
	model = open_typed(command->value[OPT_LIKE], 0, BITBLOOM_TYPE_BLOOM,
			   NULL);
	check(bitbloom_create_like(where, model, create_flags(command), &filter));
	bitbloom_close(model);
	return filter;
}

static void end_source(struct input *input)
{
	if (input->error[0])
		die("%s; nothing was created", input->error);
	input_close(input);
}

/* Keys from a pipe wait here while they are counted. It has no name to leave. */
static FILE *open_spool(void)
{
	const char *folder = getenv("TMPDIR");
	char path[PATH_MAX];
	FILE *spool;

	snprintf(path, sizeof(path), "%s/bitbloom-XXXXXX",
		 folder && *folder ? folder : P_tmpdir);
	spool = fdopen(mkstemp(path), "w+");
	if (!spool || unlink(path))
		die("cannot keep the keys in %s while counting them; set TMPDIR, or give --capacity",
		    path);
	return spool;
}

/* Count a source's keys. If it cannot be read again, return a copy of them. */
static FILE *count_keys(const char *path, const struct layout *layout,
			struct bitbloom_bloom_spec *spec)
{
	struct input *input = input_from_path(path, layout);
	bool standard = !strcmp(path, "-") || !strcmp(path, "/dev/stdin");
	FILE *spool = input->regular && !standard ? NULL : open_spool();
	uint64_t line = 0;

	while (input_next(input)) {
		for (size_t i = 0; i < input->count; i++) {
			size_t keys = entries_in(spec->keys, &input->items[i]);

			spec->capacity += keys;
			/* The copy has no fields, so this would pass there for a blank line. */
			if (layout->field && (!keys || !input->items[i].size)) {
				input_reject(input, i,
					     keys ? "a key cannot be empty" :
						    "expected an address",
					     "");
				break;
			}
			if (!spool)
				continue;
			/* Empty records keep the line numbers for messages. */
			while (++line < input->lines[i])
				putc_unlocked('\0', spool);
			fwrite_unlocked(input->items[i].data, 1,
					input->items[i].size, spool);
			putc_unlocked('\0', spool);
		}
		if (spool && fflush(spool))
			die("cannot keep the keys while counting them: %m; set TMPDIR, or give --capacity");
	}
	if (spool && (ferror(spool) || fseek(spool, 0, SEEK_SET)))
		die("cannot keep the keys while counting them; set TMPDIR, or give --capacity");
	end_source(input);
	return spool;
}

static struct input *open_source(const char *path, const struct layout *layout,
				 FILE *spool)
{
	struct input *input;

	if (!spool)
		return input_from_path(path, layout);
	input = input_from_fd(dup(fileno(spool)), path, &(struct layout){});
	fclose(spool);
	return input;
}

/* Built in private memory, so that a failure leaves nothing half made. */
static int create_from(const struct command *command,
		       struct bitbloom_bloom_spec *spec, bool counted)
{
	struct layout layout = parse_layout(command);
	struct tally tally = { .refuse_prefixes = !given(command, KEYS) &&
						  !given(command, LIKE) };
	struct bitbloom *filter;
	size_t sources = 0;
	FILE **spools;

	refuse_to_overwrite(command);
	while (command->from[sources])
		sources++;
	spools = check_memory(calloc(sources, sizeof(*spools)));
	for (size_t i = 0; counted && i < sources; i++)
		spools[i] = count_keys(command->from[i], &layout, spec);
	if (counted && !spec->capacity)
		spec->capacity = 1;

	filter = create_filter(command, NULL, spec);
	for (size_t i = 0; i < sources; i++) {
		struct input *input = open_source(command->from[i], &layout,
						  spools[i]);

		add_keys(filter, input, &tally);
		end_source(input);
	}
	free(spools);
	return finish_creating(command, filter);
}

int run_bloom_create(const struct command *command)
{
	struct bitbloom_bloom_spec spec = parse_spec(command);
	bool has_size = command->given &
			(OPTION(CAPACITY) | OPTION(LIKE) | TEXTBOOK);

	if (given(command, FROM))
		return create_from(command, &spec, !has_size);
	if (command->given & COLUMNS)
		die("columns are picked from the files of --from, and there are none");
	if (!has_size && !given(command, GROW))
		die("give the filter's size: --capacity N, --grow, --from FILE, --like OBJ, or --bits M --hashes K");
	return check(bitbloom_close(
		create_filter(command, command->arguments[0], &spec)));
}
