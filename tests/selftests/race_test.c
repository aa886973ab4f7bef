// SPDX-License-Identifier: GPL-2.0-only
/* Readers and writers, while objects change hands under them. */
#include <bitbloom.h>
#include <pthread.h>
#include <stdatomic.h>

#include "device.h"
#include "random.h"

#define KEYS 3000
#define BLOCKS 20000

static uint64_t keys[KEYS];
static atomic_bool stop;
static atomic_ulong faults, rounds;

static int on_keys(int fd, unsigned long command, uint8_t *found)
{
	struct bitbloom_ioc_keys batch = {
		.size = sizeof(batch),
		.count = KEYS,
		.keys = POINTER(keys),
		.key_size = 8,
		.results = POINTER(found),
	};

	return call(fd, command, &batch);
}

static void *look_up_by_ioctl(void *unused)
{
	int fd = open_name(name_of("live"));
	uint8_t found[KEYS];

	for (; !stop; rounds++)
		faults += on_keys(fd, BITBLOOM_IOC_TEST_KEYS, found) ||
			  memchr(found, 0, KEYS);
	return NULL;
}

static void *look_up_by_mapping(void *filter)
{
	uint8_t found[KEYS];

	for (; !stop; rounds++)
		faults += bitbloom_bloom_test_array(filter, keys, 8, KEYS,
						    found, NULL) ||
			  memchr(found, 0, KEYS);
	return NULL;
}

static void *save_and_look_up(void *filter)
{
	for (; !stop; rounds++) {
		struct bitbloom *copy = NULL;

		faults += bitbloom_clone(filter, &copy) ||
			  bitbloom_bloom_test(copy, keys, 8) != 1;
		bitbloom_close(copy);
	}
	return NULL;
}

/* The usual refresh: fill a spare, swap it in, and empty what came out. */
static int refresh(uint32_t round)
{
	int fd = create("spare", filter_of(KEYS + round % 3 * 500, round));
	struct bitbloom_ioc_flush flush = {};

	return on_keys(fd, BITBLOOM_IOC_ADD_KEYS, NULL)		     ?:
		       swap_names(name_of("live"), name_of("spare")) ?:
		       CALL(fd, FLUSH, &flush)			     ?:
		       destroy("spare")				     ?:
								       close(fd);
}

TEST(no_false_negative_during_swaps)
{
	void *(*const readers[])(void *) = { look_up_by_ioctl, look_up_by_mapping,
					     look_up_by_mapping,
					     save_and_look_up };
	pthread_t threads[ARRAY_SIZE(readers)];
	struct bitbloom *filter;

	random_bytes(keys, sizeof(keys));
	ASSERT_EQ(0, on_keys(create("live", filter_of(KEYS, 0)),
			     BITBLOOM_IOC_ADD_KEYS, NULL));
	ASSERT_EQ(0, bitbloom_open("live", 0, &filter));
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		ASSERT_EQ(0,
			  pthread_create(&threads[i], NULL, readers[i], filter));
	for (int round = 0; round < 100; round++)
		EXPECT_EQ(0, refresh(round));
	stop = true;
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		pthread_join(threads[i], NULL);

	EXPECT_EQ(0, faults + 0);
	EXPECT_GT(rounds + 0, 100);
	EXPECT_EQ(0, destroy("live"));
	EXPECT_EQ(-EIDRM, bitbloom_bloom_test(filter, keys, 8));
}

static void *allocate_and_free(void *shared)
{
	static atomic_bool taken[BLOCKS];
	int fd = *(int *)shared;

	for (int round = 0; round < 3000; round++) {
		struct bitbloom_ioc_alloc alloc = {
			.request = { random_size(200), .policy = round % 4 }
		};
		struct bitbloom_range range;
		struct bitbloom_ioc_free release = { .count = 1,
						     .ranges = POINTER(&range) };

		faults += !!CALL(fd, ALLOC, &alloc);
		range = (struct bitbloom_range){ alloc.out_start,
						 alloc.request.count };
		for (uint64_t i = 0; i < range.count; i++)
			faults += atomic_exchange(&taken[range.start + i], true);
		for (uint64_t i = 0; i < range.count; i++)
			taken[range.start + i] = false;
		faults += !!CALL(fd, FREE, &release);
	}
	return NULL;
}

TEST(no_block_is_given_out_twice)
{
	int fd = create("", bitmap_of(BLOCKS));
	pthread_t threads[4];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL,
					    allocate_and_free, &fd));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(0, faults + 0);
	EXPECT_EQ(0, count_set(fd));
}

/* Each call may lose a race, but only in the ways that the header allows. */
static void *churn(void *seed)
{
	const char *names[] = { "x", "y" };

	random_state += (uintptr_t)seed;
	for (int round = 0; round < 150; round++) {
		struct bitbloom_header header =
			bitmap_of(100 + random_below(100000));
		int first = random_below(2);
		int fd = load(names[first], &header, sizeof(header),
			      BITBLOOM_CREATE_REPLACE);
		const volatile char *mapping = mmap(NULL, 1, PROT_READ,
						    MAP_SHARED, fd, 0);
		int swapped = swap_names(name_of(names[first]),
					 name_of(names[!first]));
		int was = set_one(fd, 5),
		    gone = random_below(3) ? 0 : destroy(names[first]);

		faults += fd < 0 || (swapped && swapped != -ENOENT) ||
			  (was < 0 && was != -EIDRM) ||
			  (gone && gone != -ENOENT);
		close(fd);
		if (mapping != MAP_FAILED) {
			faults += *mapping != BITBLOOM_TYPE_BITMAP;
			munmap((void *)mapping, 1);
		}
	}
	return NULL;
}

TEST(names_survive_being_fought_over)
{
	pthread_t threads[4];

	for (uintptr_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, churn, (void *)i));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(0, faults + 0);
	destroy("x");
	destroy("y");
}

TEST_HARNESS_MAIN
