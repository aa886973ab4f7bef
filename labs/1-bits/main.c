// SPDX-License-Identifier: GPL-2.0-only
/* bits try-set|try-reset|try-test|try-count|sort|dedupe|once */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "bits.h"

#define WORDS 3

bool read_number(size_t *number)
{
	int got = scanf("%zu", number);

	if (!got || (got > 0 && *number >= LIMIT))
		errx(2, "the input must be numbers from 0 to %d", LIMIT - 1);
	return got > 0;
}

void print_number(size_t number)
{
	printf("%zu\n", number);
}

static const uint64_t sample[WORDS] = { 0x80000001c0ffee05, 0xf0f0f0f00f0f0f0f,
					0x123456789abcdef };

/* By counting, to give nothing away. */
static bool is_set(const uint64_t *words, size_t bit)
{
	uint64_t word;

	for (word = *words; bit >= 64; bit -= 64)
		word = *++words;
	while (bit--)
		word /= 2;
	return word % 2;
}

static void try_writing(void (*write)(uint64_t *, size_t), bool value)
{
	for (size_t bit = 0; bit < 64 * WORDS; bit++) {
		uint64_t words[WORDS];

		write(memcpy(words, sample, sizeof(words)), bit);
		for (size_t other = 0; other < 64 * WORDS; other++)
			if (is_set(words, other) !=
			    (other == bit ? value : is_set(sample, other)))
				errx(1, "after a call for bit %zu, bit %zu is %d",
				     bit, other, is_set(words, other));
	}
}

static void try_set(void)
{
	try_writing(set, true);
}

static void try_reset(void)
{
	try_writing(reset, false);
}

static void try_test(void)
{
	for (size_t bit = 0; bit < 64 * WORDS; bit++)
		if (test(sample, bit) != is_set(sample, bit))
			errx(1, "bit %zu is %d, but test() says otherwise", bit,
			     is_set(sample, bit));
}

static void try_count(void)
{
	for (size_t bits = 1, total = 0; bits <= 64 * WORDS; bits++) {
		total += is_set(sample, bits - 1);
		if (count(sample, bits) != total)
			errx(1,
			     "%zu of the first %zu bits are set, but count() says %zu",
			     total, bits, count(sample, bits));
	}
}

int main(int argc, char **argv)
{
	static const struct job {
		const char *name;
		void (*run)(void);
	} jobs[] = { { "try-set", try_set },   { "try-reset", try_reset },
		     { "try-test", try_test }, { "try-count", try_count },
		     { "sort", sort },	       { "dedupe", dedupe },
		     { "once", once },	       {} };

	for (const struct job *job = jobs; argc == 2 && job->name; job++) {
		if (!strcmp(argv[1], job->name)) {
			job->run();
			return 0;
		}
	}
	errx(2,
	     "usage: bits try-set|try-reset|try-test|try-count|sort|dedupe|once");
}
