// SPDX-License-Identifier: GPL-2.0-only
/* A damaged file is an error, never an answer. */
#include <xxhash.h>

#include "harness.h"
#include "saved.h"

#define PREAMBLE 40
#define RECORD (4096 + 8)

/* Five chunks, of which the first, the third and the short last are stored. */
static struct saved sample(uint64_t marker)
{
	const uint64_t bits[] = { 3, marker, 139999 };
	struct bitbloom *bitmap;
	struct saved saved;

	if (bitbloom_bitmap_create(NULL, 140000, 0, &bitmap) ||
	    bitbloom_bitmap_set_bits(bitmap, bits, 3, NULL, NULL))
		abort();
	saved = save_bytes(bitmap);
	bitbloom_close(bitmap);
	return saved;
}

TEST(the_layout_is_as_documented)
{
	struct saved saved = sample(70000);
	uint64_t image_size = 192 + 140288 / 8, word;
	struct bitbloom *bitmap;

	ASSERT_EQ(PREAMBLE + 1 + 2 * RECORD + image_size % 4096 + 8, saved.size);
	EXPECT_EQ(0, memcmp(saved.bytes, "\211BBLOOM\n\1\0\0\0\0\0\0\0", 16));
	memcpy(&word, saved.bytes + 16, 8);
	EXPECT_EQ(image_size, le64toh(word));
	EXPECT_EQ(0x15, saved.bytes[PREAMBLE]);
	EXPECT_EQ(1 << 3, saved.bytes[PREAMBLE + 1 + 192]);

	ASSERT_EQ(0, load_bytes(saved.bytes, saved.size, &bitmap));
	EXPECT_EQ(1, bitbloom_bitmap_test(bitmap, 70000));
	EXPECT_EQ(0, bitbloom_bitmap_test(bitmap, 40000));
}

TEST(cut_short_at_any_length_or_extended)
{
	struct saved saved = sample(70000);
	struct bitbloom *bitmap;

	for (size_t size = 0; size < saved.size; size++)
		ASSERT_EQ(-EBADMSG, load_bytes(saved.bytes, size, &bitmap));
	saved.bytes = realloc(saved.bytes, saved.size + 1);
	saved.bytes[saved.size] = 0;
	EXPECT_EQ(-EBADMSG, load_bytes(saved.bytes, saved.size + 1, &bitmap));
}

TEST(any_byte_changed)
{
	struct saved saved = sample(70000);
	struct bitbloom *bitmap;

	for (size_t at = 0; at < saved.size; at++) {
		for (int bit = at < 64 ? 0 : at % 8; bit < 8;
		     bit += at < 64 ? 1 : 8) {
			saved.bytes[at] ^= 1 << bit;
			ASSERT_EQ(-EBADMSG,
				  load_bytes(saved.bytes, saved.size, &bitmap));
			saved.bytes[at] ^= 1 << bit;
		}
	}
}

TEST(a_chunk_from_another_file)
{
	struct saved saved = sample(70000), other = sample(70001);
	struct bitbloom *bitmap;

	memcpy(saved.bytes + PREAMBLE + 1 + RECORD,
	       other.bytes + PREAMBLE + 1 + RECORD, RECORD);
	EXPECT_EQ(-EBADMSG, load_bytes(saved.bytes, saved.size, &bitmap));
}

/* Change a byte of a stored chunk, and mend the chunk's checksum. */
static int load_forged(size_t record, uint64_t chunk, size_t at,
		       unsigned char byte)
{
	struct saved saved = sample(70000);
	unsigned char *bytes = saved.bytes + PREAMBLE + 1 + record * RECORD;
	size_t size = record < 2 ? 4096 : saved.bytes + saved.size - 8 - bytes;
	struct bitbloom *bitmap;
	uint64_t checksum;

	bytes[at] = byte;
	memcpy(&checksum, saved.bytes + 24, 8);
	checksum ^= htole64(XXH3_64bits(bytes, size) + chunk);
	memcpy(bytes + size, &checksum, 8);
	return load_bytes(saved.bytes, saved.size, &bitmap);
}

TEST(good_checksums_do_not_excuse_bad_content)
{
	EXPECT_EQ(0, load_forged(0, 0, 200, 0xff));
	EXPECT_EQ(-EBADMSG,
		  load_forged(0, 0, offsetof(struct bitbloom_header, type), 9));
	EXPECT_EQ(-EBADMSG,
		  load_forged(0, 0,
			      offsetof(struct bitbloom_header, cursor) + 3, 1));
	EXPECT_EQ(-EBADMSG,
		  load_forged(0, 0,
			      offsetof(struct bitbloom_header, table.bits) + 3,
			      1));
	EXPECT_EQ(-EBADMSG,
		  load_forged(0, 0,
			      offsetof(struct bitbloom_header, reserved[0]), 1));
	EXPECT_EQ(-EBADMSG, load_forged(2, 4, (192 + 140000 / 8) % 4096, 1));
	EXPECT_NE(NULL, strstr(bitbloom_last_error(), "past the end"));
}

TEST_HARNESS_MAIN
