/* SPDX-License-Identifier: GPL-2.0-only */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every number is less than this. */
#define LIMIT (1 << 24)

/* Yours. Bit N is bit N % 64 of word N / 64. */
void set(uint64_t *words, size_t bit);
void reset(uint64_t *words, size_t bit);
bool test(const uint64_t *words, size_t bit);

/* How many of the first @bits are set. That need not be a multiple of 64. */
size_t count(const uint64_t *words, size_t bits);

/* Yours too. Each reads all the numbers, and prints some. */
void sort(void);
void dedupe(void);
void once(void);

/* Given. Reading returns false at the end. */
bool read_number(size_t *number);
void print_number(size_t number);
