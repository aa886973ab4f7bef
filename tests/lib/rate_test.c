// SPDX-License-Identifier: GPL-2.0-only
/* The promises about rate and memory, in private memory. */
#include <errno.h>

#include "keys.h"
#include "harness.h"

/* A filter that has just refused a key, after taking *@taken. */
static struct bitbloom *full_filter(uint64_t capacity, double rate, uint32_t seed,
				    enum family family, uint64_t *taken)
{
	struct bitbloom_bloom_spec spec = { capacity, rate, .seed = seed,
					    .has_seed = 1 };
	struct bitbloom *filter;

	if (bitbloom_bloom_create(NULL, &spec, 0, &filter))
		abort();
	*taken = add_family(filter, family, 0, 1000 * capacity);
	return filter;
}

static double current_rate(struct bitbloom *filter)
{
	struct bitbloom_info info;

	return bitbloom_info(filter, &info) ? 1 : info.current_error_rate;
}

/*
 * Sampling cannot reach the low rates quickly. But the bits give the exact rate
 * for a fair hash, and the samples show that the hash is fair to each family.
 */
TEST(rate_holds_at_refusal_for_every_family)
{
	const double rates[] = { 0.1, 0.03, 0.01, 1e-3, 3e-4, 1e-4, 1e-6, 1e-9 };
	const uint64_t lookups = 500000;

	for (size_t i = 0; i < ARRAY_SIZE(rates) * FAMILIES; i++) {
		double rate = rates[i / FAMILIES];
		uint64_t taken;
		struct bitbloom *filter = full_filter(100000, rate, i,
						      i % FAMILIES, &taken);
		uint64_t hits = test_family(filter, i % FAMILIES, taken, lookups);

		EXPECT_GE(taken, 100000);
		EXPECT_EQ(taken, test_family(filter, i % FAMILIES, 0, taken));
		EXPECT_TRUE(current_rate(filter) <= rate);
		EXPECT_LE(hits, hits_allowed(current_rate(filter) * lookups))
		TH_LOG("rate %g, family %zu", rate, i % FAMILIES);
		if (rate >= 0.01)
			EXPECT_LE(hits, (uint64_t)(rate * lookups));
		bitbloom_close(filter);
	}
}

TEST(memory_is_within_a_tenth_of_the_optimum)
{
	const uint64_t capacities[] = { 100000, 123457, 1000000, 100000000 };

	for (double rate = 0.1; rate > 0.99e-9; rate /= pow(10, 0.05)) {
		for (size_t i = 0; i < ARRAY_SIZE(capacities); i++) {
			struct bitbloom_bloom_spec spec = {
				.capacity = capacities[i],
				.error_rate = rate
			};
			double optimum = -log(rate) / (M_LN2 * M_LN2) *
					 capacities[i] / 8;
			struct bitbloom_shape shape;
			struct bitbloom *filter;

			ASSERT_EQ(0, bitbloom_bloom_create(NULL, &spec, 0,
							   &filter));
			ASSERT_EQ(0, bitbloom_shape(filter, &shape));
			EXPECT_LE(shape.bytes, (uint64_t)(1.10 * optimum))
			TH_LOG("rate %g, capacity %zu", rate,
			       (size_t)capacities[i]);
			bitbloom_close(filter);
		}
	}
}

TEST(small_filters_keep_their_rate)
{
	const uint64_t capacities[] = { 1, 2, 3, 10, 50, 100, 1000 };
	const double rates[] = { 0.99, 0.5, 0.1, 0.01, 1e-4, 1e-7 };

	for (size_t i = 0; i < ARRAY_SIZE(capacities) * ARRAY_SIZE(rates) * 10;
	     i++) {
		uint64_t capacity = capacities[i % ARRAY_SIZE(capacities)], taken;
		double rate = rates[i % ARRAY_SIZE(rates)];
		struct bitbloom *filter = full_filter(capacity, rate, i,
						      DECIMALS, &taken);

		EXPECT_GE(taken, capacity);
		EXPECT_TRUE(current_rate(filter) <= rate)
		TH_LOG("rate %g, capacity %zu", rate, (size_t)capacity);
		EXPECT_LE(test_family(filter, DECIMALS, taken, 20000),
			  hits_allowed(rate * 20000));
		bitbloom_close(filter);
	}
}

/* (1 - e^(-3/5))^3 is 9.18%. */
TEST(textbook_filter_matches_the_formula)
{
	struct bitbloom_bloom_spec spec = { .bits = 50000,
					    .hashes = 3,
					    .has_seed = 1 };

	for (int family = 0; family < FAMILIES; family++) {
		struct bitbloom *filter;
		uint64_t hits;

		ASSERT_EQ(0, bitbloom_bloom_create(NULL, &spec, 0, &filter));
		ASSERT_EQ(10000, add_family(filter, family, 0, 10000));
		hits = test_family(filter, family, 10000, 200000);
		EXPECT_GT(hits, 200000 * 88 / 1000);
		EXPECT_LT(hits, 200000 * 96 / 1000);
		bitbloom_close(filter);
	}
}

TEST(impossible_filters_are_refused)
{
	const double rates[] = { 1, 2, -0.1, NAN, INFINITY, 1e-16 };
	struct bitbloom_bloom_spec spec = { .capacity = 10 };
	struct bitbloom *filter;

	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		spec.error_rate = rates[i];
		EXPECT_EQ(-EINVAL,
			  bitbloom_bloom_create(NULL, &spec, 0, &filter));
	}
	spec = (struct bitbloom_bloom_spec){ .capacity = 0 };
	EXPECT_EQ(-EINVAL, bitbloom_bloom_create(NULL, &spec, 0, &filter));
	spec.capacity = 1000000000000000000;
	EXPECT_EQ(-EFBIG, bitbloom_bloom_create(NULL, &spec, 0, &filter));
	spec.capacity = 1000000000000;
	EXPECT_EQ(-EFBIG, bitbloom_bloom_create(NULL, &spec, 0, &filter));
	spec = (struct bitbloom_bloom_spec){ .capacity = 1000000,
					     .error_rate = 1e-14 };
	EXPECT_EQ(-EFBIG, bitbloom_bloom_create(NULL, &spec, 0, &filter));
}

TEST_HARNESS_MAIN
