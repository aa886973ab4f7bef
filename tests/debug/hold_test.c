// SPDX-License-Identifier: GPL-2.0-only
/* Other modules' holds on an object that is locked, or short of memory. */
#include <bitbloom.h>

#include "../kmod/bench_calls.h"
#include "../selftests/locked.h"

static int hold_it(void)
{
	struct bench_call job = { .name = "a" };

	return call(open(BENCH_CALLS_DEVICE, O_RDWR), BENCH_MARK, &job);
}

TEST_F(locked, a_marker_behind_a_destroy_gets_nothing)
{
	pid_t destroyer, module;

	ASSERT_EQ(0, system("insmod build/vm/$VM_KERNEL/tests/bench_calls.ko"));
	destroyer = start(destroy_it);
	module = start(hold_it);
	kill(self->holder, SIGKILL);
	outcome(self->holder);
	EXPECT_EQ(0, outcome(destroyer));
	EXPECT_EQ(-ENOENT, outcome(module));
	EXPECT_EQ(0, system("rmmod bench_calls"));
}

static int hold_for_bpf(uint32_t flags)
{
	struct bitbloom_ioc_hold hold = { sizeof(hold), flags, "a" };
	int fd = open("/dev/bitbloom-bpf", O_RDWR);

	return ioctl(fd, BITBLOOM_IOC_BPF_HOLD, &hold) > 0 ? fd : -errno;
}

/* The locker comes first, or it would inherit the holds and keep them. */
TEST(holders_leave_and_readers_come_while_it_is_locked)
{
	int fd = load_stripes("a", BITS), gate[2], reader, writer;
	pid_t locker;

	ASSERT_EQ(0, system("modprobe bitbloom_bpf") || pipe(gate));
	locker = fork();
	if (!locker)
		_exit(read(gate[0], gate, 1) != 1 || hold_the_lock(fd));
	reader = hold_for_bpf(0);
	writer = hold_for_bpf(BITBLOOM_HOLD_WRITE);
	EXPECT_EQ(-EBUSY, destroy("a"));
	EXPECT_EQ(1, write(gate[1], "", 1));
	while (test_one(fd, 0) == 1)
		usleep(1000);

	EXPECT_EQ(0, closed(reader));
	EXPECT_EQ(0, closed(writer));
	EXPECT_EQ(0, closed(hold_for_bpf(0)));
	EXPECT_EQ(1, test_one(fd, BITS - 2));
	kill(locker, SIGKILL);
	outcome(locker);
	EXPECT_EQ(0, destroy("a"));
}

static int add_from_module(int device)
{
	uint64_t size = 3;
	struct bench_call job = { "a", POINTER("key"), size, POINTER(&size), 1 };

	return call(device, BENCH_ADD_KEYS, &job);
}

TEST(a_window_keeps_turning_after_a_whitelist_was_refused)
{
	struct bitbloom_bloom_spec spec = { 100, .kind = BITBLOOM_KIND_WINDOW,
					    .window_ns = BITBLOOM_MIN_WINDOW_NS };
	struct bitbloom_key key = { "other", 5 };
	struct bitbloom *filter;
	char limit[32] = "";
	int device;

	ASSERT_EQ(0, system("insmod build/vm/$VM_KERNEL/tests/bench_calls.ko"));
	device = open(BENCH_CALLS_DEVICE, O_RDWR);
	ASSERT_EQ(0, bitbloom_bloom_create("a", &spec, 0, &filter));
	ASSERT_GT(read(open(PARAMETERS "limit_mb", O_RDONLY), limit, 31), 0);
	ASSERT_TRUE(write_text(PARAMETERS "limit_mb", "0"));
	EXPECT_EQ(-EDQUOT,
		  bitbloom_bloom_exclude_keys(filter, &key, 1, NULL, NULL));
	ASSERT_TRUE(write_text(PARAMETERS "limit_mb", limit));

	for (int turn = 0; turn < 2 * BITBLOOM_WINDOW_TABLES; turn++) {
		EXPECT_NE(-ENOSPC, add_from_module(device));
		usleep(BITBLOOM_MIN_WINDOW_NS / 1000);
	}
	EXPECT_EQ(0, destroy("a"));
	close(device);
	EXPECT_EQ(0, system("rmmod bench_calls"));
}

TEST_HARNESS_MAIN
