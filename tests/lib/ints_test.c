// SPDX-License-Identifier: GPL-2.0-only
/* Integer jobs against a byte for each value, in every form that a slab takes. */
#include <bitbloom.h>
#include <errno.h>
#include "harness.h"

#include "random.h"

/* Stretches of values, each in a slab of its own or across two. */
#define STRETCHES 6
#define LENGTH 1500000
#define BATCH 4096

static const int64_t starts[STRETCHES] = {
	BITBLOOM_INT_MIN, -LENGTH / 2, 1 << 24,
	1 << 30,	  3LL << 30,   BITBLOOM_INT_MAX + 1 - LENGTH
};

FIXTURE(job)
{
	uint8_t *model, *counts;
	struct bitbloom_ints *ints;
};

FIXTURE_VARIANT(job)
{
	enum bitbloom_ints_job job;
	unsigned int times;
	uint64_t memory;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(job, either) { BITBLOOM_INTS_UNION, 0, 8 << 20 };
FIXTURE_VARIANT_ADD(job, both) { BITBLOOM_INTS_INTERSECT, 0, 8 << 20 };
FIXTURE_VARIANT_ADD(job, both_in_memory) { BITBLOOM_INTS_INTERSECT };
FIXTURE_VARIANT_ADD(job, only_first) { BITBLOOM_INTS_SUBTRACT, 0, 8 << 20 };
FIXTURE_VARIANT_ADD(job, twice) { BITBLOOM_INTS_SEEN, BITBLOOM_TWICE, 8 << 20 };
FIXTURE_VARIANT_ADD(job, others) { BITBLOOM_INTS_SEEN, BITBLOOM_ONCE | BITBLOOM_MORE, 20 << 20 };
/* clang-format on */

FIXTURE_SETUP(job)
{
	self->model = calloc(STRETCHES, LENGTH);
	self->counts = calloc(STRETCHES, LENGTH);
	ASSERT_EQ(0, bitbloom_ints_create(variant->job, variant->times,
					  variant->memory, &self->ints));
}

FIXTURE_TEARDOWN(job)
{
	bitbloom_ints_free(self->ints);
	free(self->model);
	free(self->counts);
}

static int64_t value_of(size_t index)
{
	return starts[index / LENGTH] + index % LENGTH;
}

/* The first stretch gets a few values many times, and the others a lot or a little. */
static size_t random_index(void)
{
	size_t stretch = random_below(STRETCHES) >> random_below(2);

	return stretch * LENGTH + random_below(stretch ? LENGTH : 3000);
}

static bool expected(const FIXTURE_VARIANT(job) * variant, uint8_t inputs,
		     uint8_t count)
{
	if (variant->job == BITBLOOM_INTS_SEEN)
		return variant->times >> count & 1;
	return variant->job == BITBLOOM_INTS_UNION ?
		       inputs :
		       inputs ==
			       (variant->job == BITBLOOM_INTS_INTERSECT ? 7 : 1);
}

TEST_F(job, matches_the_model)
{
	const int64_t *values;
	int64_t batch[BATCH];
	int left = 0;

	for (int input = 0; input < 3; input++) {
		if (input)
			ASSERT_EQ(0, bitbloom_ints_next_input(self->ints));
		for (int round = 0; round < 900; round++) {
			for (int i = 0; i < BATCH; i++) {
				size_t index = random_index();

				batch[i] = value_of(index);
				self->model[index] |= 1 << input;
				self->counts[index] += self->counts[index] < 3;
			}
			ASSERT_EQ(0, bitbloom_ints_add(self->ints, batch, BATCH,
						       NULL));
		}
	}
	for (size_t index = 0; index < STRETCHES * LENGTH; index++) {
		if (!expected(variant, self->model[index], self->counts[index]))
			continue;
		left = left ?: bitbloom_ints_read(self->ints, &values);
		ASSERT_GT(left--, 0);
		ASSERT_EQ(value_of(index), *values++);
	}
	ASSERT_EQ(0, left ?: bitbloom_ints_read(self->ints, &values));
}

TEST(bad_calls_are_refused)
{
	int64_t given[] = { 1, BITBLOOM_INT_MAX + 1, BITBLOOM_INT_MIN - 1,
			    INT64_MAX };
	struct bitbloom_ints *ints;
	const int64_t *values;
	size_t done;

	ASSERT_EQ(-EINVAL, bitbloom_ints_create(BITBLOOM_INTS_SEEN, 0, 0, &ints));
	ASSERT_EQ(-EINVAL,
		  bitbloom_ints_create(BITBLOOM_INTS_UNION, 0, 1 << 20, &ints));
	ASSERT_EQ(0, bitbloom_ints_create(BITBLOOM_INTS_UNION, 0, 0, &ints));
	for (size_t i = 0; i < 4; i++) {
		ASSERT_EQ(-ERANGE,
			  bitbloom_ints_add(ints, given + i, 4 - i, &done));
		ASSERT_EQ(!i, done);
	}
	ASSERT_EQ(1, bitbloom_ints_read(ints, &values));
	ASSERT_EQ(-EINVAL, bitbloom_ints_add(ints, given, 1, NULL));
	bitbloom_ints_free(ints);
}

TEST_HARNESS_MAIN
