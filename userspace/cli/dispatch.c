// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <argp.h>
#include <string.h>

#include "dispatch.h"
#include "text/output.h"

#define for_each_verb(verb) \
	for (const struct verb *verb = verbs; verb->name; verb++)

/* What follows "@group " in a verb's name, or NULL if it is in no such group. */
static const char *within_group(const struct verb *verb, const char *group)
{
	size_t length = strlen(group);

	return !strncmp(verb->name, group, length) && verb->name[length] == ' ' ?
		       verb->name + length + 1 :
		       NULL;
}

static int print_help(const struct verb *verbs, FILE *to, const char *group)
{
	fputs("Usage: bitbloom COMMAND [OPTION...] ARGUMENT...\n\n", to);
	for_each_verb(verb)
		if (!group || within_group(verb, group))
			fprintf(to, "  %s %-*s %.*s\n", verb->name,
				33 - (int)strlen(verb->name), verb->usage,
				(int)strcspn(verb->help, "\v"), verb->help);
	fputs("\nOBJ is an object in the kernel if it is a plain name, and a file if it has a\n"
	      "'/' or a '.'. Files need neither the module nor root.\n"
	      "Counts take k M G T (powers of 1000) and Ki Mi Gi Ti (of 1024).\n"
	      "Exit status: 0 done, 1 a test selected nothing, 2 an error.\n"
	      "See 'bitbloom COMMAND --help' for options, and --version for the version.\n",
	      to);
	return to == stdout ? EXIT_DONE : EXIT_ERROR;
}

static void print_version(FILE *to, struct argp_state *state)
{
	fprintf(to, "bitbloom %s\n", bitbloom_version());
}

static bool asks_for_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h") ||
	       !strcmp(word, "help");
}

/* "create" may be short for either of two verbs, and "bloom list" too long for one. */
static void suggest(const struct verb *verbs, const char *word, char *text,
		    size_t room)
{
	size_t used = 0;

	for_each_verb(verb) {
		const char *space = strchr(verb->name, ' ');

		if (!strcmp(word, space ? space + 1 : verb->name) && used < room)
			used += snprintf(text + used, room - used,
					 "%s'bitbloom %s'",
					 used ? " or " : "try ", verb->name);
	}
}

/* No verb matched: explain, or help. */
static int run_no_verb(const struct verb *verbs, char **words, bool help)
{
	const char *group = NULL;
	char remedy[128];

	for_each_verb(verb)
		if (*words && within_group(verb, *words))
			group = *words;
	words += !!group;

	if (!*words || asks_for_help(*words))
		return print_help(verbs, help || *words ? stdout : stderr, group);
	if (!strcmp(*words, "--version") || !strcmp(*words, "-V") ||
	    !strcmp(*words, "version")) {
		print_version(stdout, NULL);
		return EXIT_DONE;
	}
	if (**words == '-')
		die("options such as '%s' go after the command; see 'bitbloom --help'",
		    *words);
	snprintf(remedy, sizeof(remedy), "see 'bitbloom %s%s--help'",
		 group ?: "", group ? " " : "");
	suggest(verbs, *words, remedy, sizeof(remedy));
	die("unknown command '%s%s%s'; %s", group ?: "", group ? " " : "",
	    *words, remedy);
}

/* How many of @words name this verb: 1, 2, or 0 if they do not. */
static int match(const struct verb *verb, char **words)
{
	const char *rest = *words ? within_group(verb, *words) : NULL;

	if (rest)
		return words[1] && !strcmp(rest, words[1]) ? 2 : 0;
	return *words && !strcmp(verb->name, *words);
}

int dispatch(const struct verb *verbs, int argc, char **argv)
{
	static struct command command;
	bool help = argc > 1 && asks_for_help(argv[1]);

	argp_program_version_hook = print_version;
	if (argc > 1 && !strcmp(argv[1], "--json"))
		command.given = OPTION(JSON);
	if (help || command.given) {
		argc--;
		argv++;
	}
	for_each_verb(verb) {
		int words = match(verb, argv + 1);

		if (!words)
			continue;
		if (help)
			parse_command(verb, 2, (char *[]){ "", "--help", NULL },
				      &command);
		parse_command(verb, argc - words, argv + words, &command);
		return verb->run(&command);
	}
	return run_no_verb(verbs, argv + 1, help);
}
