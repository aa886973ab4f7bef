// SPDX-License-Identifier: GPL-2.0-only
/* Calls that would run for minutes let others run, and end when killed. */
#include <sched.h>
#include <time.h>

#include "device.h"

#define BITS (1ULL << 26)
#define ZEROS_BYTES (1ULL << 36)
#define RANGES 100000

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* Pages that are never written take no memory. */
static uint64_t zeros(void)
{
	return POINTER(mmap(NULL, ZEROS_BYTES, PROT_READ,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

static int repeat_bits(void)
{
	struct bitbloom_ioc_bits bits = { .count = ZEROS_BYTES / 8,
					  .bits = zeros() };

	return CALL(create("", bitmap_of(1)), SET_BITS, &bits);
}

static int repeat_ranges(void)
{
	static struct bitbloom_range all[RANGES];
	struct bitbloom_ioc_ranges ranges = { .count = RANGES,
					      .ranges = POINTER(all) };

	for (int i = 0; i < RANGES; i++)
		all[i].count = BITS;
	return CALL(create("", bitmap_of(BITS)), SET_RANGES, &ranges);
}

static int add_long_keys(void)
{
	struct bitbloom_ioc_keys keys = { .count = ZEROS_BYTES /
						   BITBLOOM_MAX_KEY_SIZE,
					  .keys = zeros(),
					  .key_size = BITBLOOM_MAX_KEY_SIZE };

	return CALL(create("", filter_of(10, 0)), ADD_KEYS, &keys);
}

/* The dearest lookup that a header can ask for: every length, and 64 lines for each. */
static int test_prefixes(void)
{
	static struct bitbloom_prefix prefixes[RANGES];
	struct bitbloom_ioc_keys keys = { .count = RANGES,
					  .keys = POINTER(prefixes),
					  .key_size = sizeof(*prefixes) };
	struct bitbloom_header header = filter_of(10, 0);
	int fd, err;

	header.keys = htole32(BITBLOOM_KEYS_IP);
	header.table.probes = htole32(BITBLOOM_MAX_PROBES);
	memset(header.levels, 0xff, 2 * sizeof(header.levels[0][0]));
	for (int i = 0; i < RANGES; i++)
		prefixes[i].length = 128;
	fd = create("", header);
	do
		err = CALL(fd, TEST_KEYS, &keys);
	while (!err);
	return err;
}

/* On one CPU, so that this process runs only if the call gives way. */
static void interrupt(struct __test_metadata *_metadata, int (*work)(void))
{
	cpu_set_t one = {};
	double start;
	int status;
	pid_t child;

	CPU_SET(0, &one);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one), &one));
	child = fork();
	if (!child)
		_exit(-work());
	start = now();
	sleep(1);
	kill(child, SIGKILL);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(SIGKILL, status);
	EXPECT_LT(now() - start, 8.0);
}

TEST(a_batch_of_bits)
{
	interrupt(_metadata, repeat_bits);
}

TEST(a_batch_of_ranges)
{
	interrupt(_metadata, repeat_ranges);
}

TEST(a_batch_of_long_keys)
{
	interrupt(_metadata, add_long_keys);
}

TEST(a_batch_of_dear_lookups)
{
	interrupt(_metadata, test_prefixes);
}

TEST_HARNESS_MAIN
