/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the core takes from its host. The core is written against the kernel's
 * helpers; in userspace this header supplies them under the same names.
 */
#ifndef BB_HOST_H
#define BB_HOST_H

#ifdef __KERNEL__

#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/jhash.h>
#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/nospec.h>
#include <linux/prefetch.h>
#include <linux/sched/signal.h>
#include <linux/string.h>
#include <linux/swab.h>
#include <linux/timekeeping.h>
#include <uapi/linux/bitbloom.h>

/* Long loops call this between steps: let others run, and stop if killed. */
static inline bool bb_interrupted(void)
{
	cond_resched();
	return fatal_signal_pending(current);
}

/* The most that a function may keep in arrays on the stack. */
#define BB_STACK_BYTES 512

/* Since 1970, so that a window means the same in a file. Safe in any context. */
static inline u64 bb_clock_ns(void)
{
	return ktime_get_real_fast_ns();
}

#else /* userspace */

#include <endian.h>
#include <errno.h>
#include <linux/bitbloom.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

#define U64_MAX UINT64_MAX
#define BITS_PER_LONG (8 * __SIZEOF_LONG__)
#define BITS_TO_LONGS(bits) DIV_ROUND_UP(bits, BITS_PER_LONG)
#define BIT_ULL(bit) (1ULL << (bit))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))
#define round_up(n, power) ((((n)-1) | ((power)-1)) + 1)
#define READ_ONCE(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)

/* Marks a race that is meant, for KCSAN. */
#define data_race(access) ({ access; })

#define min_t(type, a, b)                \
	({                               \
		type _a = (a), _b = (b); \
		_a < _b ? _a : _b;       \
	})
#define max_t(type, a, b)                \
	({                               \
		type _c = (a), _d = (b); \
		_c > _d ? _c : _d;       \
	})

/* No later access moves before this load. */
#define smp_load_acquire(at) __atomic_load_n(at, __ATOMIC_ACQUIRE)
/* No earlier access moves after this store. */
#define smp_store_release(at, to) __atomic_store_n(at, to, __ATOMIC_RELEASE)
/* Orders loads, and more than the kernel's does. */
#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE)
/* The same for stores. */
#define smp_wmb() __atomic_thread_fence(__ATOMIC_RELEASE)

#define div64_u64(a, b) ((a) / (b))

#define le32_to_cpu le32toh
#define le64_to_cpu le64toh
#define cpu_to_le32 htole32
#define cpu_to_le64 htole64
#define swab32 __builtin_bswap32
#define swab64 __builtin_bswap64
#define prefetch __builtin_prefetch
#define hweight_long __builtin_popcountl
#define __ffs __builtin_ctzl
#define ilog2(n) (63 - __builtin_clzll(n))

/* Macros, as the kernel's are, so that they work on vectors too. */
#define rol32(word, by) ((word) << (by) | (word) >> (32 - (by)))
#define JHASH_INITVAL 0xdeadbeef
#define JHASH_MIX_ROUND(x, y, z, by) (x -= z, x ^= rol32(z, by), z += y)
#define JHASH_FINAL_ROUND(x, y, by) (x ^= y, x -= rol32(y, by))
#define __jhash_mix(a, b, c)                                        \
	(JHASH_MIX_ROUND(a, b, c, 4), JHASH_MIX_ROUND(b, c, a, 6),  \
	 JHASH_MIX_ROUND(c, a, b, 8), JHASH_MIX_ROUND(a, b, c, 16), \
	 JHASH_MIX_ROUND(b, c, a, 19), JHASH_MIX_ROUND(c, a, b, 4))
#define __jhash_final(a, b, c)                                     \
	(JHASH_FINAL_ROUND(c, b, 14), JHASH_FINAL_ROUND(a, c, 11), \
	 JHASH_FINAL_ROUND(b, a, 25), JHASH_FINAL_ROUND(c, b, 16), \
	 JHASH_FINAL_ROUND(a, c, 4), JHASH_FINAL_ROUND(b, a, 14),  \
	 JHASH_FINAL_ROUND(c, b, 24))

static inline bool test_bit(unsigned long bit, const unsigned long *words)
{
	return READ_ONCE(words[bit / BITS_PER_LONG]) >> bit % BITS_PER_LONG & 1;
}

/* The library has one writer at a time, so these need no locked instruction. */
static inline void set_mask_bits(unsigned long *word, unsigned long mask,
				 unsigned long bits)
{
	WRITE_ONCE(*word, (READ_ONCE(*word) & ~mask) | bits);
}

static inline void set_bit(unsigned long bit, unsigned long *words)
{
	set_mask_bits(&words[bit / BITS_PER_LONG], 0, 1UL << bit % BITS_PER_LONG);
}

#define generic___set_bit(bit, word) (*(word) |= 1UL << (bit))

static inline void clear_bit(unsigned long bit, unsigned long *words)
{
	set_mask_bits(&words[bit / BITS_PER_LONG], 1UL << bit % BITS_PER_LONG, 0);
}

static inline bool is_power_of_2(unsigned long n)
{
	return n && !(n & (n - 1));
}

static inline u64 mul_u64_u64_shr(u64 a, u64 b, unsigned int shift)
{
#ifdef __SIZEOF_INT128__
	return (__uint128_t)a * b >> shift;
#else
	u64 low = (a >> 32) * (u32)b + ((u64)(u32)a * (u32)b >> 32);
	u64 cross = (u32)a * (b >> 32) + (u32)low;

	/* The core only ever takes the high half. */
	return ((a >> 32) * (b >> 32) + (low >> 32) + (cross >> 32)) >>
	       (shift - 64);
#endif
}

/* Unlike the kernel's, this tells only whether some byte differs, not which. */
static inline bool memchr_inv(const void *start, int byte, size_t size)
{
	const u8 *bytes = start;

	return size && (*bytes != byte || memcmp(bytes, bytes + 1, size - 1));
}

static inline size_t array_index_nospec(size_t index, size_t size)
{
	return index;
}

static inline void cond_resched(void)
{
}

static inline bool bb_interrupted(void)
{
	return false;
}

#define BB_STACK_BYTES 16384

static inline u64 bb_clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

#endif /* __KERNEL__ */
#endif /* BB_HOST_H */
