// SPDX-License-Identifier: GPL-2.0-only
/* The library's filters, on every back end. */
#include <pthread.h>

#include "keys.h"
#include "place.h"
#include "random.h"
#include "saved.h"

#define THREADS 8
#define CONTESTED 20000
#define SPEC(...) \
	(&(struct bitbloom_bloom_spec){ .has_seed = 1, .seed = 42, __VA_ARGS__ })

TEST_F_TIMEOUT(place, saves_as_memory_does_in_every_layout, 120)
{
	const struct bitbloom_bloom_spec *specs[] = {
		SPEC(.capacity = 5000, .error_rate = 0.5),
		SPEC(.capacity = 5000, .error_rate = 0.1),
		SPEC(.capacity = 5000, .error_rate = 0.01),
		SPEC(.capacity = 5000, .error_rate = 1e-9),
		SPEC(.bits = 50001, .hashes = 3),
	};

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct bitbloom *twin;

		ASSERT_OK(bitbloom_close(self->object));
		ASSERT_OK(bitbloom_bloom_create(self->where, specs[i],
						BITBLOOM_REPLACE, &self->object));
		ASSERT_OK(bitbloom_bloom_create(NULL, specs[i], 0, &twin));
		for (int family = 0; family < FAMILIES; family++) {
			ASSERT_EQ(1000,
				  add_family(self->object, family, 0, 1000));
			ASSERT_EQ(1000, add_family(twin, family, 0, 1000));
		}
		ASSERT_OK(reopen(self));
		for (int family = 0; family < FAMILIES; family++)
			EXPECT_EQ(1000,
				  test_family(self->object, family, 0, 1000));
		EXPECT_TRUE(save_alike(self->object, twin));
		bitbloom_close(twin);
	}
}

TEST_F(place, takes_its_capacity_then_refuses_and_keeps_everything)
{
	struct bitbloom_info info;
	uint64_t more;

	ASSERT_OK(bitbloom_bloom_create(self->where, SPEC(.capacity = 10000), 0,
					&self->object));
	for (int again = 0; again < 3; again++)
		ASSERT_EQ(10000, add_family(self->object, PATHS, 0, 10000));
	more = add_family(self->object, PATHS, 10000, 10000);
	EXPECT_LT(more, 100);
	EXPECT_NE(NULL, strstr(bitbloom_last_error(), "capacity is 10000"));

	ASSERT_OK(reopen(self));
	EXPECT_EQ(10000 + more,
		  test_family(self->object, PATHS, 0, 10000 + more));
	EXPECT_EQ(0, test_family(self->object, PATHS, 10000 + more, 1));
	EXPECT_EQ(10000, add_family(self->object, PATHS, 0, 10000));
	ASSERT_OK(bitbloom_info(self->object, &info));
	EXPECT_EQ(10000, info.shape.keys);
	EXPECT_TRUE(info.current_error_rate <= 0.01);
	EXPECT_LT(labs((long)info.estimated_keys - 10000), 300);

	ASSERT_OK(bitbloom_flush(self->object));
	EXPECT_EQ(0, test_family(self->object, PATHS, 0, 10000));
	EXPECT_EQ(10000, add_family(self->object, NUMBERS, 0, 10000));
}

TEST_F_TIMEOUT(place, keys_from_one_byte_to_16_mib, 120)
{
	const size_t sizes[] = { 1,	2,	  3,	11,   12,   13,
				 4103,	4104,	  4105, 8208, 8209, 32768,
				 32769, 16 << 20, 5,	0 };
	struct bitbloom_key keys[ARRAY_SIZE(sizes)];
	size_t valid = ARRAY_SIZE(sizes) - 1, done;
	char *bytes = malloc((16 << 20) + 1);
	uint8_t found[ARRAY_SIZE(sizes)];

	random_bytes(bytes, (16 << 20) + 1);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		keys[i] = (struct bitbloom_key){ bytes, sizes[i] };
	ASSERT_OK(bitbloom_bloom_create(self->where,
					SPEC(.capacity = 100, .error_rate = 1e-9),
					0, &self->object));
	EXPECT_EQ(-EMSGSIZE, bitbloom_bloom_add_keys(self->object, keys,
						     valid + 1, found, &done));
	ASSERT_EQ(valid, done);
	EXPECT_EQ(NULL, memchr(found, 1, valid));
	ASSERT_OK(bitbloom_bloom_test_keys(self->object, keys, valid, found,
					   NULL));
	EXPECT_EQ(NULL, memchr(found, 0, valid));

	bytes[(16 << 20) - 1]++;
	EXPECT_EQ(0, bitbloom_bloom_test(self->object, bytes, 16 << 20));
	EXPECT_EQ(-EMSGSIZE,
		  bitbloom_bloom_add(self->object, bytes, (16 << 20) + 1));
	EXPECT_EQ(-EMSGSIZE,
		  bitbloom_bloom_test(self->object, bytes, (16 << 20) + 1));
	free(bytes);
}

