// SPDX-License-Identifier: GPL-2.0-only OR MIT
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "core/hash.h"
#include "error.h"
#include "simd.h"

const struct bb_simd *bb_simd = &bb_simd_portable;

/* The kernel's path, which every other must agree with. */
static struct bb_simd scalar;

void bb_scalar_hash_list(const struct bb_key *keys, size_t count, u32 seed,
			 u64 *digests)
{
	for (size_t i = 0; i < count; i++)
		digests[i] = bb_digest(keys[i].data, keys[i].size, seed);
}

void bb_scalar_hash_array(const u8 *keys, size_t size, size_t count, u32 seed,
			  u64 *digests)
{
	bb_digest_array(keys, size, count, seed, digests);
}

static void expect_nothing(const struct bb_table *table, const u64 *digests,
			   size_t count)
{
}

static int scalar_test_key(const struct bb_filter *filter, const void *key,
			   u32 size)
{
	return bb_table_probe(filter->tables,
			      bb_digest(key, size, filter->keying.seed),
			      BB_PROBE_LAZY);
}

static int scalar_add_key(struct bb_filter *filter, const void *key, u32 size)
{
	return bb_table_probe(filter->tables,
			      bb_digest(key, size, filter->keying.seed),
			      BB_PROBE_FILL);
}

/* List what this CPU can run, from worst to best, and return how many. */
static size_t available(const struct bb_simd *variants[4])
{
	size_t count = 0;

	variants[count++] = &scalar;
	variants[count++] = &bb_simd_portable;
#ifdef BB_X86_VECTORS
	__builtin_cpu_init();
	if (__builtin_cpu_supports("x86-64-v3"))
		variants[count++] = &bb_simd_avx2;
	if (__builtin_cpu_supports("x86-64-v4"))
		variants[count++] = &bb_simd_avx512;
#endif
	return count;
}

/* QEMU's emulator offers AVX2, but runs it slower than scalar code. */
static bool emulated(void)
{
	u32 signature[4] = {};

#ifdef __x86_64__
	__cpuid(0x40000000, signature[3], signature[0], signature[1],
		signature[2]);
#endif
	return !memcmp(signature, "TCGTCGTCGTCG", 12);
}

static void __attribute__((constructor)) choose_best(void)
{
	const struct bb_simd *variants[4];

	scalar = bb_simd_portable;
	scalar.name = "scalar";
	scalar.hash_list = bb_scalar_hash_list;
	scalar.hash_array = bb_scalar_hash_array;
	scalar.table = &bb_scalar_ops;
	scalar.expect = expect_nothing;
	scalar.test_key = scalar_test_key;
	scalar.add_key = scalar_add_key;
	bb_simd = emulated() ? &scalar : variants[available(variants) - 1];
}

const char *bitbloom_simd(void)
{
	return bb_simd->name;
}

int bitbloom_use_simd(const char *name)
{
	const struct bb_simd *variants[4];

	for (size_t i = available(variants); i--;) {
		if (!strcmp(name, variants[i]->name)) {
			bb_simd = variants[i];
			return 0;
		}
	}
	return bb_fail(ENOTSUP,
		       "'%s' is not one of avx512, avx2, portable and scalar that this CPU runs",
		       name);
}
