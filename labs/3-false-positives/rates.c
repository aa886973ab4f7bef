// SPDX-License-Identifier: GPL-2.0-only
/* rates table | sweep | hash KEY: measure Bloom filters of 10,000 keys. */
#include <bitbloom.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hashes.h"

#define KEYS 10000
#define STRANGERS 100000

/* The first KEYS go in, and the rest are looked up. */
static unsigned char keys[KEYS + STRANGERS][40];

static void make_keys(bool similar)
{
	srand48(1);
	memset(keys, 0, sizeof(keys));
	for (int n = 0; n < KEYS + STRANGERS; n++) {
		if (similar)
			sprintf((char *)keys[n], "https://example.org/page/%d",
				n);
		for (int i = 0; !similar && i < 12; i++)
			keys[n][i] = 'a' + lrand48() % 26;
	}
}

/* One bit from each of your hashes. A byte stands for a bit, to keep it plain. */
static double classic_rate(int bits)
{
	bool *set = calloc(bits, sizeof(*set));
	int hits = 0;

	for (int n = 0; n < KEYS; n++) {
		set[bkdr(keys[n]) % bits] = true;
		set[ap(keys[n]) % bits] = true;
		set[djb(keys[n]) % bits] = true;
	}
	for (int n = KEYS; n < KEYS + STRANGERS; n++)
		hits += set[bkdr(keys[n]) % bits] && set[ap(keys[n]) % bits] &&
			set[djb(keys[n]) % bits];
	free(set);
	return (double)hits / STRANGERS;
}

/* As "bitbloom bloom create --bits BITS --hashes HASHES --seed 1". */
static double jhash_rate(int bits, int hashes)
{
	struct bitbloom_bloom_spec spec = { .bits = bits,
					    .hashes = hashes,
					    .seed = 1,
					    .has_seed = 1 };
	struct bitbloom *filter;
	int hits = 0;

	if (bitbloom_bloom_create(NULL, &spec, 0, &filter))
		errx(2, "%s", bitbloom_last_error());
	for (int n = 0; n < KEYS; n++)
		bitbloom_bloom_add(filter, keys[n], strlen((char *)keys[n]));
	for (int n = KEYS; n < KEYS + STRANGERS; n++)
		hits += bitbloom_bloom_test(filter, keys[n],
					    strlen((char *)keys[n]));
	bitbloom_close(filter);
	return (double)hits / STRANGERS;
}

static void print_table(void)
{
	puts("strings     BKDR+AP+DJB    jhash  formula");
	for (int similar = 1; similar >= 0; similar--) {
		make_keys(similar);
		printf("%-10s %11.2f%% %7.2f%% %7.2f%%\n",
		       similar ? "similar" : "dissimilar",
		       100 * classic_rate(5 * KEYS),
		       100 * jhash_rate(5 * KEYS, 3),
		       100 * predicted(5 * KEYS, KEYS, 3));
	}
}

/* gnuplot takes blocks between two empty lines for separate curves. */
static void print_sweep(void)
{
	make_keys(true);
	puts("# bits-per-key hashes measured predicted");
	for (int each = 3; each <= 12; each += 3) {
		for (int hashes = 1; hashes <= 10; hashes++)
			printf("%d %d %.5f %.5f\n", each, hashes,
			       jhash_rate(each * KEYS, hashes),
			       predicted(each * KEYS, KEYS, hashes));
		puts("\n");
	}
}

int main(int argc, char **argv)
{
	const unsigned char *key = (unsigned char *)argv[argc - 1];

	if (argc == 2 && !strcmp(argv[1], "table"))
		print_table();
	else if (argc == 2 && !strcmp(argv[1], "sweep"))
		print_sweep();
	else if (argc == 3 && !strcmp(argv[1], "hash"))
		printf("bkdr %08x\nap %08x\ndjb %08x\n", bkdr(key), ap(key),
		       djb(key));
	else
		errx(2, "usage: rates table | sweep | hash KEY");
	return 0;
}
