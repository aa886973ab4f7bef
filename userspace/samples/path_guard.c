// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * path_guard LIST: deny opening the files in LIST, and all below its entries
 * that end in '/'.
 *
 * The kernel shows the guard resolved paths, so each entry is resolved here, and
 * wildcards are expanded now. One that could never match is refused.
 */
#include <glob.h>
#include <sys/stat.h>

#include "sample.h"

/* As in path_guard.bpf.c. The length is in bits. */
struct exact_key {
	uint32_t length;
	char path[256];
};

static struct exact_key *entries;
static size_t count;

static const char *take_path(const char *path, bool below)
{
	char real[PATH_MAX], own[32];
	struct stat status;

	if (!realpath(path, real) || stat(real, &status))
		return "it leads to nothing, so it would never match";
	snprintf(own, sizeof(own), "/proc/%d", getpid());
	if (S_ISSOCK(status.st_mode) ||
	    (!strncmp(real, own, strlen(own)) && strchr("/", real[strlen(own)])))
		return "a socket or /proc/self is never opened by this path, so it would never match";
	if (strlen(real) + 2 > sizeof(entries->path))
		return "the exact map takes entries of up to 254 bytes";

	entries = reallocarray(entries, count + 1, sizeof(*entries));
	if (!entries)
		return "out of memory";
	entries[count] = (struct exact_key){};
	strcat(strcpy(entries[count++].path, real), below && real[1] ? "/" : "");
	return NULL;
}

static const char *take_line(char *line)
{
	bool below = line[strlen(line) - 1] == '/';
	const char *why = NULL;
	glob_t paths;

	if (*line == '#')
		return NULL;
	if (*line != '/')
		return "a path must start with /";
	if (!access(line, F_OK))
		return take_path(line, below);
	if (glob(line, 0, NULL, &paths))
		return "no file has this name or fits this pattern, so it would never match";
	for (size_t i = 0; !why && i < paths.gl_pathc; i++)
		why = take_path(paths.gl_pathv[i], below);
	globfree(&paths);
	return why;
}

/* The map matches by prefix, so a file's key takes in the NUL at its end. */
static void add_to_map(struct bpf_object *object, struct exact_key key)
{
	size_t size = strlen(key.path);

	if (key.path[size - 1] == '/') {
		key.length = 8 * size;
		add_exact(object, &key, sizeof(key));
		key.path[--size] = '\0';
	}
	key.length = 8 * (size + 1);
	add_exact(object, &key, sizeof(key));
}

int main(int argc, char **argv)
{
	struct bpf_object *object;
	struct bitbloom *filter;

	if (argc != 2)
		errx(2, "usage: path_guard LIST");
	read_list(argv[1], take_line);

	filter = create_filter("path-guard", BITBLOOM_KEYS_PATH, count);
	for (size_t i = 0; i < count; i++)
		check(bitbloom_bloom_add(filter, entries[i].path,
					 strlen(entries[i].path)));

	object = load_object(2 * count);
	for (size_t i = 0; i < count; i++)
		add_to_map(object, entries[i]);
	return finish(
		bpf_program__attach_lsm(bpf_object__next_program(object, NULL)));
}
