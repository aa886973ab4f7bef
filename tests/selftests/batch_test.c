// SPDX-License-Identifier: GPL-2.0-only
/* Batches: their results, and how far they say that they got. */
#include "device.h"
#include "random.h"

TEST(bits_are_tested_set_and_cleared)
{
	int fd = create("", bitmap_of(1000));

	EXPECT_EQ(0, test_one(fd, 999));
	EXPECT_EQ(0, set_one(fd, 999));
	EXPECT_EQ(1, set_one(fd, 999));
	EXPECT_EQ(1, test_one(fd, 999));
	EXPECT_EQ(1, on_bit(fd, BITBLOOM_IOC_CLEAR_BITS, 999));
	EXPECT_EQ(0, test_one(fd, 999));
	EXPECT_EQ(-ERANGE, set_one(fd, 1000));
	EXPECT_EQ(-EMEDIUMTYPE, set_one(create("", filter_of(1, 0)), 0));
}

TEST(a_fault_in_mid_batch_reports_true_progress)
{
	struct bitbloom_ioc_bits batch = { .count = 2000 };
	uint64_t *bits = fenced(1000 * sizeof(*bits));
	int fd = create("", bitmap_of(5000));

	for (int i = 0; i < 1000; i++)
		bits[i] = i;
	batch.bits = POINTER(bits);
	EXPECT_EQ(-EFAULT, CALL(fd, SET_BITS, &batch));
	EXPECT_GT(batch.out_done, 0);
	EXPECT_EQ((int64_t)batch.out_done, count_set(fd));

	fd = create("", bitmap_of(5000));
	batch.results = POINTER(fenced(100));
	EXPECT_EQ(-EFAULT, CALL(fd, SET_BITS, &batch));
	EXPECT_EQ((int64_t)batch.out_done, count_set(fd));
}

TEST(runs_come_back_as_they_went_in)
{
	struct bitbloom_range ranges[100], runs[200];
	struct bitbloom_ioc_ranges set = { .count = 100,
					   .ranges = POINTER(ranges) };
	struct bitbloom_ioc_runs list = { .count = 200, .ranges = POINTER(runs) };
	int fd = create("", bitmap_of(10000));

	for (int i = 0; i < 100; i++)
		ranges[i] = (struct bitbloom_range){ 100 * i + 1,
						     1 + random_below(98) };
	ASSERT_EQ(0, CALL(fd, SET_RANGES, &set));
	ASSERT_EQ(0, CALL(fd, RUNS, &list));
	ASSERT_EQ(100, list.out_done);
	EXPECT_EQ(0, memcmp(ranges, runs, sizeof(ranges)));

	list.flags = BITBLOOM_RUNS_FREE;
	ASSERT_EQ(0, CALL(fd, RUNS, &list));
	EXPECT_EQ(101, list.out_done);
	list.from = UINT64_MAX;
	ASSERT_EQ(0, CALL(fd, RUNS, &list));
	EXPECT_EQ(0, list.out_done);

	ranges[50].count = 0;
	EXPECT_EQ(-EINVAL, CALL(fd, CLEAR_RANGES, &set));
	EXPECT_EQ(50, set.out_done);
}

TEST(free_wants_ascending_ranges_in_use)
{
	struct bitbloom_range ranges[] = { { 20, 5 }, { 10, 5 }, { 28, 5 } };
	struct bitbloom_ioc_free release = { .count = 2,
					     .ranges = POINTER(ranges) };
	struct bitbloom_ioc_alloc alloc = { .request.count = 30 };
	int fd = create("", bitmap_of(100));

	ASSERT_EQ(0, CALL(fd, ALLOC, &alloc));
	EXPECT_EQ(-EINVAL, CALL(fd, FREE, &release));
	EXPECT_TRUE(reason_has(fd, "ascend"));
	release.ranges = POINTER(ranges + 1);
	EXPECT_EQ(-EALREADY, CALL(fd, FREE, &release));
	EXPECT_EQ(30, release.out_block);
	release.count = BITBLOOM_MAX_FREE_RANGES + 1;
	EXPECT_EQ(-EINVAL, CALL(fd, FREE, &release));
	EXPECT_EQ(30, count_set(fd));
}

