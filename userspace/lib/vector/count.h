/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * bb_count_words() by carry-save addition: eight vectors are summed bit by bit,
 * and only the carries worth eight are then counted a word at a time.
 */
#ifndef BB_VECTOR_COUNT_H
#define BB_VECTOR_COUNT_H

#include "types.h"

#define VECTOR_WORDS (VECTOR_BYTES / sizeof(long))

/* Add @a and @b to @sum, and return the carries. */
static inline v64 add_bits(v64 *sum, v64 a, v64 b)
{
	v64 carries = (*sum & a) | (*sum & b) | (a & b);

	*sum ^= a ^ b;
	return carries;
}

static inline v64 add_four(v64 *ones, v64 *twos, const v64 *from)
{
	v64 first = add_bits(ones, from[0], from[1]);

	return add_bits(twos, first, add_bits(ones, from[2], from[3]));
}

static inline u64 count_vector(v64 bits)
{
	u64 set = 0;

	for (int i = 0; i < WIDTH64; i++)
		set += __builtin_popcountll(bits[i]);
	return set;
}

static u64 count_words(const unsigned long *words, size_t count)
{
	v64 ones = {}, twos = {}, fours = {};
	u64 eights = 0;

	for (; count >= 8 * VECTOR_WORDS;
	     count -= 8 * VECTOR_WORDS, words += 8 * VECTOR_WORDS) {
		v64 first = add_four(&ones, &twos, (const v64 *)words);

		eights += count_vector(
			add_bits(&fours, first,
				 add_four(&ones, &twos, (const v64 *)words + 4)));
	}
	return 8 * eights + 4 * count_vector(fours) + 2 * count_vector(twos) +
	       count_vector(ones) + bb_count_words(words, count);
}

#endif /* BB_VECTOR_COUNT_H */
