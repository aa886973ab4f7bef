// SPDX-License-Identifier: GPL-2.0-only
#include "bits.h"

static uint64_t mask_of(size_t bit)
{
	return (uint64_t)1 << bit % 64;
}

void set(uint64_t *words, size_t bit)
{
	words[bit / 64] |= mask_of(bit);
}

void reset(uint64_t *words, size_t bit)
{
	words[bit / 64] &= ~mask_of(bit);
}

bool test(const uint64_t *words, size_t bit)
{
	return words[bit / 64] & mask_of(bit);
}

size_t count(const uint64_t *words, size_t bits)
{
	size_t total = 0;

	for (; bits >= 64; bits -= 64)
		total += __builtin_popcountll(*words++);
	return bits ? total + __builtin_popcountll(*words & (mask_of(bits) - 1)) :
		      total;
}

/* Subtracting one and masking drops the lowest set bit, so zeros cost nothing. */
static void print_set(const uint64_t *words)
{
	for (size_t i = 0; i < LIMIT / 64; i++)
		for (uint64_t word = words[i]; word; word &= word - 1)
			print_number(64 * i + __builtin_ctzll(word));
}

static uint64_t seen[LIMIT / 64];

void sort(void)
{
	size_t number;

	while (read_number(&number))
		set(seen, number);
	print_set(seen);
}

void dedupe(void)
{
	size_t number;

	while (read_number(&number)) {
		if (!test(seen, number))
			print_number(number);
		set(seen, number);
	}
}

void once(void)
{
	static uint64_t alone[LIMIT / 64];
	size_t number;

	while (read_number(&number)) {
		(test(seen, number) ? reset : set)(alone, number);
		set(seen, number);
	}
	print_set(alone);
}
