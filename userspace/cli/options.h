/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The command line: a verb, its options and its arguments. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <bitbloom.h>
#include <stdbool.h>

enum option_id {
	OPT_JSON,
	OPT_FORCE,
	OPT_ALL,
	OPT_BITS,
	OPT_FREE,
	OPT_POLICY,
	OPT_GOAL,
	OPT_ALIGN,
	OPT_CAPACITY,
	OPT_FROM,
	OPT_ERROR_RATE,
	OPT_SEED,
	OPT_LIKE,
	OPT_HASHES,
	OPT_NEW,
	OPT_INVERT,
	OPT_COUNT,
	OPT_ZERO,
	OPT_BLOCK_SIZE,
	OPT_UNIT,
	OPT_TAKE,
	OPT_OFFSET,
	OPT_SVG,
	OPT_BLOCKS,
	OPT_SIZES,
	OPT_FULLNESS,
	OPT_OPERATIONS,
	OPT_CSV,
	OPT_TIMELINE,
	OPT_APPLY,
	OPT_CHANGES,
	OPT_KEYS,
	OPT_GROW,
	OPT_COUNTING,
	OPT_WINDOW,
	OPT_FIELD,
	OPT_DELIMITER,
	OPT_HEADER,
	OPT_BINARY,
	OPT_MEMORY,
	OPT_TIMES,
	OPT_LIMIT,
	OPT_PARTS,
	OPT_OUTPUT,
	OPTION_IDS
};

#define OPTION(name) (1ULL << OPT_##name)
#define COLUMNS (OPTION(FIELD) | OPTION(DELIMITER) | OPTION(HEADER))

struct verb;

/**
 * struct command - what was typed
 * @verb: to run
 * @arguments: after the verb, ending with NULL
 * @count: of @arguments
 * @given: the OPTION() of each that was
 * @value: the last text given for each option that takes one
 * @from: every --from, ending with NULL
 */
struct command {
	const struct verb *verb;
	char **arguments;
	int count;
	uint64_t given;
	const char *value[OPTION_IDS];
	const char **from;
};

#define given(command, name) (!!((command)->given & OPTION(name)))

/**
 * struct verb - one thing that the tool does
 * @name: one word or two
 * @run: returns the exit status
 * @usage: its arguments
 * @least: of them
 * @most: of them
 * @options: that it takes, besides --json
 * @help: a summary; then, after a '\v', more
 */
struct verb {
	const char *name;
	int (*run)(const struct command *command);
	const char *usage;
	int least, most;
	uint64_t options;
	const char *help;
};

/* Parse what follows the verb, or exit. @argv[0] is the verb's last word. */
void parse_command(const struct verb *verb, int argc, char **argv,
		   struct command *command);

/* Die if an option of @these was given together with one of @those. */
void refuse_together(const struct command *command, uint64_t these,
		     uint64_t those, const char *why);

static inline unsigned int create_flags(const struct command *command)
{
	return given(command, FORCE) ? BITBLOOM_REPLACE : 0;
}

/* What ends each key, in the input and in the output. */
static inline char key_terminator(const struct command *command)
{
	return given(command, ZERO) ? '\0' : '\n';
}

#endif /* OPTIONS_H */
