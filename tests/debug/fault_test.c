// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fail each allocation and each user copy of every call in turn. Afterwards the
 * objects must be as a call that never failed, but was only as long as this one
 * says it got, would have left them. Needs a kernel with fault injection.
 */
#include <bitbloom.h>

#include "../selftests/device.h"

#define ITEMS 600
#define IMAGE_ROOM (400 << 10)
#define LONG_FREE 5000

enum subject {
	BITMAP,
	COUNTING,
	GROWING,
	UNBOUND
};

union argument {
	struct bitbloom_ioc_reason reason;
	struct bitbloom_ioc_create create;
	struct bitbloom_ioc_name name;
	struct bitbloom_ioc_swap swap;
	struct bitbloom_ioc_info info;
	struct bitbloom_ioc_save save;
	struct bitbloom_ioc_flush flush;
	struct bitbloom_ioc_bits bits;
	struct bitbloom_ioc_ranges ranges;
	struct bitbloom_ioc_count count;
	struct bitbloom_ioc_runs runs;
	struct bitbloom_ioc_alloc alloc;
	struct bitbloom_ioc_free free;
	struct bitbloom_ioc_keys keys;
};

/* For a batch, @count and @done are where its length and its progress are. */
struct scenario {
	const char *name;
	unsigned long command;
	enum subject subject;
	union argument argument;
	size_t count, done;
};

/* The images of "a", "b" and "c"; zeros for one that does not exist. */
struct state {
	uint8_t images[3][IMAGE_ROOM];
};

static uint64_t numbers[ITEMS];
static uint32_t sizes[ITEMS];
static uint8_t results[ITEMS], text[40000], output[IMAGE_ROOM];
static struct bitbloom_range ranges[LONG_FREE];
static struct state models, seen, expected;
static size_t model_sizes[3];

static size_t save_image(const char *name, uint8_t *image)
{
	struct bitbloom_ioc_save save = { .image = POINTER(image),
					  .image_size = IMAGE_ROOM };
	int fd = open_name(name_of(name));

	memset(image, 0, IMAGE_ROOM);
	if (fd >= 0 && CALL(fd, SAVE, &save))
		abort();
	closed(fd);
	return save.out_image_size;
}

static void make_models(void)
{
	const struct bitbloom_bloom_spec specs[] = {
		[COUNTING] = { 2000, .kind = BITBLOOM_KIND_COUNTING },
		[GROWING] = { 100, 1e-9, .kind = BITBLOOM_KIND_GROW },
	};

	for (size_t i = 0; i < LONG_FREE; i++) {
		ranges[i] = (struct bitbloom_range){ 5 * i, 2 };
		numbers[i % ITEMS] = i % ITEMS * 7;
		sizes[i % ITEMS] = i % ITEMS == 300 ? 9000 : 1 + i % ITEMS % 40;
		text[i] = i * i >> 3;
	}
	for (enum subject subject = BITMAP; subject < UNBOUND; subject++) {
		struct bitbloom *object;

		if (subject == BITMAP ?
			    bitbloom_bitmap_create("a", 100000, BITBLOOM_REPLACE, &object) ?:
			    bitbloom_bitmap_set_ranges(object, ranges,
						       LONG_FREE, NULL) :
		    bitbloom_bloom_create("a", &specs[subject], BITBLOOM_REPLACE, &object) ?:
			    bitbloom_bloom_add_array(object, numbers, 8,
						     subject == COUNTING ?
							     ITEMS / 2 :
							     0,
						     NULL, NULL))
			abort();
		model_sizes[subject] = save_image("a", models.images[subject]);
		bitbloom_close(object);
	}
}

static int set_up(enum subject subject)
{
	int fd = load("a", models.images[subject % UNBOUND],
		      model_sizes[subject % UNBOUND], BITBLOOM_CREATE_REPLACE);

	closed(load("b", (struct bitbloom_header[]){ bitmap_of(9) },
		    sizeof(struct bitbloom_header), BITBLOOM_CREATE_REPLACE));
	destroy("c");
	return subject == UNBOUND ? close(fd), open_device() : fd;
}

static void observe(struct state *state)
{
	for (int i = 0; i < 3; i++)
		save_image((char[]){ 'a' + i, 0 }, state->images[i]);
}

/* Whether the call came as far as its @nth chance to fail. */
static bool call_failing(int fd, unsigned long command, void *argument, int nth,
			 int *err)
{
	int control = open("/proc/thread-self/fail-nth", O_RDWR);
	char number[16];

	/* Reading it back is a user copy too, and may be the one that fails. */
	if (write(control, number, sprintf(number, "%d", nth)) <= 0)
		abort();
	*err = call(fd, command, argument);
	if (pread(control, number, sizeof(number), 0) <= 0)
		*number = 'x';
	while (pwrite(control, "0", 1, 0) != 1)
		;
	close(control);
	return *number == '0';
}

static __u64 *field(union argument *argument, size_t offset)
{
	return (void *)argument + offset;
}

/* What the same call leaves if it succeeds, but for only @done items. */
static void predict(const struct scenario *scenario, int err, uint64_t done)
{
	union argument argument = scenario->argument;
	int fd = set_up(scenario->subject);

	if (err && scenario->count)
		*field(&argument, scenario->count) = done;
	if ((!err || done) && call(fd, scenario->command, &argument))
		abort();
	close(fd);
	observe(&expected);
}

