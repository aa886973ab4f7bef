// SPDX-License-Identifier: GPL-2.0-only
/* The library's bitmaps, on every back end. */
#include <pthread.h>

#include "model.h"
#include "place.h"
#include "saved.h"

#define THREADS 8
#define CONTESTED 10000

TEST_F_TIMEOUT(place, follows_the_model_and_saves_as_memory_does, 120)
{
	struct model model = model_new(100003);
	struct bitbloom *twin;

	ASSERT_OK(bitbloom_bitmap_create(self->where, model.blocks, 0,
					 &self->object));
	ASSERT_OK(bitbloom_bitmap_create(NULL, model.blocks, 0, &twin));
	for (int step = 0; step < 3000; step++) {
		struct bitbloom_request request = random_request(model.blocks,
								 500);
		struct bitbloom_range freed = random_range(model.blocks, 50);
		struct bitbloom_range cleared = random_range(model.blocks, 500);
		uint64_t bit = random_below(model.blocks);
		int was_set = model.used[bit];
		uint64_t expected;
		bool can_free;

		model.used[bit] = true;
		expected = model_alloc(&model, &request);
		can_free = model_free(&model, freed);
		model_fill(&model, cleared, false);
		for (int i = 0; i < 2; i++) {
			struct bitbloom *bitmap = i ? twin : self->object;
			uint64_t start = NOWHERE;

			ASSERT_EQ(was_set, bitbloom_bitmap_test(bitmap, bit));
			ASSERT_EQ(was_set, bitbloom_bitmap_set(bitmap, bit));
			ASSERT_EQ(expected == NOWHERE ? -ENOSPC : 0,
				  bitbloom_bitmap_alloc(bitmap, &request, &start));
			ASSERT_EQ(expected, start);
			ASSERT_EQ(can_free ? 0 : -EALREADY,
				  bitbloom_bitmap_free(bitmap, &freed, 1));
			ASSERT_OK(bitbloom_bitmap_clear_ranges(bitmap, &cleared,
							       1, NULL));
		}
		if (step % 500 == 0)
			ASSERT_OK(reopen(self));
	}
	EXPECT_TRUE(save_alike(self->object, twin));
	bitbloom_close(twin);
	free(model.used);
}

TEST_F(place, a_batch_keeps_what_came_before_a_bad_item)
{
	struct bitbloom_range ranges[100];
	uint64_t bits[5000], count;
	size_t done;

	for (size_t i = 0; i < ARRAY_SIZE(bits); i++)
		bits[i] = i == 4500 ? 9000 : i;
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		ranges[i] = (struct bitbloom_range){ i, i == 70 ? 9000 : 1 };

	ASSERT_OK(bitbloom_bitmap_create(self->where, 9000, 0, &self->object));
	EXPECT_EQ(-ERANGE, bitbloom_bitmap_set_bits(self->object, bits, 5000,
						    NULL, &done));
	EXPECT_EQ(4500, done);
	EXPECT_NE(NULL,
		  strstr(bitbloom_last_error(), "block 9000 is past the end"));
	EXPECT_EQ(-ERANGE, bitbloom_bitmap_clear_ranges(self->object, ranges,
							100, &done));
	EXPECT_EQ(70, done);
	ASSERT_OK(reopen(self));
	ASSERT_OK(bitbloom_bitmap_count(self->object, &count));
	EXPECT_EQ(4500 - 70, count);
}

TEST_F(place, free_is_all_or_nothing)
{
	struct bitbloom_range all = { 0, 1000 }, ranges[200];
	uint64_t count;

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		ranges[i] = (struct bitbloom_range){ 995 - 5 * i, 3 };
	ASSERT_OK(bitbloom_bitmap_create(self->where, 1000, 0, &self->object));
	ASSERT_OK(bitbloom_bitmap_set_ranges(self->object, &all, 1, NULL));

	ranges[100].count = 6;
	EXPECT_EQ(-EALREADY, bitbloom_bitmap_free(self->object, ranges, 200));
	EXPECT_NE(NULL, strstr(bitbloom_last_error(), "block 500 "));
	ASSERT_OK(bitbloom_bitmap_count(self->object, &count));
	EXPECT_EQ(1000, count);

	ranges[100].count = 3;
	ASSERT_OK(bitbloom_bitmap_free(self->object, ranges, 200));
	ASSERT_OK(bitbloom_bitmap_count(self->object, &count));
	EXPECT_EQ(400, count);
}

