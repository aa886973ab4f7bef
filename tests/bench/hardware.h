/* SPDX-License-Identifier: GPL-2.0-only */
/* What the memory system allows, to set beside the product's times. */
#ifndef HARDWARE_H
#define HARDWARE_H

#include <sys/mman.h>

#include "race.h"
#include "random.h"

#define PICKS_KEPT 4096
#define PICKS_AHEAD 96
#define CACHED_BYTES (1 << 20)

/* Real pages, and huge ones if the kernel will give them. Kept between calls. */
static inline char *scratch_memory(size_t size)
{
	static char *memory;
	static size_t room;

	if (size > room) {
		free(memory);
		room = (size | ((2 << 20) - 1)) + 1;
		memory = aligned_alloc(2 << 20, room);
		madvise(memory, room, MADV_HUGEPAGE);
		memset(memory, 1, room);
	}
	return memory;
}

/* The seconds to read @count random cache lines among @size bytes, many at once. */
static inline double time_random_lines(size_t size, size_t count)
{
	const char *memory = scratch_memory(size);
	uint64_t lines = size / 64, sum = 0;
	uint32_t picks[PICKS_KEPT + PICKS_AHEAD];
	double start;

	for (int i = 0; i < PICKS_KEPT + PICKS_AHEAD; i++)
		picks[i] = random_below(lines - lines / 2);
	start = now();
	/* The same picks each time, from a new place, cost no arithmetic to speak of. */
	for (size_t done = 0; done < count; done += PICKS_KEPT) {
		const char *base = memory + random_below(lines / 2) * 64;

#pragma GCC unroll 8
		for (int i = 0; i < PICKS_KEPT; i++) {
			if (size > CACHED_BYTES)
				__builtin_prefetch(base + picks[i + PICKS_AHEAD] *
								   64ULL,
						   0, 2);
			sum += base[picks[i] * 64ULL];
		}
	}
	require(sum >= count);
	return (now() - start) * count / sum;
}

/* The seconds to copy @size bytes, @repeats times. */
static inline double time_copy(size_t size, size_t repeats)
{
	char *memory = scratch_memory(2 * size);
	void *(*volatile copy)(void *to, const void *from, size_t size) = memcpy;

	double start = now();

	while (repeats--)
		copy(memory + size, memory, size);
	return now() - start;
}

#endif /* HARDWARE_H */
