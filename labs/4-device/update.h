/* SPDX-License-Identifier: GPL-2.0-only */
/* Called by two CPUs at once, on the same word but never the same bit. */
#include <linux/bitops.h>

static inline void take(int bit, unsigned long *word)
{
	__set_bit(bit, word);
}

static inline void give_back(int bit, unsigned long *word)
{
	__clear_bit(bit, word);
}
