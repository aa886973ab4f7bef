/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Vectors as wide as the target's, and the few operations on them that C cannot
 * say well. Everything else in this folder is the same for every target.
 */
#ifndef BB_VECTOR_TYPES_H
#define BB_VECTOR_TYPES_H

#include "core/bits.h"
#include "core/hash.h"

#if defined(TARGET_avx512)
#define VECTOR_BYTES 64
#elif defined(TARGET_avx2)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#define WIDTH32 (VECTOR_BYTES / 4)
#define WIDTH64 (VECTOR_BYTES / 8)

/* These may point at any bytes. */
typedef u32 v32 __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef int s32v __attribute__((vector_size(VECTOR_BYTES)));
typedef u64 v64 __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

static const u32 counting[] = { 0, 1, 2,  3,  4,  5,  6,  7,
				8, 9, 10, 11, 12, 13, 14, 15 };
#define INDEXES (*(const v32 *)counting)

/*
 * any():         whether some bit is set
 * differs():     a byte that is 0 only if the two are equal, and quick to store
 * word_bit():    1 << shift % 64
 * one_bit():     1 << shift, or 0 if that is 64 or more
 * multiply32():  the products of the low halves
 * load_padded(): a key's bytes from an offset on, then zeros; reads no others
 */
#if defined(TARGET_avx512)
#include <immintrin.h>

static inline bool any(v64 bits)
{
	return _mm512_test_epi64_mask((__m512i)bits, (__m512i)bits);
}

static inline u8 differs(v64 a, v64 b)
{
	return _mm512_cmpneq_epi64_mask((__m512i)a, (__m512i)b);
}

static inline v64 word_bit(v64 shift)
{
	return (v64)_mm512_rolv_epi64(_mm512_set1_epi64(1), (__m512i)shift);
}

static inline v64 one_bit(v64 shift)
{
	return (v64)_mm512_sllv_epi64(_mm512_set1_epi64(1), (__m512i)shift);
}

static inline v64 multiply32(v64 a, v64 b)
{
	return (v64)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

static inline v32 load_padded(const u8 *key, u32 size, u32 offset)
{
	offset = min_t(u32, offset, size);
	return (v32)_mm512_maskz_loadu_epi8(
		_bzhi_u64(U64_MAX, min_t(u32, size - offset, 64)), key + offset);
}

#elif defined(TARGET_avx2)
#include <immintrin.h>

static inline bool any(v64 bits)
{
	return !_mm256_testz_si256((__m256i)bits, (__m256i)bits);
}

static inline v64 one_bit(v64 shift)
{
	return (v64)_mm256_sllv_epi64(_mm256_set1_epi64x(1), (__m256i)shift);
}

static inline v64 multiply32(v64 a, v64 b)
{
	return (v64)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

/* Masks here cover whole words, so the last odd bytes are fetched apart. */
static inline v32 load_padded(const u8 *key, u32 size, u32 offset)
{
	int words = (int)(size - offset) >> 2;
	s32v whole = (s32v)INDEXES < words, odd = (s32v)INDEXES == words;
	u32 rest = size < 4 ? bb_short_word(key, size) :
			      bb_padded_word(key, size, size & ~3);

	key += min_t(u32, offset, size);
	return (v32)_mm256_maskload_epi32((const int *)key, (__m256i)whole) |
	       ((v32)odd & rest);
}

#else

static inline bool any(v64 bits)
{
	return bits[0] | bits[1];
}

static inline v64 one_bit(v64 shift)
{
	return (v64){ (u64)(shift[0] < 64) << shift[0] % 64,
		      (u64)(shift[1] < 64) << shift[1] % 64 };
}

static inline v64 multiply32(v64 a, v64 b)
{
	return (a & UINT32_MAX) * (b & UINT32_MAX);
}

#endif

#ifndef TARGET_avx512
#define differs(a, b) any((a) ^ (b))
#define word_bit(shift) one_bit((shift) % 64)
#endif

#endif /* BB_VECTOR_TYPES_H */
