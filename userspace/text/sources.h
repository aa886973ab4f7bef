/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The files that a long job reads one after another, as one line of progress. */
#ifndef SOURCES_H
#define SOURCES_H

#include "input.h"

/**
 * struct sources - the list
 * @paths: still to come, ending with NULL
 * @layout: of each
 * @before: bytes in those that have been read
 * @total: bytes in all, or 0 if one is a pipe
 */
struct sources {
	char *const *paths;
	struct layout layout;
	uint64_t before, total;
};

/* Standard input if there are no @paths. Dies now if one cannot be read. */
struct sources list_sources(char *const *paths, struct layout layout);

/* NULL after the last. */
struct input *open_next_source(struct sources *sources);

/* Dies if it stopped early. */
void close_source(struct sources *sources, struct input *input);

#endif /* SOURCES_H */
