/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Decimal numbers, eight digits at a time in one 64-bit word. strtoll() and
 * printf() would take several times as long as all the rest of a sort.
 */
#ifndef DECIMAL_H
#define DECIMAL_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE(value) (0x0101010101010101ULL * (value))

/* The last @count of the 8 bytes before @end, as digit values, with zeros in front. */
static inline uint64_t load_digits(const char *end, size_t count)
{
	uint64_t word;

	memcpy(&word, end - 8, 8);
	return (le64toh(word) ^ EACH_BYTE('0')) &
	       ~(~0ULL >> 4 * count >> 4 * count);
}

static inline uint64_t join_digits(uint64_t word)
{
	word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
	word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
	return (word * (10000ULL << 32 | 1)) >> 32;
}

/* False unless it is 1 to 16 digits. Reads the 16 bytes before its end. */
static inline bool parse_digits(const char *text, size_t size, uint64_t *number)
{
	size_t near = size < 8 ? size : 8;
	uint64_t low = load_digits(text + size, near);
	uint64_t high = load_digits(text + size - 8,
				    size - near < 8 ? size - near : 8);

	*number = join_digits(high) * 100000000 + join_digits(low);
	/* Adding 0x76 carries into a byte's top bit if it is over 9. */
	return size - 1 < 16 && !((low | high | (low + EACH_BYTE(0x76)) |
				   (high + EACH_BYTE(0x76))) &
				  EACH_BYTE(0x80));
}

/* The inverse of join_digits(). */
static inline uint64_t split_digits(uint32_t number)
{
	uint64_t word = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t part = word * 10486 >> 20 & 0x0000007f0000007f;

	word = part | (word - part * 100) << 16;
	part = word * 103 >> 10 & 0x000f000f000f000f;
	return part | (word - part * 10) << 8;
}

/* Stores 8 bytes, and returns the end of the digits. */
static inline char *store_digits(char *to, uint64_t digits, unsigned int skipped)
{
	digits = htole64((digits | EACH_BYTE('0')) >> 8 * skipped);
	memcpy(to, &digits, 8);
	return to + 8 - skipped;
}

/* @number is under 10^16. May store up to 16 bytes; returns the end of the digits. */
static inline char *format_digits(char *to, uint64_t number)
{
	uint32_t high = number / 100000000, low = number % 100000000;
	uint64_t first;

	/* Most 32-bit numbers: one or two digits, and eight more. */
	if (high && high < 100) {
		*to = '0' + high / 10;
		to += high >= 10;
		*to = '0' + high % 10;
		return store_digits(to + 1, split_digits(low), 0);
	}
	first = split_digits(high ?: low);
	to = store_digits(to, first, __builtin_ctzll(first | 1ULL << 56) / 8);
	return high ? store_digits(to, split_digits(low), 0) : to;
}

#endif /* DECIMAL_H */
