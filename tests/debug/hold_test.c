// SPDX-License-Identifier: GPL-2.0-only
/* Another module asks for an object that is destroyed while it waits. */
#include "../kmod/bench_calls.h"
#include "../selftests/locked.h"

static int hold_it(void)
{
	struct bench_call job = { .name = "a" };

	return call(open("/dev/bitbloom-bench", O_RDWR), BENCH_TEST_BLOCKS, &job);
}

TEST_F(locked, a_holder_behind_a_destroy_gets_nothing)
{
	pid_t destroyer = start(destroy_it), module = start(hold_it);

	kill(self->holder, SIGKILL);
	outcome(self->holder);
	EXPECT_EQ(0, outcome(destroyer));
	EXPECT_EQ(-ENOENT, outcome(module));
}

int main(int argc, char **argv)
{
	if (system("insmod build/vm/$VM_KERNEL/tests/bench_calls.ko"))
		return KSFT_FAIL;
	return test_harness_run(argc, argv) | !!system("rmmod bench_calls");
}
