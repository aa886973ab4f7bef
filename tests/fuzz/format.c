// SPDX-License-Identifier: GPL-2.0-only
/*
 * The file format. An input that starts as a file does is read as it is. Any other
 * is an image, and gets a file with good checksums around it, written here from
 * docs/format.md. Whatever loads must then work, and save as something that loads.
 */
#include <xxhash.h>

#include "core/image.h"
#include "require.h"
#include "saved.h"

#define CHUNK 4096
#define MOST_CHUNKS 80

static void put64(uint8_t *to, uint64_t value)
{
	value = htole64(value);
	memcpy(to, &value, 8);
}

static size_t wrap(const uint8_t *image, size_t size, uint8_t *file)
{
	size_t chunks = (size + CHUNK - 1) / CHUNK, map = (chunks + 7) / 8,
	       at = 40 + map;
	uint64_t hashes[MOST_CHUNKS], content;

	memset(file, 0, at);
	memcpy(file, "\211BBLOOM\n\1", 9);
	for (size_t i = 0; i < chunks; i++) {
		file[40 + i / 8] |= 1 << i % 8;
		hashes[i] = XXH3_64bits(image + i * CHUNK,
					min_t(size_t, size - i * CHUNK, CHUNK)) +
			    i;
	}
	content = XXH3_64bits(hashes, 8 * chunks);
	put64(file + 16, size);
	put64(file + 24, content);
	put64(file + 32,
	      XXH3_64bits_withSeed(file + 40, map, XXH3_64bits(file, 32)));
	for (size_t i = 0; i < chunks; i++) {
		size_t length = min_t(size_t, size - i * CHUNK, CHUNK);

		memcpy(file + at, image + i * CHUNK, length);
		put64(file + at + length, hashes[i] ^ content);
		at += length + 8;
	}
	return at;
}

static void use_bitmap(struct bitbloom *bitmap)
{
	struct bitbloom_free_space space;
	struct bitbloom_range runs[8];
	uint64_t start;

	require(!bitbloom_bitmap_free_space(bitmap, &space));
	require(!bitbloom_bitmap_runs(bitmap, BITBLOOM_RUNS_TAKE, 0, runs, 8,
				      NULL));
	for (struct bitbloom_request request = { 3 }; request.policy < 4;
	     request.policy++)
		if (!bitbloom_bitmap_alloc(bitmap, &request, &start))
			require(bitbloom_bitmap_test(bitmap, start + 2) == 1);
}

static void use_filter(struct bitbloom *filter, const struct bitbloom_shape *shape)
{
	for (uint8_t n = 0; n < 6; n++) {
		struct bitbloom_prefix prefix = { { 1, n }, 100 + n };
		char path[] = { '/', 'a', '/', 'a' + n };
		struct bitbloom_key key = { path, sizeof(path) };

		if (shape->key_kind == BITBLOOM_KEYS_IP)
			key = (struct bitbloom_key){ &prefix, sizeof(prefix) };
		if (n % 2)
			bitbloom_bloom_exclude_keys(filter, &key, 1, NULL, NULL);
		if (bitbloom_bloom_add(filter, key.data, key.size) >= 0 &&
		    !shape->window_ns && !shape->excluded)
			require(bitbloom_bloom_test(filter, key.data,
						    key.size) == 1);
		bitbloom_bloom_remove_keys(filter, &key, n % 3 == 0, NULL, NULL);
	}
}

static void use(struct bitbloom *object)
{
	struct bitbloom *made = NULL;
	struct bitbloom_comparison sizes;
	struct bitbloom_info info;
	struct saved saved;

	require(!bitbloom_info(object, &info));
	bitbloom_compare(object, object, &sizes);
	if (bitbloom_combine(BITBLOOM_UNION,
			     (struct bitbloom *[]){ object, object }, 2,
			     &made) >= 0)
		bitbloom_close(made);
	if (info.shape.type == BITBLOOM_TYPE_BITMAP)
		use_bitmap(object);
	else
		use_filter(object, &info.shape);
	saved = save_bytes(object);
	require(!load_bytes(saved.bytes, saved.size, &made));
	bitbloom_close(made);
	free(saved.bytes);
	require(!bitbloom_flush(object));
}

/* Large tables take long and show nothing new, even those that are only planned. */
static bool is_small(const struct bitbloom_header *header)
{
	for (u32 i = 0; i <= le32toh(header->more_tables) &&
			i <= le32toh(header->more_allocated) + 6;
	     i++)
		if (le64toh(bb_shapes(header)[i].bits) > 1 << 22)
			return false;
	return bb_image_size(header) <= MOST_CHUNKS * CHUNK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t image[MOST_CHUNKS * CHUNK] __attribute__((aligned(64))),
		file[sizeof(image) + CHUNK];
	struct bitbloom_shape shape;
	struct bitbloom *object;

	if (!size || size > sizeof(image))
		return 0;
	if (*data != 0211) {
		memset(mempcpy(image, data, size), 0, sizeof(image) - size);
		if (!bb_header_check((void *)image) && is_small((void *)image))
			size = bb_image_size((void *)image);
		else if (!bb_header_check((void *)image))
			size = min_t(size_t, size,
				     sizeof(struct bitbloom_header) + 1);
		size = wrap(image, size, file);
		data = file;
	}
	if (load_bytes(data, size, &object))
		return 0;
	require(!bitbloom_shape(object, &shape));
	if (shape.bytes <= sizeof(image))
		use(object);
	bitbloom_close(object);
	return 0;
}
