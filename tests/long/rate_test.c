// SPDX-License-Identifier: GPL-2.0-only
/* Rates that take hundreds of millions of lookups to measure. */
#include "keys.h"
#include "harness.h"

/* clang-format off */
FIXTURE(rate) {};
/* clang-format on */

FIXTURE_VARIANT(rate)
{
	uint64_t keys;
	double rate;
	uint64_t lookups;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(rate, ten_million) { 10000000, 1e-4, 10000000 };
FIXTURE_VARIANT_ADD(rate, hundred_million) { 100000000, 1e-6, 100000000 };
FIXTURE_VARIANT_ADD(rate, one_key) { 1, 1e-7, 100000000 };
FIXTURE_VARIANT_ADD(rate, two_keys) { 2, 1e-7, 100000000 };
FIXTURE_VARIANT_ADD(rate, ten_keys) { 10, 1e-7, 100000000 };
FIXTURE_VARIANT_ADD(rate, one_in_a_billion) { 1000000, 1e-9, 2000000000 };
/* clang-format on */

FIXTURE_SETUP(rate)
{
}

FIXTURE_TEARDOWN(rate)
{
}

TEST_F_TIMEOUT(rate, holds_for_every_family, 3600)
{
	struct bitbloom_bloom_spec spec = { variant->keys, variant->rate,
					    .has_seed = 1 };

	for (int family = 0; family < FAMILIES; family++) {
		double allowed = variant->rate * variant->lookups;
		struct bitbloom *filter;
		uint64_t taken, hits;

		spec.seed = family;
		ASSERT_EQ(0, bitbloom_bloom_create(NULL, &spec, 0, &filter));
		taken = add_family(filter, family, 0, 2 * variant->keys);
		EXPECT_GE(taken, variant->keys);
		EXPECT_EQ(taken, test_family(filter, family, 0, taken));
		hits = test_family(filter, family, taken, variant->lookups);
		TH_LOG("family %d: %zu hits, %.0f at the promised rate", family,
		       (size_t)hits, allowed);
		EXPECT_LE(hits, hits_allowed(allowed));
		bitbloom_close(filter);
	}
}

TEST_HARNESS_MAIN
