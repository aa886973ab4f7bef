/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding bytes 64 at a time. Whatever is scanned must have that many after it. */
#ifndef SCAN_H
#define SCAN_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define SCAN_BYTES 64

typedef char bytes16 __attribute__((vector_size(16), aligned(1), may_alias));

/* A bit for each byte of a comparison's result. */
static inline uint64_t bits_of(bytes16 matches)
{
#ifdef __SSE2__
	return (unsigned int)__builtin_ia32_pmovmskb128(matches);
#else
	uint64_t halves[2];

	memcpy(halves, &matches, sizeof(halves));
	for (int i = 0; i < 2; i++)
		halves[i] = (le64toh(halves[i]) & 0x8080808080808080) *
				    0x2040810204081 >>
			    56;
	return halves[0] | halves[1] << 8;
#endif
}

/* Bit N is set if @at[N] is @a or @b. */
static inline uint64_t scan_for(const char *at, char a, char b)
{
	uint64_t found = 0;

#pragma GCC unroll 4
	for (int i = 0; i < SCAN_BYTES; i += 16) {
		bytes16 bytes = *(const bytes16 *)(at + i);

		found |= bits_of((bytes16)((bytes == a) | (bytes == b))) << i;
	}
	return found;
}

/* The bits of a scan that are @size or more bytes on. */
static inline uint64_t scan_past(size_t size)
{
	return size < SCAN_BYTES ? ~0ULL << size : 0;
}

#endif /* SCAN_H */
