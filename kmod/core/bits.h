/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Arrays of bits, with 64-bit indexes and little-endian on every machine.
 * The kernel's set_bit_le() and bitmap_*() stop at 2^31 or 2^32 bits.
 *
 * Functions here check no bounds, and only those that say so may sleep.
 */
#ifndef BB_BITS_H
#define BB_BITS_H

#include "host.h"

/* The most bits that a long loop handles before it lets others run. */
#define BB_SLICE_BITS BIT_ULL(21)

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define BB_BYTE_FLIP 0
#define bb_le_word(word) (word)
#else
/* XOR with this moves a bit number to the mirror-image byte of its word. */
#define BB_BYTE_FLIP 56
#define bb_le_word(word) ((unsigned long)(swab64(word) >> (64 - BITS_PER_LONG)))
#endif

enum bb_operator {
	BB_UNION,
	BB_INTERSECT,
	BB_SUBTRACT,
	BB_XOR
};

static inline unsigned int bb_bit_in_word(u64 bit)
{
	return (bit ^ BB_BYTE_FLIP) % BITS_PER_LONG;
}

static inline bool bb_test_bit(const unsigned long *words, u64 bit)
{
	return test_bit(bb_bit_in_word(bit), words + bit / BITS_PER_LONG);
}

static inline void bb_set_bit(unsigned long *words, u64 bit)
{
	set_bit(bb_bit_in_word(bit), words + bit / BITS_PER_LONG);
}

static inline void bb_clear_bit(unsigned long *words, u64 bit)
{
	clear_bit(bb_bit_in_word(bit), words + bit / BITS_PER_LONG);
}

/* The first bit in [@from, @end) that has @value, or @end. */
static inline u64 bb_find_bit(const unsigned long *words, u64 from, u64 end,
			      bool value)
{
	unsigned long flip = value ? 0 : ~0UL;
	unsigned long wanted = ~0UL << from % BITS_PER_LONG;
	u64 base = from - from % BITS_PER_LONG;

	for (; base < end; base += BITS_PER_LONG, wanted = ~0UL) {
		unsigned long word = READ_ONCE(words[base / BITS_PER_LONG]);

		word = bb_le_word(word ^ flip) & wanted;
		if (word)
			return min_t(u64, base + __ffs(word), end);
	}
	return end;
}

/*
 * The two loops below are inline so that the library can compile them once for
 * each instruction set.
 */
static inline u64 bb_count_words(const unsigned long *words, size_t count)
{
	u64 set = 0;

	for (size_t i = 0; i < count; i++)
		set += hweight_long(words[i]);
	return set;
}

static inline void bb_combine_words(unsigned long *to, const unsigned long *from,
				    size_t count, enum bb_operator how)
{
	for (size_t i = 0; i < count; i++) {
		if (how == BB_UNION)
			to[i] |= from[i];
		else if (how == BB_INTERSECT)
			to[i] &= from[i];
		else if (how == BB_SUBTRACT)
			to[i] &= ~from[i];
		else
			to[i] ^= from[i];
	}
}

/* to[i] |= from[i], a word at a time. */
static inline void bb_or_bytes(u8 *to, const u8 *from, size_t count)
{
	size_t i = 0;

	for (unsigned long a, b; i + sizeof(a) <= count; i += sizeof(a)) {
		memcpy(&a, to + i, sizeof(a));
		memcpy(&b, from + i, sizeof(b));
		a |= b;
		memcpy(to + i, &a, sizeof(a));
	}
	for (; i < count; i++)
		to[i] |= from[i];
}

/* Give the bits in [@from, @end) this @value. */
void bb_fill_bits(unsigned long *words, u64 from, u64 end, bool value);

/*
 * These may sleep. The scan is bb_find_bit() for any distance, from and to
 * *@position. Those that return a status return 0 or -EINTR.
 */
int bb_scan_bits(const unsigned long *words, u64 *position, u64 end, bool value);
int bb_count_bits(const unsigned long *words, u64 bits, u64 *set);
void bb_zero_bits(unsigned long *words, u64 bits);

#endif /* BB_BITS_H */
