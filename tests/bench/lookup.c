// SPDX-License-Identifier: GPL-2.0-only
/* Open a file, look up one key that it has, and close it: lookup KEY LARGE SMALL */
#include <bitbloom.h>

#include "race.h"

#define OPENINGS 200

static double timed(const char *path, const char *key)
{
	double start = now();

	for (int i = 0; i < OPENINGS; i++) {
		struct bitbloom *filter;

		require(!bitbloom_open(path, 0, &filter));
		require(bitbloom_bloom_test(filter, key, strlen(key)) == 1);
		bitbloom_close(filter);
	}
	return now() - start;
}

static double in_large(void *argv)
{
	return timed(((char **)argv)[2], ((char **)argv)[1]);
}

static double in_small(void *argv)
{
	return timed(((char **)argv)[3], ((char **)argv)[1]);
}

int main(int argc, char **argv)
{
	require(argc == 4);
	RACE(argv, ("1 GiB file, one key by the library"), OPENINGS, in_large,
	     "1 KiB file", in_small, 0.2);
	return 0;
}