/* An empty table or whitelist may have been added for a key that then failed. */
static bool same_state(void)
{
	for (int i = 0; i < 2; i++) {
		struct bitbloom_header *header = (void *)(i ? &seen : &expected);

		header->more_allocated = 0;
		header->whitelist_after = 0;
	}
	return !memcmp(&seen, &expected, sizeof(seen));
}

static void try_every_fault(struct __test_metadata *_metadata,
			    const struct scenario *scenario)
{
	int failures = 0, nth = 0;

	for (bool injected = true; injected;) {
		union argument argument = scenario->argument;
		int err, fd = set_up(scenario->subject);

		injected = call_failing(fd, scenario->command, &argument, ++nth,
					&err);
		close(fd);
		observe(&seen);
		predict(scenario, err,
			scenario->done ? *field(&argument, scenario->done) : 0);
		failures += !!err;
		ASSERT_TRUE((!err ||
			     (injected && (err == -ENOMEM || err == -EFAULT))) &&
			    same_state())
		TH_LOG("%s, fault %d: %s", scenario->name, nth, strerror(-err));
	}
	EXPECT_GT(failures, 0);
	TH_LOG("%s: %d faults, of which %d made it fail", scenario->name,
	       nth - 1, failures);
}

#define SINGLE(command, subject, type, ...)                         \
	{                                                           \
#command, BITBLOOM_IOC_##command, subject,          \
		{                                                   \
			.type = {                                   \
				sizeof(struct bitbloom_ioc_##type), \
				__VA_ARGS__                         \
			}                                           \
		}                                                   \
	}
#define BATCH(command, subject, type, ...)                               \
	{                                                                \
#command, BITBLOOM_IOC_##command, subject,               \
			{ .type = { sizeof(struct bitbloom_ioc_##type),  \
				    __VA_ARGS__ } },                     \
			  offsetof(struct bitbloom_ioc_##type, count),   \
			  offsetof(struct bitbloom_ioc_##type, out_done) \
	}
#define BITS(command)                                                \
	BATCH(command, BITMAP, bits, 0, ITEMS / 4, POINTER(numbers), \
	      POINTER(results))
#define KEYS(command, subject)                                             \
	BATCH(command, subject, keys, 0, ITEMS, POINTER(numbers), 0, 8, 0, \
	      POINTER(results))

static void arm_injection(void)
{
	static const char *const settings[] = {
		"failslab/ignore-gfp-wait",
		"failslab/verbose",
		"fail_page_alloc/ignore-gfp-wait",
		"fail_page_alloc/ignore-gfp-highmem",
		"fail_page_alloc/min-order",
		"fail_page_alloc/verbose",
		"fail_usercopy/verbose"
	};

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		if (chdir("/sys/kernel/debug") || !write_text(settings[i], "0"))
			ksft_exit_fail_msg("this kernel lacks %s\n", settings[i]);
	/* A fault while a page of this program is being fetched would kill it. */
	mlockall(MCL_CURRENT);
}

TEST(every_call_survives_every_fault)
{
	make_models();
	const struct scenario scenarios[] = {
		SINGLE(REASON, UNBOUND, reason),
		SINGLE(CREATE, UNBOUND, create, 0, name_of("c"),
		       POINTER(models.images[GROWING]), model_sizes[GROWING]),
		SINGLE(CREATE, UNBOUND, create, BITBLOOM_CREATE_REPLACE,
		       name_of("b"), POINTER(models.images[BITMAP]),
		       model_sizes[BITMAP]),
		SINGLE(OPEN, UNBOUND, name, 0, name_of("a")),
		SINGLE(DESTROY, UNBOUND, name, 0, name_of("a")),
		SINGLE(LIST, UNBOUND, name),
		SINGLE(SWAP, UNBOUND, swap, 0, { name_of("a"), name_of("b") }),
		SINGLE(INFO, BITMAP, info),
		SINGLE(SAVE, COUNTING, save, 0, POINTER(output), IMAGE_ROOM),
		SINGLE(FLUSH, COUNTING, flush),
		BITS(TEST_BITS),
		BITS(SET_BITS),
		BITS(CLEAR_BITS),
		BATCH(SET_RANGES, BITMAP, ranges, 0, 100,
		      POINTER(&ranges[1].count)),
		BATCH(CLEAR_RANGES, BITMAP, ranges, 0, 100, POINTER(ranges)),
		SINGLE(COUNT, BITMAP, count),
		BATCH(RUNS, BITMAP, runs, BITBLOOM_RUNS_TAKE, 0, 100,
		      POINTER(output)),
		SINGLE(ALLOC, BITMAP, alloc, 0, { 3 }),
		SINGLE(FREE, BITMAP, free, 0, 100, POINTER(ranges)),
		SINGLE(FREE, BITMAP, free, 0, LONG_FREE, POINTER(ranges)),
		KEYS(ADD_KEYS, COUNTING),
		KEYS(ADD_KEYS, GROWING),
		BATCH(ADD_KEYS, COUNTING, keys, 0, ITEMS, POINTER(text),
		      POINTER(sizes), 0, 0, POINTER(results)),
		KEYS(TEST_KEYS, COUNTING),
		KEYS(REMOVE_KEYS, COUNTING),
		KEYS(EXCLUDE_KEYS, COUNTING),
	};

	arm_injection();
	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++)
		try_every_fault(_metadata, &scenarios[i]);
	destroy("a");
	destroy("b");
	destroy("c");
}

TEST_HARNESS_MAIN
