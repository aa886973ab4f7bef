// SPDX-License-Identifier: GPL-2.0-only
/* The core's bitmap and allocator against the naive model. */
#include "core/alloc.h"
#include "core/image.h"
#include "harness.h"
#include "model.h"

FIXTURE(bitmap)
{
	struct bb_image image;
	struct bb_bitmap *map;
	struct model model;
};

/* @most is the longest range, and so decides how fine the fragments get. */
FIXTURE_VARIANT(bitmap)
{
	u64 blocks, most, steps;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(bitmap, one_block) { 1, 1, 200 };
FIXTURE_VARIANT_ADD(bitmap, odd_word) { 67, 67, 20000 };
FIXTURE_VARIANT_ADD(bitmap, one_leaf) { 8192, 300, 20000 };
FIXTURE_VARIANT_ADD(bitmap, leaf_and_a_bit) { 8193, 8193, 20000 };
FIXTURE_VARIANT_ADD(bitmap, fine) { 70001, 150, 20000 };
FIXTURE_VARIANT_ADD(bitmap, four_levels) { 600011, 5000, 8000 };
FIXTURE_VARIANT_ADD(bitmap, coarse) { 5000000, 3000000, 800 };
/* clang-format on */

FIXTURE_SETUP(bitmap)
{
	struct bitbloom_header header = {
		.type = cpu_to_le32(BITBLOOM_TYPE_BITMAP),
		.table.bits = cpu_to_le64(variant->blocks),
	};
	/* Exactly this size, so that the sanitizer sees any step outside. */
	void *memory = calloc(bb_memory_size(&header), 1);

	ASSERT_EQ(NULL, bb_header_check(&header));
	bb_image_init(&self->image, memcpy(memory, &header, sizeof(header)));
	self->map = &self->image.bitmap;
	self->model = model_new(variant->blocks);
}

FIXTURE_TEARDOWN(bitmap)
{
	const u8 *bytes = (u8 *)self->image.words;
	u64 wrong = 0, expected = 0, counted;

	for (u64 block = 0; block < variant->blocks; block++) {
		wrong += (bytes[block / 8] >> block % 8 & 1) !=
			 self->model.used[block];
		expected += self->model.used[block];
	}
	EXPECT_EQ(0, wrong);
	EXPECT_EQ(0, bb_count_bits(self->image.words, variant->blocks, &counted));
	EXPECT_EQ(expected, counted);
	EXPECT_EQ(NULL, bb_image_check(&self->image));
	free(self->image.header);
	free(self->model.used);
}

static void fill_both(FIXTURE_DATA(bitmap) * self, u64 most)
{
	struct bitbloom_range range = random_range(self->model.blocks, most);
	bool value = random_below(2);

	bb_bitmap_fill(self->map, &range, value);
	model_fill(&self->model, range, value);
}

/* Whether the core said what the bit was before. */
static bool change_bit(FIXTURE_DATA(bitmap) * self)
{
	enum bb_bit_action action = random_below(3);
	u64 bit = random_below(self->model.blocks);
	u8 expected = self->model.used[bit], before;
	size_t done;

	if (action != BB_TEST)
		self->model.used[bit] = action == BB_SET;
	return !bb_bitmap_bits(self->map, action, &bit, 1, &before, &done) &&
	       done == 1 && before == expected;
}

TEST_F(bitmap, bits_ranges_and_runs)
{
	for (u64 step = 0; step < variant->steps; step++) {
		u64 from = random_below(variant->blocks + 1);
		struct bitbloom_range runs[3];
		bool value = random_below(2);
		size_t done;

		fill_both(self, variant->most);
		ASSERT_TRUE(change_bit(self));
		ASSERT_EQ(0, bb_bitmap_runs(self->map, value, from, runs, 3,
					    &done));
		for (size_t i = 0; i < 3; i++) {
			struct bitbloom_range run = model_run(&self->model,
							      from, value);

			ASSERT_EQ(run.count, i < done ? runs[i].count : 0);
			ASSERT_EQ(run.start,
				  i < done ? runs[i].start : variant->blocks);
			from = run.start + run.count;
		}
	}
}

TEST_F_TIMEOUT(bitmap, allocates_as_the_model_does, 120)
{
	u64 granted = 0, refused = 0;

	for (u64 step = 0; step < variant->steps; step++) {
		struct bitbloom_request request =
			random_request(variant->blocks, variant->most);
		struct bitbloom_range range = random_range(variant->blocks,
							   variant->most);
		u64 expected = model_alloc(&self->model, &request),
		    start = NOWHERE, fault;

		ASSERT_EQ(NULL, bb_request_check(&request));
		ASSERT_EQ(expected == NOWHERE ? -ENOSPC : 0,
			  bb_alloc(self->map, &request, &start));
		ASSERT_EQ(expected, start)
		TH_LOG("step %llu, policy %u", (unsigned long long)step,
		       request.policy);
		*(start == NOWHERE ? &refused : &granted) += 1;

		ASSERT_EQ(model_free(&self->model, range) ? 0 : -EALREADY,
			  bb_free(self->map, &range, 1, &fault));
		if (random_below(2))
			fill_both(self, variant->most);
		if (!random_below(4))
			ASSERT_TRUE(change_bit(self));
	}
	EXPECT_GT(granted, 0);
	EXPECT_GT(refused, 0);
}

TEST_F(bitmap, flush_frees_every_block)
{
	struct bitbloom_request all = { variant->blocks,
					.policy = BITBLOOM_NEXT_FIT };
	u64 start = NOWHERE;

	ASSERT_EQ(0, bb_alloc(self->map, &all, &start));
	ASSERT_EQ(-ENOSPC, bb_alloc(self->map, &all, &start));
	bb_image_flush(&self->image, self->image.header);
	ASSERT_EQ(0, bb_alloc(self->map, &all, &start));
	ASSERT_EQ(model_alloc(&self->model, &all), start);
}

TEST_F(bitmap, refuses_what_is_past_the_end)
{
	const struct bitbloom_range bad[] = {
		{ variant->blocks, 1 },
		{ 0, variant->blocks + 1 },
		{ 1, U64_MAX },
		{ U64_MAX, 2 },
	};
	size_t done;
	u64 fault;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-ERANGE, bb_bitmap_fill_ranges(self->map, &bad[i], 1,
							 true, &done));
		EXPECT_EQ(-ERANGE, bb_free(self->map, &bad[i], 1, &fault));
	}
}

TEST(classes_cover_every_length_in_order)
{
	for (u64 length = 1; length < 40000; length++) {
		u32 size_class = bb_class_of(length);

		ASSERT_LE(bb_class_floor(size_class), length);
		if (size_class < BB_CLASSES - 1)
			ASSERT_GT(bb_class_floor(size_class + 1), length);
	}
	EXPECT_EQ(BB_CLASSES - 1, bb_class_of(BITBLOOM_MAX_BITS));
}

TEST(summary_is_under_five_percent)
{
	for (u64 bits = 1 << 20; bits <= BITBLOOM_MAX_BITS; bits *= 2)
		EXPECT_LE(bb_summary_size(bits), bits / 8 / 20);
}

TEST_HARNESS_MAIN
