// SPDX-License-Identifier: GPL-2.0-only
/* The core's hash and filter. */
#include "core/hash.h"
#include "core/image.h"
#include "harness.h"
#include "random.h"

#define KEYS 3000

/* lookup3's published hashlittle2() values, as c and b. */
TEST(digest_is_two_words_of_lookup3)
{
	static const char key[] = "Four score and seven years ago";

	EXPECT_EQ((u64)BB_HASH_HIGH(0xce7226e6U, 30) << 32 | 0x17770551,
		  bb_digest(key, 30, 0));
	EXPECT_EQ((u64)BB_HASH_HIGH(0x6cbea4b3U, 30) << 32 | 0xcd628161,
		  bb_digest(key, 30, 1));
}

TEST(keys_that_collide_in_jhash_get_different_digests)
{
	for (u32 seed = 0; seed < 100; seed++) {
		u64 a = bb_digest("/tmp/abc/de", 11, seed),
		    b = bb_digest(".tmp.abc.de", 12, seed);

		ASSERT_EQ((u32)a, (u32)b);
		ASSERT_NE(a, b);
	}
}

TEST(hashing_in_parts_changes_nothing)
{
	for (u32 size = 1; size < 100; size++) {
		u32 head = random_below(size) / BB_HASH_BLOCK * BB_HASH_BLOCK;
		struct bb_hash hash = bb_hash_begin(size, 7);
		u8 *key = malloc(size);

		random_bytes(key, size);
		bb_hash_blocks(&hash, key, head);
		EXPECT_EQ(bb_digest(key, size, 7),
			  bb_hash_end(&hash, key + head, size - head));
		free(key);
	}
}

FIXTURE(filter)
{
	struct bb_image image;
	u64 digests[KEYS];
	u8 found[KEYS];
};

FIXTURE_VARIANT(filter)
{
	u64 bits;
	u32 probes, lanes;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(filter, textbook) { 20011, 3, 1 };
FIXTURE_VARIANT_ADD(filter, two_lanes) { 20480, 1, 2 };
FIXTURE_VARIANT_ADD(filter, four_lanes) { 20480, 2, 4 };
FIXTURE_VARIANT_ADD(filter, eight_lanes) { 20480, 1, 8 };
FIXTURE_VARIANT_ADD(filter, prefetched) { 1 << 23, 3, 8 };
/* clang-format on */

FIXTURE_SETUP(filter)
{
	struct bitbloom_header header = {
		.type = cpu_to_le32(BITBLOOM_TYPE_BLOOM),
		.table.bits = cpu_to_le64(variant->bits),
		.table.probes = cpu_to_le32(variant->probes),
		.table.lanes = cpu_to_le32(variant->lanes),
	};
	void *memory = calloc(bb_memory_size(&header), 1);

	ASSERT_EQ(NULL, bb_header_check(&header));
	bb_image_init(&self->image, memcpy(memory, &header, sizeof(header)));
	for (size_t i = 0; i < KEYS; i++)
		self->digests[i] = scramble(random_below(KEYS));
}

FIXTURE_TEARDOWN(filter)
{
	EXPECT_EQ(NULL, bb_header_check(self->image.header));
	EXPECT_EQ(NULL, bb_image_check(&self->image));
	free(self->image.header);
}

/* Test and add as docs/format.md words it, on a byte for each bit. */
static bool model_add(u8 *bits, const FIXTURE_VARIANT(filter) * shape, u64 digest)
{
	u64 state = digest ^ 0x9e3779b97f4a7c15;
	u64 width = shape->lanes > 1 ? 512 / shape->lanes : 1;
	u64 lines = shape->bits / width / shape->lanes;
	bool found = true;

	for (u32 probe = 0; probe < shape->probes; probe++) {
		u64 line, pattern;

		state = (state ^ state >> 32) * 0xd6e8feb86659fd93;
		line = (__uint128_t)state * lines >> 64;
		state = (state ^ state >> 32) * 0xd6e8feb86659fd93;
		pattern = state >> 16;
		for (u32 lane = 0; lane < shape->lanes; lane++, pattern /= width) {
			u8 *bit = &bits[(line * shape->lanes + lane) * width +
					pattern % width];

			found &= *bit;
			*bit = 1;
		}
	}
	return found;
}

TEST_F(filter, sets_the_bits_that_the_format_describes)
{
	u8 *model = calloc(variant->bits, 1);
	u64 fresh = 0, wrong = 0;

	ASSERT_EQ(KEYS, bb_filter_add(&self->image.filter, &bb_scalar_ops,
				      self->digests, KEYS, self->found));
	for (size_t i = 0; i < KEYS; i++) {
		ASSERT_EQ(model_add(model, variant, self->digests[i]),
			  self->found[i]);
		fresh += !self->found[i];
	}
	for (u64 bit = 0; bit < variant->bits; bit++)
		wrong += model[bit] != bb_test_bit(self->image.words, bit);
	EXPECT_EQ(0, wrong);
	EXPECT_EQ(fresh, le64_to_cpu(self->image.header->table.count));

	bb_filter_test(&self->image.filter, &bb_scalar_ops, self->digests, KEYS,
		       self->found);
	EXPECT_EQ(NULL, memchr(self->found, 0, KEYS));
	free(model);
}

TEST_F(filter, stops_at_the_first_new_key_past_capacity)
{
	struct bb_filter *filter = &self->image.filter;
	u8 *model = calloc(variant->bits, 1);
	size_t expected = 0;
	u64 before, after;

	for (u64 fresh = 0;
	     (fresh += !model_add(model, variant, self->digests[expected])) <=
	     1000;)
		expected++;
	filter->shapes->capacity = cpu_to_le64(1000);
	ASSERT_EQ(expected, bb_filter_add(filter, &bb_scalar_ops, self->digests,
					  KEYS, self->found));

	bb_count_bits(self->image.words, variant->bits, &before);
	EXPECT_EQ(expected, bb_filter_add(filter, &bb_scalar_ops, self->digests,
					  KEYS, self->found));
	bb_count_bits(self->image.words, variant->bits, &after);
	EXPECT_EQ(before, after);
	EXPECT_EQ(1000, le64_to_cpu(filter->shapes->count));
	free(model);
}

TEST_HARNESS_MAIN
