/* SPDX-License-Identifier: GPL-2.0-only */
/* Families of similar keys, which is what shows up a weak hash. */
#ifndef KEYS_H
#define KEYS_H

#include <bitbloom.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum family {
	NUMBERS,
	DECIMALS,
	ADDRESSES,
	PATHS,
	NON_ASCII,
	FAMILIES
};

#define KEY_ROOM 128
#define KEY_BATCH 1024

static inline char *put_number(char *to, uint64_t number)
{
	if (number >= 10)
		to = put_number(to, number / 10);
	*to = '0' + number % 10;
	return to + 1;
}

/* Key @n of a family; each @n gives another. Returns its size. */
static inline size_t make_key(enum family family, uint64_t n, char *key)
{
	char *end = key;

	if (family == NUMBERS) {
		end = mempcpy(key, &n, sizeof(n));
	} else if (family == DECIMALS) {
		end = put_number(key, n);
	} else if (family == ADDRESSES) {
		end = put_number(key, n >> 24);
		for (int shift = 16; shift >= 0; shift -= 8)
			end = put_number(stpcpy(end, "."), n >> shift & 255);
	} else if (family == PATHS) {
		end = stpcpy(key,
			     "/usr/share/a/very/long/prefix/that/every/key/has/in/common/");
		end = put_number(stpcpy(put_number(end, n / 1000), "/file-"),
				 n % 1000);
	} else {
		end = stpcpy(key, "ключ-");
		do {
			end = mempcpy(end, &"一二三四五六七八"[n % 8 * 3], 3);
		} while (n /= 8);
	}
	return end - key;
}

/* Add or test keys [@first, @first + @count), until one is refused. */
static inline uint64_t run_family(struct bitbloom *filter, bool add,
				  enum family family, uint64_t first,
				  uint64_t count, uint64_t *hits)
{
	static __thread char bytes[KEY_BATCH][KEY_ROOM];
	struct bitbloom_key keys[KEY_BATCH];
	uint8_t found[KEY_BATCH];
	uint64_t at = 0;
	int err = 0;

	for (*hits = 0; at < count && !err;) {
		size_t batch = count - at < KEY_BATCH ? count - at : KEY_BATCH,
		       done;

		for (size_t i = 0; i < batch; i++)
			keys[i] = (struct bitbloom_key){
				bytes[i],
				make_key(family, first + at + i, bytes[i])
			};
		err = (add ? bitbloom_bloom_add_keys :
			     bitbloom_bloom_test_keys)(filter, keys, batch,
						       found, &done);
		for (size_t i = 0; i < done; i++)
			*hits += found[i];
		at += done;
	}
	return at;
}

/* How many went in. */
static inline uint64_t add_family(struct bitbloom *filter, enum family family,
				  uint64_t first, uint64_t count)
{
	uint64_t hits;

	return run_family(filter, true, family, first, count, &hits);
}

/* How many were found. */
static inline uint64_t test_family(struct bitbloom *filter, enum family family,
				   uint64_t first, uint64_t count)
{
	uint64_t hits;

	if (run_family(filter, false, family, first, count, &hits) != count)
		abort();
	return hits;
}

/* The most hits that chance explains when @expected are due. */
static inline uint64_t hits_allowed(double expected)
{
	return expected + 4 * sqrt(expected) + 1;
}

#endif /* KEYS_H */
