/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeded keys that look like real ones. */
#ifndef INPUTS_H
#define INPUTS_H

#include <bitbloom.h>
#include <stdio.h>
#include <string.h>

#include "random.h"

static inline char *put_word(char *to, uint64_t *entropy)
{
	static const char *const words[] = {
		"usr",	   "lib",    "share", "doc",	"include", "linux",
		"python3", "x86_64", "man",   "locale", "src",	   "net",
		"drivers", "test",   "icons", "perl",
	};

	*entropy /= 16;
	return stpcpy(stpcpy(to, "/"), words[*entropy % 16]);
}

/* Path @n: 35 bytes on average, and distinct from every other. */
static inline size_t make_path(uint64_t n, char *path)
{
	uint64_t entropy = scramble(n);
	char *end = path;

	for (int depth = 2 + entropy % 5; depth; depth--)
		end = put_word(end, &entropy);
	return end - path + sprintf(end, "/file%llx.h", (unsigned long long)n);
}

/* Paths [0, @count), back to back. */
static inline struct bitbloom_key *make_paths(size_t count)
{
	struct bitbloom_key *keys = malloc(count * sizeof(*keys));
	char *bytes = malloc(count * 80);

	for (size_t i = 0; i < count; bytes += keys[i++].size)
		keys[i] = (struct bitbloom_key){ bytes, make_path(i, bytes) };
	return keys;
}

static inline uint64_t *make_numbers(size_t count)
{
	uint64_t *numbers = malloc(count * sizeof(*numbers));

	for (size_t i = 0; i < count; i++)
		numbers[i] = scramble(i + 1);
	return numbers;
}

static inline size_t count_hits(const uint8_t *found, size_t count)
{
	size_t hits = 0;

	while (count--)
		hits += found[count];
	return hits;
}

#endif /* INPUTS_H */
