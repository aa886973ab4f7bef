// SPDX-License-Identifier: GPL-2.0-only
/* Calls that wait for an object's lock, and find it gone or are killed meanwhile. */
#include "locked.h"

static int swap_it(void)
{
	return swap_names(name_of("a"), name_of("b"));
}

static int load_over_it(void)
{
	struct bitbloom_header header = bitmap_of(5);

	return closed(load("a", &header, sizeof(header), BITBLOOM_CREATE_REPLACE));
}

TEST_F(locked, waiters_can_be_killed)
{
	int (*waiters[])(void) = { destroy_it, swap_it, load_over_it };

	for (size_t i = 0; i < ARRAY_SIZE(waiters); i++) {
		pid_t child = start(waiters[i]);

		kill(child, SIGKILL);
		EXPECT_EQ(SIGKILL, outcome(child));
	}
	kill(self->holder, SIGKILL);
	outcome(self->holder);
	EXPECT_EQ(0, test_one(open_name(name_of("a")), BITS - 1));
}

static int swap_it_second(void)
{
	return swap_names(name_of("b"), name_of("a"));
}

TEST_F(locked, a_waiting_swap_leaves_its_other_object_free)
{
	pid_t swappers[] = { start(swap_it), start(swap_it_second) };

	EXPECT_EQ(0, set_one(open_name(name_of("b")), 1));
	EXPECT_EQ(1, test_one(open_name(name_of("a")), BITS - 2));
	EXPECT_EQ(0, destroy("b"));
	kill(self->holder, SIGKILL);
	outcome(self->holder);
	EXPECT_EQ(-ENOENT, outcome(swappers[0]));
	EXPECT_EQ(-ENOENT, outcome(swappers[1]));
}

TEST_F(locked, waiters_behind_a_destroy_find_the_name_free)
{
	pid_t destroyer = start(destroy_it), second = start(destroy_it);
	pid_t swapper = start(swap_it), loader = start(load_over_it);

	kill(self->holder, SIGKILL);
	outcome(self->holder);
	EXPECT_EQ(0, outcome(destroyer));
	EXPECT_EQ(-ENOENT, outcome(second));
	EXPECT_EQ(-ENOENT, outcome(swapper));
	EXPECT_EQ(0, outcome(loader));
	EXPECT_EQ(-ERANGE, test_one(open_name(name_of("a")), 5));
}

TEST_HARNESS_MAIN