TEST(a_full_filter_says_how_many_keys_went_in)
{
	uint32_t keys[1000];
	uint8_t found[1000];
	struct bitbloom_ioc_keys batch = { .count = 1000,
					   .keys = POINTER(keys),
					   .key_size = 4,
					   .results = POINTER(found) };
	int fd = create("", filter_of(300, 1));

	for (int i = 0; i < 1000; i++)
		keys[i] = i / 2;
	EXPECT_EQ(-ENOSPC, CALL(fd, ADD_KEYS, &batch));
	ASSERT_EQ(600, batch.out_done);
	for (int i = 0; i < 600; i++)
		ASSERT_EQ(i % 2, found[i]);
	ASSERT_EQ(0, CALL(fd, TEST_KEYS, &batch));
	for (int i = 0; i < 1000; i++)
		ASSERT_EQ(i < 600, found[i]);
}

TEST(keys_from_one_byte_to_16_mib)
{
	uint32_t sizes[] = { 1, BITBLOOM_MAX_KEY_SIZE, 7,
			     BITBLOOM_MAX_KEY_SIZE + 1 };
	char *bytes = fenced(BITBLOOM_MAX_KEY_SIZE + 8);
	uint8_t found[4];
	struct bitbloom_ioc_keys batch = {
		.count = 4,
		.keys = POINTER(bytes),
		.key_sizes = POINTER(sizes),
		.results = POINTER(found),
	};
	int fd = create("", filter_of(300, 1));

	EXPECT_EQ(-EMSGSIZE, CALL(fd, ADD_KEYS, &batch));
	EXPECT_EQ(3, batch.out_done);
	sizes[3] = 0;
	EXPECT_EQ(-EMSGSIZE, CALL(fd, TEST_KEYS, &batch));
	EXPECT_EQ(0, memcmp(found, "\1\1\1", 3));

	sizes[3] = 100000;
	bytes[BITBLOOM_MAX_KEY_SIZE / 2] = 1;
	EXPECT_EQ(-EFAULT, CALL(fd, TEST_KEYS, &batch));
	EXPECT_EQ(3, batch.out_done);
	EXPECT_EQ(0, memcmp(found, "\1\0\1", 3));

	batch.key_size = 1;
	EXPECT_EQ(-EINVAL, CALL(fd, ADD_KEYS, &batch));
	batch.key_size = 0;
	batch.reserved = 1;
	EXPECT_EQ(-EINVAL, CALL(fd, ADD_KEYS, &batch));
}

TEST(an_endless_batch_can_be_killed)
{
	size_t size = sizeof(size) > 4 ? 1ULL << 36 : 1ULL << 31;
	void *zeros = mmap(NULL, size, PROT_READ,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct bitbloom_ioc_bits batch = { .count = size / 8,
					   .bits = POINTER(zeros) };
	int fd = create("", bitmap_of(10)), status;
	pid_t child = fork();

	if (!child)
		_exit(CALL(fd, SET_BITS, &batch));
	while (!test_one(fd, 0))
		usleep(1000);
	/* Other writers get a turn meanwhile. */
	EXPECT_EQ(0, set_one(fd, 1));
	kill(child, SIGKILL);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_TRUE(WIFSIGNALED(status));
}

TEST(an_excluded_key_is_absent_until_it_is_added)
{
	uint8_t found[2];
	struct bitbloom_ioc_keys keys = { .count = 2,
					  .keys = POINTER("ab"),
					  .key_size = 1,
					  .results = POINTER(found) };
	int fd = create("", filter_of(9, 0));

	ASSERT_EQ(0, CALL(fd, ADD_KEYS, &keys));
	keys.count = 1;
	ASSERT_EQ(0, CALL(fd, EXCLUDE_KEYS, &keys));
	keys.count = 2;
	ASSERT_EQ(0, CALL(fd, TEST_KEYS, &keys));
	EXPECT_EQ(0, memcmp(found, "\0\1", 2));
	ASSERT_EQ(0, CALL(fd, ADD_KEYS, &keys));
	EXPECT_EQ(0, memcmp(found, "\0\1", 2));
	ASSERT_EQ(0, CALL(fd, TEST_KEYS, &keys));
	EXPECT_EQ(0, memcmp(found, "\1\1", 2));
}

TEST_HARNESS_MAIN
