// SPDX-License-Identifier: GPL-2.0-only
/* Every instruction set that this CPU runs must agree with the scalar path. */
#include "harness.h"
#include "random.h"
#include "saved.h"

#define KEYS 3001

struct outcome {
	struct bitbloom *filter;
	uint8_t added[KEYS], found[KEYS];
	struct bitbloom_info info;
};

static const char *const variants[] = { "portable", "avx2", "avx512" };

static const struct bitbloom_bloom_spec specs[] = {
	{ .capacity = 2000, .error_rate = 0.25 },
	{ .capacity = 2000, .error_rate = 0.1 },
	{ .capacity = 2000, .error_rate = 0.01 },
	{ .capacity = 900, .error_rate = 0.01 },
	{ .capacity = 2000, .error_rate = 3e-4 },
	{ .capacity = 2000, .error_rate = 1e-12 },
	{ .capacity = 1000000, .error_rate = 0.01 },
	{ .capacity = 1000000, .error_rate = 1e-6 },
	{ .bits = 20011, .hashes = 5 },
};

/* With a @size, the keys are an array at the first one's address. */
static void run(struct bitbloom_bloom_spec spec, const struct bitbloom_key *keys,
		size_t size, struct outcome *outcome)
{
	size_t done;

	spec.has_seed = 1;
	memset(outcome, 0, sizeof(*outcome));
	bitbloom_bloom_create(NULL, &spec, 0, &outcome->filter);
	if (size) {
		bitbloom_bloom_add_array(outcome->filter, keys->data, size,
					 KEYS / 2, outcome->added, &done);
		bitbloom_bloom_test_array(outcome->filter, keys->data, size,
					  KEYS, outcome->found, NULL);
	} else {
		bitbloom_bloom_add_keys(outcome->filter, keys, KEYS / 2,
					outcome->added, &done);
		bitbloom_bloom_test_keys(outcome->filter, keys, KEYS,
					 outcome->found, NULL);
	}
	/* Results after a refused key mean nothing. */
	memset(outcome->added + done, 2, KEYS - done);
	bitbloom_info(outcome->filter, &outcome->info);
}

static void compare(struct __test_metadata *_metadata,
		    const struct bitbloom_key *keys, size_t size)
{
	static struct outcome expected, seen;

	for (size_t spec = 0; spec < ARRAY_SIZE(specs); spec++) {
		ASSERT_EQ(0, bitbloom_use_simd("scalar"));
		run(specs[spec], keys, size, &expected);
		ASSERT_GT(expected.info.bits_set, 0);
		for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
			if (bitbloom_use_simd(variants[i]))
				continue;
			run(specs[spec], keys, size, &seen);
			ASSERT_TRUE(save_alike(expected.filter, seen.filter))
			TH_LOG("%s, spec %zu, size %zu", variants[i], spec, size);
			ASSERT_EQ(0, memcmp(expected.added, seen.added, KEYS));
			ASSERT_EQ(0, memcmp(expected.found, seen.found, KEYS));
			ASSERT_EQ(expected.info.bits_set, seen.info.bits_set);
			bitbloom_close(seen.filter);
		}
		bitbloom_close(expected.filter);
	}
}

/* Room for @size bytes, after which a read faults. */
static char *fenced(size_t size)
{
	size_t page = getpagesize(), room = (size / page + 1) * page;
	char *start = mmap(NULL, room + page, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(start + room, page, PROT_NONE);
	random_bytes(start + room - size, size);
	return start + room - size;
}

TEST(the_best_variant_is_the_default)
{
	const char *chosen = bitbloom_simd(), *best = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		if (!bitbloom_use_simd(variants[i])) {
			best = variants[i];
			TH_LOG("this CPU runs %s", best);
		}
	}
	ASSERT_NE(NULL, best);
	/* Scalar is the choice only on an emulated CPU, which has no AVX-512. */
	if (strcmp(chosen, "scalar") || !strcmp(best, "avx512"))
		EXPECT_STREQ(best, chosen);
	EXPECT_EQ(-ENOTSUP, bitbloom_use_simd("abacus"));
}

TEST(lists_of_mixed_sizes)
{
	static struct bitbloom_key keys[KEYS];

	for (size_t i = 0; i < KEYS; i++) {
		size_t size = i < 200 ? i + 1 : random_size(700);

		keys[i] = (struct bitbloom_key){ fenced(size), size };
		if (i > 200 && !random_below(10))
			keys[i] = keys[i - 1 - random_below(20)];
	}
	compare(_metadata, keys, 0);
}

TEST(one_key_a_call)
{
	static struct bitbloom_key keys[KEYS];
	static struct outcome expected;

	for (size_t i = 0; i < KEYS; i++) {
		size_t size = i % 2 ? 8 : random_size(100);

		keys[i] = (struct bitbloom_key){ fenced(size), size };
	}
	for (size_t i = 0; i < ARRAY_SIZE(specs) * 4; i++) {
		struct bitbloom_bloom_spec spec = specs[i / 4];
		struct bitbloom *filter;

		if (bitbloom_use_simd(i % 4 ? variants[i % 4 - 1] : "scalar"))
			continue;
		run(spec, keys, 0, &expected);
		ASSERT_EQ(0, bitbloom_create_like(NULL, expected.filter, 0,
						  &filter));
		for (size_t key = 0; key < KEYS / 2 && expected.added[key] < 2;
		     key++)
			ASSERT_EQ(expected.added[key],
				  bitbloom_bloom_add(filter, keys[key].data,
						     keys[key].size));
		for (size_t key = 0; key < KEYS; key++)
			ASSERT_EQ(expected.found[key],
				  bitbloom_bloom_test(filter, keys[key].data,
						      keys[key].size));
		ASSERT_TRUE(save_alike(expected.filter, filter));
		bitbloom_close(filter);
		bitbloom_close(expected.filter);
	}
}

TEST(arrays_of_one_size)
{
	const size_t sizes[] = { 1, 3, 4, 8, 12, 16, 24, 60, 61 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		compare(_metadata,
			&(struct bitbloom_key){ fenced(KEYS * sizes[i]), 0 },
			sizes[i]);
}

TEST(a_table_too_large_for_any_cache)
{
	static struct outcome expected, seen;
	struct bitbloom_bloom_spec spec = { .capacity = 20000000 };
	struct bitbloom_key array = { fenced(KEYS * 8), 0 };

	run(spec, &array, 8, &seen);
	ASSERT_EQ(0, bitbloom_use_simd("scalar"));
	run(spec, &array, 8, &expected);
	EXPECT_TRUE(save_alike(expected.filter, seen.filter));
	EXPECT_EQ(0, memcmp(expected.found, seen.found, KEYS));
}

TEST_HARNESS_MAIN
