// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files in tests/data must open and answer right for ever. Making them again
 * must give the same bytes, on any machine; so every machine reads what every
 * other writes.
 *
 * To add one, add a sample below and run this with STORE=1.
 */
#include <fcntl.h>

#include "harness.h"
#include "saved.h"

#define KEYS 60
/* Longer than the time since 1970, so that the clock stays in its first window. */
#define WINDOW_NS (1ULL << 62)

static const struct sample {
	const char *name;
	struct bitbloom_bloom_spec spec;
	bool whitelist;
} filters[] = {
	{ "plain", { 100, 1e-4 } },
	{ "four-lanes", { 2000, 0.1 } },
	{ "textbook", { .bits = 2001, .hashes = 5 } },
	{ "whitelist", { 100, 1e-4 }, true },
	{ "ip", { 100, .keys = BITBLOOM_KEYS_IP } },
	{ "path", { 100, .keys = BITBLOOM_KEYS_PATH } },
	{ "grow", { 10, 1e-4, .kind = BITBLOOM_KIND_GROW } },
	{ "counting", { 100, 1e-4, .kind = BITBLOOM_KIND_COUNTING } },
	{ "window",
	  { 100, 1e-4, .kind = BITBLOOM_KIND_WINDOW, .window_ns = WINDOW_NS } },
};

static const char *path_of(const char *name)
{
	static char path[64];

	snprintf(path, sizeof(path), "tests/data/%s.bb", name);
	return path;
}

/* Entry @n or, with @inside, something that it covers. */
static size_t make_key(enum bitbloom_keys kind, int n, bool inside, void *key)
{
	char text[64];

	if (kind == BITBLOOM_KEYS_PATH)
		return sprintf(key, "/srv/user%d/%s", n,
			       inside ? "notes.txt" : "");
	if (kind == BITBLOOM_KEYS_BYTES)
		return sprintf(key, "key %0*d", n % 30, n);
	sprintf(text, n % 2 ? "2001:db8:%d::7%s" : "10.0.%d.7%s", n,
		inside ? "" :
		n % 2  ? "/48" :
			 "/24");
	if (!inside)
		*strrchr(text, '7') = '0';
	return bitbloom_parse_addresses(text, strlen(text), key) *
	       sizeof(struct bitbloom_prefix);
}

static void compare_with_stored(struct __test_metadata *_metadata,
				struct bitbloom *made, const char *name,
				struct bitbloom **stored)
{
	struct saved saved = save_bytes(made);
	static char bytes[1 << 16];
	int fd;

	if (getenv("STORE"))
		bitbloom_save(made, path_of(name), 0);
	fd = open(path_of(name), O_RDONLY);
	EXPECT_TRUE(read(fd, bytes, sizeof(bytes)) == saved.size &&
		    !memcmp(bytes, saved.bytes, saved.size))
	TH_LOG("%s differs", path_of(name));
	close(fd);
	free(saved.bytes);
	bitbloom_close(made);
	ASSERT_EQ(0, bitbloom_open(path_of(name), 0, stored));
}

TEST(every_kind_of_filter)
{
	for (const struct sample *sample = filters;
	     sample < filters + ARRAY_SIZE(filters); sample++) {
		struct bitbloom_prefix key[BITBLOOM_MAX_PREFIXES];
		struct bitbloom_bloom_spec spec = sample->spec;
		struct bitbloom *filter;

		spec.seed = 2027;
		spec.has_seed = 1;
		ASSERT_EQ(0, bitbloom_bloom_create(NULL, &spec, 0, &filter));
		for (int n = 0; n < KEYS; n++)
			ASSERT_EQ(0, bitbloom_bloom_add(filter, key,
							make_key(spec.keys, n,
								 false, key)));
		if (sample->whitelist)
			ASSERT_EQ(0, bitbloom_bloom_exclude_keys(
					     filter,
					     &(struct bitbloom_key){
						     key, make_key(0, 0, false,
								   key) },
					     1, NULL, NULL));
		compare_with_stored(_metadata, filter, sample->name, &filter);
		for (int n = 0; n < 2 * KEYS; n++) {
			EXPECT_EQ(n < KEYS && (n || !sample->whitelist),
				  bitbloom_bloom_test(filter, key,
						      make_key(spec.keys, n,
							       true, key)))
			TH_LOG("%s, key %d", sample->name, n);
		}
		bitbloom_close(filter);
	}
}

TEST(every_kind_of_bitmap)
{
	static const char *const names[] = { "bitmap", "disk", "ipv4" };
	const struct bitbloom_range set[] = { { 3, 70 }, { 99990, 11 } },
				    expected[] = { { 3, 75 }, { 99990, 11 } };

	for (int i = 0; i < 3; i++) {
		struct bitbloom_range runs[3];
		struct bitbloom_shape shape;
		struct bitbloom *bitmap;
		uint64_t start;
		size_t count;

		ASSERT_EQ(0,
			  i == 2 ? bitbloom_ipv4_create(NULL, 0, &bitmap) :
				   bitbloom_disk_create(NULL, 100001, 4096 * i,
							i ? BITBLOOM_WRITES_ONLY :
							    0,
							&bitmap));
		ASSERT_EQ(0, bitbloom_bitmap_set_ranges(bitmap, set, 2, NULL));
		ASSERT_EQ(0, bitbloom_bitmap_alloc(bitmap,
						   &(struct bitbloom_request){ 5 },
						   &start));
		compare_with_stored(_metadata, bitmap, names[i], &bitmap);
		ASSERT_EQ(0, bitbloom_bitmap_runs(bitmap, 0, 0, runs, 3, &count) ?:
				     bitbloom_shape(bitmap, &shape));
		EXPECT_TRUE(count == 2 &&
			    !memcmp(runs, expected, sizeof(expected)));
		EXPECT_TRUE(shape.cursor == 78 &&
			    shape.block_size == (i == 1 ? 4096 : 0) &&
			    shape.writes_only == (i == 1));
		bitbloom_close(bitmap);
	}
}

TEST_HARNESS_MAIN
