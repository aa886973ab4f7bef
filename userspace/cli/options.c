// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <argp.h>

#include "options.h"
#include "text/output.h"

/* argp takes a key that is not a letter for an option with no short form. */
#define LONG_ONLY 256

static const struct argp_option all_options[OPTION_IDS] = {
	[OPT_JSON] = { "json", 0, NULL, .doc = "Report in JSON" },
	[OPT_FORCE] = { "force", 0, NULL,
			.doc = "Replace the object if it exists" },
	[OPT_ALL] = { "all", 0, NULL,
		      .doc = "Every user's, as UID:NAME (root only)" },
	[OPT_BITS] = { "bits", 0, "N", .doc = "Exactly N bits, up to 1Ti" },
	[OPT_FREE] = { "free", 0, NULL, .doc = "The clear ranges instead" },
	[OPT_POLICY] = { "policy", 0, "POLICY",
			 .doc = "first, next, best or worst" },
	[OPT_GOAL] = { "goal", 0, "N",
		       .doc = "Search from block N, and wrap (first and next)" },
	[OPT_ALIGN] = { "align", 0, "N",
			.doc = "Start at a multiple of N, a power of two" },
	[OPT_CAPACITY] = { "capacity", 0, "N", .doc = "Take N distinct keys" },
	[OPT_FROM] = { "from", 0, "FILE",
		       .doc = "Add FILE's keys (- is standard input); may be repeated" },
	[OPT_ERROR_RATE] = { "error-rate", 0, "P",
			     .doc = "False positives per lookup, at most (default 0.01; 1e-6 for ip and path keys)" },
	[OPT_SEED] = { "seed", 0, "S", .doc = "Make the random choices from S" },
	[OPT_LIKE] = { "like", 0, "OBJ",
		       .doc = "Take OBJ's shape and seed, so that the two can be merged" },
	[OPT_HASHES] = { "hashes", 0, "K",
			 .doc = "With --bits: the textbook filter, which has no capacity" },
	[OPT_NEW] = { "new", 0, NULL,
		      .doc = "Print the keys that were not seen before" },
	[OPT_INVERT] = { "invert-match", 'v', NULL,
			 .doc = "Select those that are absent instead" },
	[OPT_COUNT] = { "count", 'c', NULL,
			.doc = "Print only how many were selected" },
	[OPT_ZERO] = { "null", 'z', NULL,
		       .doc = "Keys are exact bytes, each ending with NUL" },
	[OPT_BLOCK_SIZE] = { "block-size", 0, "BYTES",
			     .doc = "What a bit stands for; a power of two" },
	[OPT_UNIT] = { "unit", 0, "BYTES",
		       .doc = "Numbers count units of this size, not blocks: 1Ki for badblocks, 512 for sectors, 1 for bytes" },
	[OPT_TAKE] = { "take", 0, NULL,
		       .doc = "Clear what is printed, missing no racing write" },
	[OPT_OFFSET] = { "offset", 0, "BYTES",
			 .doc = "Where the filesystem starts" },
	[OPT_SVG] = { "svg", 0, "FILE", .doc = "Draw a picture in FILE" },
	[OPT_BLOCKS] = { "blocks", 0, "N",
			 .doc = "For an empty disk of N blocks (default 256Ki)" },
	[OPT_SIZES] = { "sizes", 0, "SPREAD",
			.doc = "fixed:N, uniform:A-B, log:A-B or exp:MEAN, in blocks (default log:1-256)" },
	[OPT_FULLNESS] = { "fullness", 0, "F",
			   .doc = "Fill to F, then stay there (default 90%)" },
	[OPT_OPERATIONS] = { "operations", 0, "N",
			     .doc = "The trace's length (default 100k)" },
	[OPT_CSV] = { "csv", 0, NULL, .doc = "Report in CSV" },
	[OPT_TIMELINE] = { "timeline", 0, NULL,
			   .doc = "Report 100 moments for each policy, in CSV or JSON" },
	[OPT_APPLY] = { "apply", 0, NULL,
			.doc = "With --policy: change OBJ itself" },
	[OPT_CHANGES] = { "changes", 0, NULL,
			  .doc = "Start empty, and count discards as writes" },
	[OPT_KEYS] = { "keys", 0, "KIND",
		       .doc = "For a filter: bytes (the default), ip or path. For a bitmap: ipv4" },
	[OPT_GROW] = { "grow", 0, NULL,
		       .doc = "Grow without limit; --capacity is then the first size (default 100k)" },
	[OPT_COUNTING] = { "counting", 0, NULL,
			   .doc = "Keep counters, so that keys can be removed" },
	[OPT_WINDOW] = { "window", 0, "DURATION",
			 .doc = "Forget a key between one and two of these after its last add: 30s, 10m, 12h, 7d" },
	[OPT_FIELD] = { "field", 'f', "N",
			.doc = "Read field N of each line, from 1; fields are between blanks, as in awk" },
	[OPT_DELIMITER] = { "delimiter", 'd', "C",
			    .doc = "Fields are between these, and may be quoted as in CSV; 'tab' is a tab" },
	[OPT_HEADER] = { "header", 0, NULL, .doc = "Skip each file's first line" },
	[OPT_BINARY] = { "binary", 0, "TYPE",
			 .doc = "Read raw little-endian numbers: u32 or i32" },
	[OPT_MEMORY] = { "memory", 0, "SIZE",
			 .doc = "Put what passes SIZE in TMPDIR; from 8M, and 1G by default" },
	[OPT_TIMES] = { "times", 0, "COUNT", .doc = "1, 2, 1-2, 2+ or 3+" },
	[OPT_LIMIT] = { "lines", 'n', "K",
			.doc = "Print the first K (default 10), or with 0 all" },
	[OPT_PARTS] = { "parts", 0, "N", .doc = "Make N files, up to 10000" },
	[OPT_OUTPUT] = { "output", 'o', "DIR", .doc = "Make them in DIR" },
};

