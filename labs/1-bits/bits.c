// SPDX-License-Identifier: GPL-2.0-only
/* bits.h says what each of these does. */
#include "bits.h"

void set(uint64_t *words, size_t bit)
{
	/* TODO */
}

void reset(uint64_t *words, size_t bit)
{
	/* TODO */
}

bool test(const uint64_t *words, size_t bit)
{
	/* TODO */
	return false;
}

size_t count(const uint64_t *words, size_t bits)
{
	/* TODO */
	return 0;
}

/* Each number that occurs, ascending. */
void sort(void)
{
	static uint64_t seen[LIMIT / 64];
	size_t number;

	while (read_number(&number))
		set(seen, number);
	/* TODO: print them. */
}

/* Each number the first time that it comes, in the input's order. */
void dedupe(void)
{
	/* TODO */
}

/* The numbers that occur exactly once, ascending. */
void once(void)
{
	/* TODO */
}
