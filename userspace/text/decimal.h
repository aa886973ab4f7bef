/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Decimal numbers, many digits at a time. strtoll() and
 * printf() would take several times as long as all the rest of a sort.
 */
#ifndef DECIMAL_H
#define DECIMAL_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE(value) (0x0101010101010101ULL * (value))

typedef uint16_t lanes16 __attribute__((vector_size(16)));
typedef uint32_t lanes32 __attribute__((vector_size(16)));
typedef uint64_t lanes64 __attribute__((vector_size(16)));

/* The last @count of the 16 bytes before @end, as digit values, with zeros in front. */
static inline lanes64 load_digits(const char *end, size_t count)
{
	static const uint64_t masks[4] = { 0, 0, ~0ULL, ~0ULL };
	lanes64 digits, mask;

	memcpy(&digits, end - 16, 16);
	memcpy(&mask, (const char *)masks + count, 16);
	digits = (digits ^ EACH_BYTE('0')) & mask;
	return (lanes64){ le64toh(digits[0]), le64toh(digits[1]) };
}

static inline uint64_t join_fours(uint64_t fours)
{
	return fours * (10000ULL << 32 | 1) >> 32;
}

/* The @size bytes before @end; false unless they are 1 to 15 digits. Reads 16. */
static inline bool parse_digits(const char *end, size_t size, uint64_t *number)
{
	lanes64 digits = load_digits(end, size % 16);
	/* Adding 0x76 carries into a byte's top bit if it is over 9. */
	lanes64 wrong = (digits | (digits + EACH_BYTE(0x76))) & EACH_BYTE(0x80);
	lanes16 pairs = (lanes16)digits * (10 << 8 | 1) >> 8;
	lanes64 fours = (lanes64)(((lanes32)(pairs * 100) & 0xffff) +
				  ((lanes32)pairs >> 16));

	*number = join_fours(fours[0]) * 100000000 + join_fours(fours[1]);
	return size - 1 < 15 && !(wrong[0] | wrong[1]);
}

/* Eight digit values, the first in the lowest byte. */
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
