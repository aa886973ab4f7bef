/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Seeded keys that look like real ones, in two sets. Tune with INPUTS=tuning.
 * The default set is held out: it is for reporting, so do not profile with it.
 */
#ifndef INPUTS_H
#define INPUTS_H

#include <bitbloom.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "random.h"

#define LONGEST_PATH 128

static bool tuning;

static void __attribute__((constructor)) choose_inputs(void)
{
	tuning = !strcmp(getenv("INPUTS") ?: "", "tuning");
}

static inline char *put_word(char *to, uint64_t *entropy)
{
	static const char *const words[2][16] = {
		{ "home", "ann", "Pictures", "2026", "node_modules", "v",
		  "build", ".cache", "site-packages", "var", "log",
		  "containers", "db", "Documents", "tmp", "backup" },
		{ "usr", "lib", "share", "doc", "include", "linux", "python3",
		  "x86_64", "man", "locale", "src", "net", "drivers", "test",
		  "icons", "perl" },
	};

	*entropy /= 16;
	return stpcpy(stpcpy(to, "/"), words[tuning][*entropy % 16]);
}

/* Path @n, distinct from every other: 35 bytes on average if tuning, or else 42. */
static inline size_t make_path(uint64_t n, char *path)
{
	uint64_t entropy = scramble(n);
	char *end = path;

	for (int depth = tuning ? 2 + entropy % 5 : 1 + entropy % 7; depth;
	     depth--)
		end = put_word(end, &entropy);
	return end - path +
	       sprintf(end, tuning ? "/file%llx.h" : "/IMG_%llu.jpg",
		       (unsigned long long)n);
}

/* Number @n: random if tuning, or else an ID made of a time, a machine and a serial. */
static inline uint64_t make_number(uint64_t n)
{
	return tuning ? scramble(n + 1) :
			(1798761600000 + n / 16) << 22 |
				scramble(n) % 64 << 12 | n % 16;
}

/* Address @n, which is IPv4. */
static inline struct bitbloom_prefix make_address(uint64_t n)
{
	struct bitbloom_prefix prefix = { .address = { [10] = 0xff, 0xff },
					  .length = 128 };
	uint32_t address = n * (tuning ? 0x9e3779b1 : 0x01000193);

	memcpy(prefix.address + 12, &address, sizeof(address));
	return prefix;
}

enum key_type {
	NUMBERS,
	PATHS,
	ADDRESSES
};

/* Keys [@first, @first + @count), back to back from the first's data; one free(). */
static inline struct bitbloom_key *make_keys(enum key_type type, uint64_t first,
					     size_t count)
{
	struct bitbloom_key *keys = malloc(count * (sizeof(*keys) + LONGEST_PATH));
	char *bytes = (char *)(keys + count);

	for (size_t i = 0; i < count; bytes += keys[i++].size) {
		keys[i] = (struct bitbloom_key){
			bytes, type == NUMBERS ? 8 : sizeof(struct bitbloom_prefix)
		};
		if (type == NUMBERS)
			*(uint64_t *)bytes = make_number(first + i);
		else if (type == PATHS)
			keys[i].size = make_path(first + i, bytes);
		else
			*(struct bitbloom_prefix *)bytes = make_address(first + i);
	}
	return keys;
}

static inline uint64_t *make_numbers(size_t count)
{
	uint64_t *numbers = malloc(count * sizeof(*numbers));

	for (size_t i = 0; i < count; i++)
		numbers[i] = make_number(i);
	return numbers;
}

/* Such as 20k, 10M or 1G. */
static inline uint64_t parse_size(const char *text)
{
	char *unit;
	double number = strtod(text, &unit);

	return number * (*unit == 'G' ? 1e9 :
			 *unit == 'M' ? 1e6 :
			 *unit == 'k' ? 1e3 :
					1);
}

static inline size_t count_hits(const uint8_t *found, size_t count)
{
	size_t hits = 0;

	while (count--)
		hits += found[count];
	return hits;
}

#endif /* INPUTS_H */
