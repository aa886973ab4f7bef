// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "bits.h"

#define PAGE_WORDS (4096 / sizeof(long))

/* Other bits of the word may be changing, so this must be atomic. */
static void fill_part(unsigned long *word, unsigned long mask, bool value)
{
	mask = bb_le_word(mask);
	set_mask_bits(word, mask, value ? mask : 0);
}

void bb_fill_bits(unsigned long *words, u64 from, u64 end, bool value)
{
	unsigned long *first = words + from / BITS_PER_LONG;
	unsigned long *last = words + (end - 1) / BITS_PER_LONG;
	unsigned long head = ~0UL << from % BITS_PER_LONG;
	unsigned long tail = ~0UL >> -end % BITS_PER_LONG;

	if (first == last) {
		fill_part(first, head & tail, value);
		return;
	}
	fill_part(first, head, value);
	/* A reader may see each bit as it was or as it will be. */
	data_race(memset(first + 1, value ? 0xff : 0,
			 (last - first - 1) * sizeof(long)));
	fill_part(last, tail, value);
}

int bb_scan_bits(const unsigned long *words, u64 *position, u64 end, bool value)
{
	for (;;) {
		u64 stop = min_t(u64, *position + BB_SLICE_BITS, end);

		*position = bb_find_bit(words, *position, stop, value);
		if (*position < stop || stop == end)
			return 0;
		if (bb_interrupted())
			return -EINTR;
	}
}

int bb_count_bits(const unsigned long *words, u64 bits, u64 *set)
{
	*set = 0;
	for (u64 at = 0; at < bits; at += BB_SLICE_BITS) {
		size_t slice = min_t(u64, bits - at, BB_SLICE_BITS);

		/* A count that races with writes is of no one moment anyway. */
		*set += data_race(bb_count_words(words + at / BITS_PER_LONG,
						 BITS_TO_LONGS(slice)));
		if (bb_interrupted())
			return -EINTR;
	}
	return 0;
}

void bb_zero_bits(unsigned long *words, u64 bits)
{
	size_t count = BITS_TO_LONGS(bits);

	for (size_t i = 0; i < count; i += PAGE_WORDS) {
		size_t size = min_t(size_t, count - i, PAGE_WORDS) * sizeof(long);

		/* In userspace, a page that is only read takes no memory. */
		if (data_race(memchr_inv(words + i, 0, size))) {
			/* A reader may see each bit as it was, or clear. */
			data_race(memset(words + i, 0, size));
		}
		cond_resched();
	}
}