TEST_F(place, the_count_follows_every_kind_of_write)
{
	struct bitbloom_info info;
	uint64_t count, start;

	ASSERT_OK(bitbloom_bitmap_create(self->where, 20001, 0, &self->object));
	for (int step = 0; step < 2000; step++) {
		struct bitbloom_range range = { random_below(20001),
						random_size(6000) };
		uint64_t bits[] = { range.start, random_below(20002),
				    range.start };
		int choice = random_below(7);

		if (choice < 2)
			(choice ? bitbloom_bitmap_set_bits :
				  bitbloom_bitmap_clear_bits)(self->object, bits,
							      3, NULL, NULL);
		else if (choice < 4)
			(choice == 2 ?
				 bitbloom_bitmap_set_ranges :
				 bitbloom_bitmap_clear_ranges)(self->object,
							       &range, 1, NULL);
		else if (choice == 4)
			bitbloom_bitmap_alloc(self->object,
					      &(struct bitbloom_request){
						      .count = range.count },
					      &start);
		else if (choice == 5)
			bitbloom_bitmap_free(self->object, &range, 1);
		else if (step % 50)
			bitbloom_bitmap_runs(self->object, BITBLOOM_RUNS_TAKE,
					     range.start, &range, 1, NULL);
		else
			bitbloom_flush(self->object);
		ASSERT_OK(bitbloom_bitmap_count(self->object, &count) ?:
				  bitbloom_info(self->object, &info));
		ASSERT_EQ(info.bits_set, count);
	}
}

static void *contest(void *bitmap)
{
	uintptr_t wins = 0;

	for (uint64_t bit = 0; bit < CONTESTED; bit++)
		wins += bitbloom_bitmap_set(bitmap, bit) == 0;
	return (void *)wins;
}

TEST_F(place, each_contested_bit_has_one_winner)
{
	pthread_t threads[THREADS];
	uintptr_t total = 0;

	ASSERT_OK(bitbloom_bitmap_create(self->where, CONTESTED, 0,
					 &self->object));
	for (int i = 0; i < THREADS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, contest,
					    self->object));
	for (int i = 0; i < THREADS; i++) {
		void *wins;

		ASSERT_EQ(0, pthread_join(threads[i], &wins));
		total += (uintptr_t)wins;
	}
	EXPECT_EQ(CONTESTED, total);
}

TEST_F(place, surveys_and_takes_agree_with_the_model)
{
	struct bitbloom_free_space space, expected = {};
	struct model model = model_new(50021);
	struct bitbloom_range run, taken;
	uint64_t used[1000], left;
	size_t done;

	ASSERT_OK(bitbloom_disk_create(self->where, model.blocks, 4096, 0,
				       &self->object));
	for (int step = 0; step < 500; step++) {
		run = random_range(model.blocks, 300);
		model_fill(&model, run, true);
		ASSERT_OK(bitbloom_bitmap_set_ranges(self->object, &run, 1, NULL));
	}
	for (uint64_t from = 0; (run = model_run(&model, from, false)).count;
	     from = run.start + run.count) {
		int order = 0;

		while (run.count >> (order + 1))
			order++;
		expected.blocks += run.count;
		expected.extents++;
		expected.largest = run.count > expected.largest ?
					   run.count :
					   expected.largest;
		expected.order_extents[order]++;
		expected.order_blocks[order] += run.count;
	}
	ASSERT_OK(bitbloom_bitmap_free_space(self->object, &space));
	EXPECT_EQ(0, memcmp(&expected, &space, sizeof(space)));

	for (uint64_t span = 1; span < 60000; span = span * 3 + 1) {
		ASSERT_OK(bitbloom_bitmap_occupancy(self->object, span, used,
						    1000));
		for (uint64_t block = 0;
		     block < model.blocks && block < span * 1000; block++)
			used[block / span] -= model.used[block];
		for (int cell = 0; cell < 1000; cell++)
			ASSERT_EQ(0, used[cell]);
	}

	while ((run = model_run(&model, 0, true)).count) {
		ASSERT_OK(bitbloom_bitmap_runs(self->object, BITBLOOM_RUNS_TAKE,
					       0, &taken, 1, &done));
		ASSERT_EQ(0, memcmp(&run, &taken, sizeof(run)));
		model_fill(&model, run, false);
	}
	ASSERT_OK(reopen(self));
	ASSERT_OK(bitbloom_bitmap_count(self->object, &left));
	EXPECT_EQ(0, left);
	free(model.used);
}

