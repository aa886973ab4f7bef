/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeded randomness. Set SEED in the environment to try other histories. */
#ifndef RANDOM_H
#define RANDOM_H

#include <stdint.h>
#include <stdlib.h>

static __thread uint64_t random_state;

static void __attribute__((constructor)) seed_random(void)
{
	random_state = strtoull(getenv("SEED") ?: "1", NULL, 0);
}

/* One-to-one, so distinct numbers stay distinct. */
static inline uint64_t scramble(uint64_t x)
{
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

static inline uint64_t random_below(uint64_t limit)
{
	return scramble(random_state += 0x9e3779b97f4a7c15) % limit;
}

/* From 1 to @most, with each order of magnitude about as likely as the next. */
static inline uint64_t random_size(uint64_t most)
{
	return 1 + random_below(most >> random_below(64 - __builtin_clzll(most)));
}

static inline void random_bytes(void *bytes, size_t size)
{
	while (size--)
		((uint8_t *)bytes)[size] = random_below(256);
}

#endif /* RANDOM_H */
