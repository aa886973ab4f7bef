// SPDX-License-Identifier: GPL-2.0-only
/* Calls that wait for an object's lock, and find it gone or are killed meanwhile. */
#include "device.h"

#define BITS (1ULL << 26)

FIXTURE(locked)
{
	pid_t holder;
};

/* Taking runs holds the lock for the whole call, and stripes have 2^25 of them. */
static int hold_the_lock(int fd)
{
	size_t size = BITS / 2 * sizeof(struct bitbloom_range);
	struct bitbloom_ioc_runs runs = {
		.flags = BITBLOOM_RUNS_TAKE,
		.count = BITS / 2,
		.ranges = POINTER(mmap(NULL, size, PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
	};

	return CALL(fd, RUNS, &runs);
}

static char state_of(pid_t process)
{
	char path[32], state = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", process);
	file = fopen(path, "r");
	if (fscanf(file, "%*d (%*[^)]) %c", &state) != 1)
		abort();
	fclose(file);
	return state;
}

/* Returns once the call is asleep, or over. */
static pid_t start(int (*waiter)(void))
{
	pid_t child = fork();

	if (!child)
		_exit(-waiter());
	do
		usleep(20000);
	while (!strchr("DZ", state_of(child)));
	return child;
}

/* The call's errno, or the signal that ended it. */
static int outcome(pid_t child)
{
	int status;

	waitpid(child, &status, 0);
	return WIFEXITED(status) ? -WEXITSTATUS(status) : WTERMSIG(status);
}

FIXTURE_SETUP(locked)
{
	int fd = load_stripes("a", BITS);

	ASSERT_EQ(0, closed(create("b", bitmap_of(9))));
	self->holder = fork();
	if (!self->holder)
		_exit(-hold_the_lock(fd));
	while (test_one(fd, 0) == 1)
		usleep(1000);
}

FIXTURE_TEARDOWN(locked)
{
	destroy("a");
	destroy("b");
}

static int destroy_it(void)
{
	return destroy("a");
}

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