static bool apply(enum bitbloom_operator how, bool a, bool b)
{
	const bool results[] = { a || b, a && b, a && !b, a != b };

	return results[how];
}

TEST_F(place, algebra_agrees_bit_by_bit)
{
	struct model models[2] = { model_new(100003), model_new(100003) };
	struct bitbloom *inputs[2], *result;

	for (int i = 0; i < 2; i++) {
		ASSERT_OK(bitbloom_bitmap_create(i ? self->other : self->where,
						 100003, 0, &inputs[i]));
		/* The second leaves whole chunks empty. */
		for (int step = 0; step < 300; step++) {
			struct bitbloom_range range =
				random_range(i ? 30000 : 100003, 900);

			model_fill(&models[i], range, true);
			ASSERT_OK(bitbloom_bitmap_set_ranges(inputs[i], &range,
							     1, NULL));
		}
	}
	for (int step = 0; step < 8; step++) {
		int how = step / 2, first = step % 2;

		ASSERT_OK(bitbloom_combine(how,
					   (struct bitbloom *[]){ inputs[first],
								  inputs[!first] },
					   2, &result));
		for (uint64_t bit = 0; bit < 100003; bit++)
			ASSERT_EQ(apply(how, models[first].used[bit],
					models[!first].used[bit]),
				  bitbloom_bitmap_test(result, bit));
		bitbloom_close(result);
	}
	for (int i = 0; i < 2; i++) {
		bitbloom_close(inputs[i]);
		free(models[i].used);
	}
}

static void *set_every_bit(void *where)
{
	for (uint64_t bit = 0; bit < 200; bit++) {
		struct bitbloom *bitmap;

		if (bitbloom_open(where, BITBLOOM_WRITE, &bitmap) ||
		    bitbloom_bitmap_set(bitmap, bit) || bitbloom_close(bitmap))
			abort();
	}
	return NULL;
}

TEST_F(place, combining_into_an_input_loses_no_racing_write)
{
	const char *inputs[] = { self->where, self->other };
	struct bitbloom *bitmap;
	pthread_t writer;
	uint64_t count;

	if (!self->where) {
		EXPECT_EQ(-EINVAL, bitbloom_combine_into(NULL, 0, BITBLOOM_UNION,
							 inputs, 2));
		return;
	}
	for (int i = 0; i < 2; i++)
		ASSERT_OK(bitbloom_bitmap_create(inputs[i], 1000000, 0, &bitmap) ?:
				  bitbloom_close(bitmap));
	ASSERT_EQ(0, pthread_create(&writer, NULL, set_every_bit,
				    (void *)self->where));
	do {
		int err = bitbloom_combine_into(self->where, BITBLOOM_REPLACE,
						BITBLOOM_UNION, inputs, 2);

		ASSERT_TRUE(!err || err == -ESTALE);
		/* flock() is not fair, so a loop with no pause could starve the writer. */
		usleep(300);
	} while (pthread_tryjoin_np(writer, NULL));
	ASSERT_OK(bitbloom_open(self->where, 0, &self->object));
	ASSERT_OK(bitbloom_bitmap_count(self->object, &count));
	EXPECT_EQ(200, count);
}

TEST_F(place, refuses_the_wrong_type_and_a_read_only_handle)
{
	struct bitbloom *reader;

	ASSERT_OK(bitbloom_bitmap_create(self->where, 10, 0, &self->object));
	EXPECT_EQ(-EMEDIUMTYPE, bitbloom_bloom_add(self->object, "a", 1));
	EXPECT_EQ(-EMEDIUMTYPE, bitbloom_bloom_test(self->object, "a", 1));
	if (!self->where)
		return;
	EXPECT_EQ(-EEXIST, bitbloom_bitmap_create(self->where, 10, 0, &reader));
	ASSERT_OK(bitbloom_open(self->where, 0, &reader));
	EXPECT_EQ(-EBADF, bitbloom_bitmap_set(reader, 1));
	EXPECT_EQ(-EBADF, bitbloom_flush(reader));
	EXPECT_EQ(0, bitbloom_bitmap_test(reader, 1));
	bitbloom_close(reader);
}

TEST_HARNESS_MAIN
