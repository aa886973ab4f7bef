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