static int key_of(enum option_id id)
{
	return all_options[id].key ?: LONG_ONLY + (int)id;
}

static void take_option(struct command *command, enum option_id id,
			const char *value)
{
	const char **from = command->from;

	command->given |= 1ULL << id;
	command->value[id] = value;
	if (id == OPT_FROM) {
		while (*from)
			from++;
		*from = value;
	}
}

static error_t take(int key, char *value, struct argp_state *state)
{
	struct command *command = state->input;

	if (key == ARGP_KEY_ARG) {
		command->arguments[command->count++] = value;
		return 0;
	}
	if (key == 'h')
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
	for (int id = 0; id < OPTION_IDS; id++) {
		if (key == key_of(id)) {
			take_option(command, id, value);
			return 0;
		}
	}
	return ARGP_ERR_UNKNOWN;
}

static void check_argument_count(const struct command *command)
{
	const struct verb *verb = command->verb;

	if (command->count < verb->least)
		die("too few arguments; usage: bitbloom %s %s", verb->name,
		    verb->usage);
	if (command->count > verb->most)
		die("unexpected argument '%s'; usage: bitbloom %s %s, and --help lists its options",
		    command->arguments[verb->most], verb->name, verb->usage);
}

void parse_command(const struct verb *verb, int argc, char **argv,
		   struct command *command)
{
	struct argp_option options[OPTION_IDS + 2] = {
		{ .key = 'h', .flags = OPTION_HIDDEN }
	};
	struct argp_option *next = options + 1;
	struct argp parser = { options, take, verb->usage, .doc = verb->help };
	static char name[64];

	for (int id = 0; id < OPTION_IDS; id++) {
		if (id == OPT_JSON || verb->options >> id & 1) {
			*next = all_options[id];
			next++->key = key_of(id);
		}
	}
	command->verb = verb;
	command->arguments = check_memory(calloc(argc, sizeof(char *)));
	command->from = check_memory(calloc(argc, sizeof(char *)));

	snprintf(name, sizeof(name), "bitbloom %s", verb->name);
	argv[0] = name;
	argp_err_exit_status = EXIT_ERROR;
	/* In order, so that POSIXLY_CORRECT cannot turn an option into a key. */
	if (argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, command))
		exit(EXIT_ERROR);
	check_argument_count(command);
}

void refuse_together(const struct command *command, uint64_t these,
		     uint64_t those, const char *why)
{
	these &= command->given;
	those &= command->given;
	if (these && those)
		die("--%s and --%s do not go together: %s",
		    all_options[__builtin_ctzll(these)].name,
		    all_options[__builtin_ctzll(those)].name, why);
}
