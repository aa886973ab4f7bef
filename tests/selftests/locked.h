/* SPDX-License-Identifier: GPL-2.0-only */
/* A fixture in which a process holds the lock of "a" until it is killed. */
#ifndef LOCKED_H
#define LOCKED_H

#include "device.h"

#define BITS (1ULL << 26)

FIXTURE(locked)
{
	pid_t holder;
};

/* Taking runs holds the lock for the whole call, and stripes have 2^25 of them. */
static inline int hold_the_lock(int fd)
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

static inline char state_of(pid_t process)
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
static inline pid_t start(int (*waiter)(void))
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
static inline int outcome(pid_t child)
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

static inline int destroy_it(void)
{
	return destroy("a");
}

#endif /* LOCKED_H */
