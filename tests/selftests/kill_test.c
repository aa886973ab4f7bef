// SPDX-License-Identifier: GPL-2.0-only
/* Calls that would run for minutes let others run, and end when killed. */
#include <sched.h>
#include <stddef.h>
#include <time.h>

#include "device.h"
#include "random.h"

#define BITS (1ULL << 26)
#define ZEROS_BYTES (1ULL << 36)
#define RANGES 100000
#define UNANSWERED 2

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

/* These calls end by themselves, so each is made again and again. */
static int repeat(int fd, unsigned long command, void *argument, int result)
{
	int err;

	do
		err = call(fd, command, argument);
	while (err == result);
	return err;
}

static int used_up_to(uint64_t end)
{
	struct bitbloom_range range = { 0, end };
	struct bitbloom_ioc_ranges set = { .count = 1, .ranges = POINTER(&range) };
	int fd = create("", bitmap_of(BITS));

	return CALL(fd, SET_RANGES, &set) ?: fd;
}

static int count_again(void)
{
	struct bitbloom_ioc_count count = { sizeof(count) };

	return repeat(used_up_to(1), BITBLOOM_IOC_COUNT, &count, 0);
}

static int list_again(uint32_t flags)
{
	struct bitbloom_range run;
	struct bitbloom_ioc_runs runs = { sizeof(runs), flags, 0, 1,
					  POINTER(&run) };

	return repeat(used_up_to(BITS), BITBLOOM_IOC_RUNS, &runs, 0);
}

static int seek_a_run(void)
{
	return list_again(BITBLOOM_RUNS_FREE);
}

static int seek_a_runs_end(void)
{
	return list_again(0);
}

static int free_too_much(void)
{
	struct bitbloom_range all = { 0, BITS };
	struct bitbloom_ioc_free release = { sizeof(release), 0, 1,
					     POINTER(&all) };

	return repeat(used_up_to(BITS - 1), BITBLOOM_IOC_FREE, &release,
		      -EALREADY);
}

static int build_summaries(void)
{
	struct bitbloom_ioc_alloc alloc = { .request.count = 2 };
	int fd, err;

	do {
		fd = load_stripes("", BITS);
		err = CALL(fd, ALLOC, &alloc);
	} while (err == -ENOSPC && !close(fd));
	return err;
}

/* The summary knows only of lengths, so it sends the walk into every leaf. */
static int seek_alignment(void)
{
	static struct bitbloom_range holes[BITS / 8192];
	struct bitbloom_ioc_ranges clear = { .count = ARRAY_SIZE(holes),
					     .ranges = POINTER(holes) };
	struct bitbloom_ioc_alloc alloc = { sizeof(alloc),
					    .request = { 1, .align = 2 } };
	int fd = used_up_to(BITS);

	for (size_t i = 0; i < ARRAY_SIZE(holes); i++)
		holes[i] = (struct bitbloom_range){ 8192 * i + 4001, 1 };
	return CALL(fd, CLEAR_RANGES, &clear) ?:
		       repeat(fd, BITBLOOM_IOC_ALLOC, &alloc, -ENOSPC);
}

FIXTURE(work)
{
	double start;
};

FIXTURE_VARIANT(work)
{
	int (*run)(void);
};

#define WORK(function)                      \
	FIXTURE_VARIANT_ADD(work, function) \
	{                                   \
		function                    \
	}

WORK(repeat_bits);
WORK(repeat_ranges);
WORK(add_long_keys);
WORK(count_again);
WORK(seek_a_run);
WORK(seek_a_runs_end);
WORK(free_too_much);
WORK(build_summaries);
WORK(seek_alignment);

/* So that this process runs only if the call gives way. */
static int keep_to_one_cpu(void)
{
	cpu_set_t one = {};

	CPU_SET(0, &one);
	return sched_setaffinity(0, sizeof(one), &one);
}

FIXTURE_SETUP(work)
{
	ASSERT_EQ(0, keep_to_one_cpu());
	self->start = now();
}

FIXTURE_TEARDOWN(work)
{
}

TEST_F(work, ends_when_killed)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(-variant->run());
	sleep(1);
	kill(child, SIGKILL);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(SIGKILL, status);
	EXPECT_LT(now() - self->start, 8.0);
}

/* Every prefix length in every table, so full that a miss shows late. */
static int load_dear_filter(void)
{
	static struct {
		struct bitbloom_header header;
		struct bitbloom_table more[BITBLOOM_MAX_TABLES - 1];
		uint8_t bits[1 << 20];
	} image;
	struct bitbloom_header *header = &image.header;
	uint64_t lines = 0;

	*header = filter_of(1, 0);
	header->keys = htole32(BITBLOOM_KEYS_IP);
	header->kind = htole32(BITBLOOM_KIND_GROW);
	header->more_tables = htole32(ARRAY_SIZE(image.more));
	header->more_allocated = header->more_tables;
	memset(header->levels, 0xff, 2 * sizeof(header->levels[0][0]));
	for (int i = 0; i < BITBLOOM_MAX_TABLES; i++) {
		struct bitbloom_table *table = i ? &image.more[i - 1] :
						   &header->table;
		uint64_t more = lines / 16 + 64;

		*table = filter_of(more, 0).table;
		table->count = table->capacity;
		table->probes = htole32(BITBLOOM_MAX_PROBES);
		lines += more;
	}
	for (size_t i = 0; i < 64 * lines; i++)
		image.bits[i] = random_below(5) ? 0xff : ~(1 << random_below(8));
	return load("", &image, offsetof(typeof(image), bits) + 64 * lines, 0);
}

TEST(a_dear_lookup_is_killed_between_keys)
{
	static struct bitbloom_prefix prefixes[200];
	volatile uint8_t *found = mmap(NULL, ARRAY_SIZE(prefixes),
				       PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct bitbloom_ioc_keys keys = { .count = 1,
					  .keys = POINTER(prefixes),
					  .key_size = sizeof(*prefixes),
					  .results = POINTER(found) };
	int fd = load_dear_filter();
	pid_t child;

	ASSERT_EQ(0, keep_to_one_cpu());
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		prefixes[i].length = 128;
	ASSERT_EQ(0, CALL(fd, TEST_KEYS, &keys));
	keys.count = ARRAY_SIZE(prefixes);
	child = fork();
	if (!child) {
		*found = UNANSWERED;
		_exit(-CALL(fd, TEST_KEYS, &keys));
	}
	while (*found <= 1 && !waitpid(child, NULL, WNOHANG))
		usleep(1000);
	usleep(5000);
	kill(child, SIGKILL);
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	/* They all fit in one slice, which would have been answered whole. */
	EXPECT_EQ(UNANSWERED, *found + 0);
}

TEST_HARNESS_MAIN
