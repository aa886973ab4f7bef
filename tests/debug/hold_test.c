// SPDX-License-Identifier: GPL-2.0-only
/* Another module asks for an object that is destroyed while it waits. */
#include "../kmod/bench_calls.h"
#include "../selftests/locked.h"

static int hold_it(void)
{
	struct bench_call job = { .name = "a" };

	return call(open(BENCH_CALLS_DEVICE, O_RDWR), BENCH_TEST_BLOCKS, &job);
}

TEST_F(locked, a_holder_behind_a_destroy_gets_nothing)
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

TEST_HARNESS_MAIN
