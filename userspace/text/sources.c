// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output.h"
#include "sources.h"

struct sources list_sources(char *const *paths, struct layout layout)
{
	static char *const standard_only[] = { "-", NULL };
	struct sources sources = { *paths ? paths : standard_only, layout, 0, 0 };
	bool sized = true, standard_used = false;

	for (paths = sources.paths; *paths; paths++) {
		bool standard = !strcmp(*paths, "-");
		struct stat status;

		if (standard && standard_used)
			die("standard input, -, can be read only once");
		standard_used |= standard;
		if (standard ? fstat(STDIN_FILENO, &status) :
			       stat(*paths, &status) || access(*paths, R_OK))
			die("cannot open %s: %m; name files that can be read, or pipe the input in",
			    *paths);
		sized &= S_ISREG(status.st_mode);
		sources.total += status.st_size;
	}
	sources.total *= sized;
	return sources;
}

struct input *open_next_source(struct sources *sources)
{
	struct input *input;

	if (!*sources->paths)
		return NULL;
	input = input_from_path(*sources->paths++, &sources->layout);
	input->before = sources->before;
	input->total = sources->total;
	return input;
}

void close_source(struct sources *sources, struct input *input)
{
	if (input->error[0])
		die("%s", input->error);
	sources->before += input->bytes;
	input_close(input);
}
