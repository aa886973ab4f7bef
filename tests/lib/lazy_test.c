// SPDX-License-Identifier: GPL-2.0-only
/* Files too large to load at once must answer as if they had been. */
#include <bitbloom.h>
#include <errno.h>
#include <fcntl.h>
#include "harness.h"
#include <sys/stat.h>

#include "random.h"

#define KEYS 40000
#define BITS 40000001

FIXTURE(file)
{
	char path[256];
	struct bitbloom *whole;
};

FIXTURE_SETUP(file)
{
	snprintf(self->path, sizeof(self->path), "%s/lazy-%d.bb",
		 getenv("TMPDIR") ?: "/tmp", getpid());
}

FIXTURE_TEARDOWN(file)
{
	bitbloom_close(self->whole);
	unlink(self->path);
}

static size_t make_key(uint64_t n, char *key)
{
	return sprintf(key, n % 2 ? "/d%llu/" : "/d%llu/f",
		       (unsigned long long)n);
}

static struct bitbloom *saved_filter(const char *path,
				     struct bitbloom_bloom_spec spec)
{
	struct bitbloom *filter;
	char key[32];

	if (bitbloom_bloom_create(NULL, &spec, 0, &filter))
		return NULL;
	for (uint64_t n = 0; n < KEYS; n++)
		bitbloom_bloom_add(filter, key, make_key(n, key));
	if (!spec.keys)
		bitbloom_bloom_exclude_keys(filter,
					    &(struct bitbloom_key){
						    key, make_key(0, key) },
					    1, NULL, NULL);
	return bitbloom_save(filter, path, BITBLOOM_REPLACE) ? NULL : filter;
}

TEST_F(file, every_kind_of_filter_answers_the_same)
{
	const struct bitbloom_bloom_spec specs[] = {
		{ 3000000 },
		{ 1000000, .keys = BITBLOOM_KEYS_PATH },
		{ 1000000, .kind = BITBLOOM_KIND_COUNTING },
		{ 3000000, .kind = BITBLOOM_KIND_WINDOW, .window_ns = 1ULL << 58 },
		{ 3000000, .kind = BITBLOOM_KIND_GROW },
		{ .bits = BITS, .hashes = 3 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct bitbloom *lazy;
		char key[32];

		bitbloom_close(self->whole);
		self->whole = saved_filter(self->path, specs[i]);
		ASSERT_EQ(0, bitbloom_open(self->path, 0, &lazy));
		/* Enough of them to pass from fetching to loading. */
		for (int round = 0; round < 1000; round++) {
			size_t size = make_key(round ? random_below(2 * KEYS) : 0,
					       key);

			ASSERT_EQ(bitbloom_bloom_test(self->whole, key, size),
				  bitbloom_bloom_test(lazy, key, size));
		}
		bitbloom_close(lazy);
	}
}

TEST_F(file, damage_is_an_error_or_is_not_read)
{
	struct bitbloom_range run;
	struct bitbloom *lazy;
	struct stat status;
	uint64_t set;
	int fd;

	ASSERT_EQ(0, bitbloom_bitmap_create(NULL, BITS, 0, &self->whole));
	ASSERT_EQ(0, bitbloom_bitmap_set_ranges(self->whole,
						&(struct bitbloom_range){
							9000000, BITS - 9000000 },
						1, NULL));
	ASSERT_EQ(0, bitbloom_save(self->whole, self->path, 0));
	ASSERT_EQ(0, bitbloom_open(self->path, 0, &lazy));
	ASSERT_EQ(0, bitbloom_bitmap_runs(lazy, 0, 1, &run, 1, NULL));
	ASSERT_EQ(BITS - 9000000, run.count);
	bitbloom_close(lazy);

	fd = open(self->path, O_RDWR);
	fstat(fd, &status);
	ASSERT_EQ(1, pwrite(fd, "x", 1, status.st_size - 5000));
	ASSERT_EQ(0, bitbloom_open(self->path, 0, &lazy));
	ASSERT_EQ(0, bitbloom_bitmap_test(lazy, 8999999));
	ASSERT_EQ(-EBADMSG, bitbloom_bitmap_test(lazy, BITS - 8 * 4500));
	ASSERT_EQ(-EBADMSG, bitbloom_bitmap_test(lazy, BITS - 8 * 4500));
	ASSERT_EQ(-EBADMSG, bitbloom_bitmap_count(lazy, &set));
	ASSERT_EQ(1, bitbloom_bitmap_test(lazy, 9000000));
	bitbloom_close(lazy);

	/* The last chunk has the padding, which is checked at once. */
	ASSERT_EQ(1, pwrite(fd, "x", 1, status.st_size - 20));
	ASSERT_EQ(-EBADMSG, bitbloom_open(self->path, 0, &lazy));

	for (int change = -1; change <= 1; change += 2) {
		ASSERT_EQ(0, ftruncate(fd, status.st_size + change));
		ASSERT_EQ(-EBADMSG, bitbloom_open(self->path, 0, &lazy));
	}
	close(fd);
}

TEST_F(file, forked_readers_do_not_disturb_each_other)
{
	struct bitbloom *lazy;
	char key[32];
	int status;

	self->whole = saved_filter(self->path,
				   (struct bitbloom_bloom_spec){ 30000000 });
	ASSERT_EQ(0, bitbloom_open(self->path, 0, &lazy));
	for (int child = 0; child < 3; child++) {
		if (fork())
			continue;
		for (int n = 1 + child; n < 3000; n++)
			if (bitbloom_bloom_test(lazy, key, make_key(n, key)) != 1)
				_exit(1);
		_exit(0);
	}
	while (wait(&status) > 0)
		ASSERT_EQ(0, status);
	bitbloom_close(lazy);
}

TEST_HARNESS_MAIN
