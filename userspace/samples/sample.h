/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What both loaders do: read a list, put it in a filter and in an exact map,
 * attach a program, and wait. The filter answers most lookups in a cache line or
 * two; the map has the last word on a hit, so a false positive harms nobody.
 */
#ifndef SAMPLE_H
#define SAMPLE_H

#include <bitbloom.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline int check(int result)
{
	if (result < 0)
		errx(2, "%s", bitbloom_last_error());
	return result;
}

/* Call @take with each line that is not empty; it returns why it is bad, or NULL. */
static inline void read_list(const char *path, const char *(*take)(char *line))
{
	FILE *list = fopen(path, "r");
	char *line = NULL;
	size_t room;
	ssize_t size;

	if (!list)
		err(2, "%s", path);
	for (long number = 1; (size = getline(&line, &room, list)) > 0; number++) {
		char *text = line + (strncmp(line, "\xef\xbb\xbf", 3) ? 0 : 3);
		const char *why = NULL;

		while (size && (line[size - 1] == '\n' || line[size - 1] == '\r'))
			line[--size] = '\0';
		if (strcspn(line, "\r") != (size_t)size)
			why = "there is a NUL byte or a carriage return inside it; convert the file";
		else if (*text)
			why = take(text);
		if (why)
			errx(2, "%s, line %ld: %s", path, number, why);
	}
	if (ferror(list))
		err(2, "%s", path);
	free(line);
	fclose(list);
}

static char filter_name[BITBLOOM_NAME_SIZE];
static int hold = -1;

static inline void remove_filter(void)
{
	close(hold);
	bitbloom_destroy(filter_name);
}

/* An empty filter for @count keys, which lasts until the program ends. */
static inline struct bitbloom *create_filter(const char *prefix,
					     enum bitbloom_keys keys,
					     size_t count)
{
	struct bitbloom_bloom_spec spec = { .capacity = count ?: 1, .keys = keys };
	struct bitbloom *filter;

	snprintf(filter_name, sizeof(filter_name), "%s-%d", prefix, getpid());
	check(bitbloom_bloom_create(filter_name, &spec, 0, &filter));
	atexit(remove_filter);
	return filter;
}

/* Load THIS_PROGRAM.bpf.o, with the filter's ID and room for @count keys. */
static inline struct bpf_object *load_object(size_t count)
{
	char path[PATH_MAX + 8] = "";
	struct bpf_object *object;
	uint32_t id;

	hold = check(bitbloom_bpf_hold(filter_name, 0, &id));
	if (readlink("/proc/self/exe", path, PATH_MAX) < 0)
		err(2, "/proc/self/exe");
	object = bpf_object__open(strcat(path, ".bpf.o"));
	if (!object ||
	    bpf_map__set_initial_value(bpf_object__find_map_by_name(object,
								    ".rodata.id"),
				       &id, sizeof(id)) ||
	    bpf_map__set_max_entries(bpf_object__find_map_by_name(object, "exact"),
				     count ?: 1) ||
	    bpf_object__load(object))
		err(2, "cannot load %s", path);
	return object;
}

static inline void add_exact(struct bpf_object *object, const void *key,
			     size_t size)
{
	char yes = 1;

	if (bpf_map__update_elem(bpf_object__find_map_by_name(object, "exact"),
				 key, size, &yes, 1, BPF_ANY))
		err(2, "cannot fill the exact map");
}

/* Stay attached until Ctrl-C. */
static inline int finish(struct bpf_link *link)
{
	sigset_t ending;
	int signal;

	if (!link)
		err(2, "cannot attach the program");
	sigemptyset(&ending);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGTERM);
	sigaddset(&ending, SIGHUP);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	puts("attached; Ctrl-C ends it");
	fflush(stdout);
	sigwait(&ending, &signal);

	return bpf_link__destroy(link);
}

#endif /* SAMPLE_H */