static void *contest(void *filter)
{
	uint64_t seen,
		done = run_family(filter, true, DECIMALS, 0, CONTESTED, &seen);

	return (void *)(uintptr_t)(done - seen);
}

TEST_F(place, racing_adders_call_each_key_new_once)
{
	pthread_t threads[THREADS];
	uintptr_t total = 0;

	ASSERT_OK(bitbloom_bloom_create(self->where,
					SPEC(.capacity = CONTESTED,
					     .error_rate = 1e-9),
					0, &self->object));
	for (int i = 0; i < THREADS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, contest,
					    self->object));
	for (int i = 0; i < THREADS; i++) {
		void *fresh;

		ASSERT_EQ(0, pthread_join(threads[i], &fresh));
		total += (uintptr_t)fresh;
	}
	EXPECT_EQ(CONTESTED, total);
}

/* Combine keys [0, @first) with [@from, @from + @second). */
static int combine_two(FIXTURE_DATA(place) * self, enum bitbloom_operator how,
		       uint64_t first, uint64_t from, uint64_t second,
		       struct bitbloom **result)
{
	struct bitbloom *inputs[2] = { self->object };
	int err = bitbloom_flush(inputs[0]) ?:
			  bitbloom_create_like(self->other, inputs[0],
					       BITBLOOM_REPLACE, &inputs[1]);

	if (err)
		return err;
	add_family(inputs[0], ADDRESSES, 0, first);
	add_family(inputs[1], ADDRESSES, from, second);
	err = bitbloom_combine(how, inputs, 2, result);
	bitbloom_close(inputs[1]);
	return err;
}

TEST_F(place, a_union_is_refused_only_past_capacity)
{
	const uint64_t fitting[][3] = { { 5000, 5000, 5000 },
					{ 10000, 0, 10000 },
					{ 7000, 3000, 7000 } };
	struct bitbloom_info info;
	struct bitbloom *result;

	ASSERT_OK(bitbloom_bloom_create(self->where, SPEC(.capacity = 10000), 0,
					&self->object));
	for (size_t i = 0; i < ARRAY_SIZE(fitting); i++) {
		ASSERT_OK(combine_two(self, BITBLOOM_UNION, fitting[i][0],
				      fitting[i][1], fitting[i][2], &result));
		EXPECT_EQ(10000, test_family(result, ADDRESSES, 0, 10000));
		add_family(result, PATHS, 0, 10000);
		ASSERT_OK(bitbloom_info(result, &info));
		EXPECT_TRUE(info.current_error_rate <= 0.01);
		bitbloom_close(result);
	}
	EXPECT_EQ(-EOVERFLOW,
		  combine_two(self, BITBLOOM_UNION, 5300, 5300, 5300, &result));
	EXPECT_EQ(-ENOTSUP,
		  combine_two(self, BITBLOOM_SUBTRACT, 1, 1, 1, &result));

	ASSERT_OK(combine_two(self, BITBLOOM_INTERSECT, 7000, 3000, 7000,
			      &result));
	EXPECT_EQ(4000, test_family(result, ADDRESSES, 3000, 4000));
	EXPECT_LT(test_family(result, ADDRESSES, 0, 3000), 30);
	bitbloom_close(result);
}

TEST_HARNESS_MAIN
