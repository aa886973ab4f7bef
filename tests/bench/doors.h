/* SPDX-License-Identifier: GPL-2.0-only */
/* The interfaces through which one benchmark reaches the same object. */
#ifndef DOORS_H
#define DOORS_H

#include <bitbloom.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../kmod/bench_calls.h"
#include "race.h"

/* On an object in the kernel, the library reads by MMAP and writes by IOCTL. */
enum door {
	LIBRARY,
	MMAP,
	IOCTL,
	CALL,
	DOORS
};

#define DOOR(name) (1U << (name))
#define READS (DOOR(LIBRARY) | DOOR(MMAP) | DOOR(IOCTL))
#define WRITES (DOOR(LIBRARY) | DOOR(IOCTL))

static const char *const door_names[DOORS] = { "", " by mmap", " by ioctl",
					       " by call" };

/* The doors of a run whose first argument is "library" or "kernel". */
static inline unsigned int doors_for(const char *place)
{
	return strcmp(place, "kernel") ? DOOR(LIBRARY) : ~DOOR(LIBRARY);
}

static inline double time_ioctl(const char *object, unsigned long command,
				void *argument)
{
	struct bitbloom_ioc_name name = { .size = sizeof(name) };
	int fd = open("/dev/bitbloom", O_RDWR);
	double seconds;

	strcpy(name.name.text, object);
	require(!ioctl(fd, BITBLOOM_IOC_OPEN, &name));
	seconds = TIMED(require(!ioctl(fd, command, argument)));
	close(fd);
	return seconds;
}

/* One call for each of @items, from a module. Each result is left in @results. */
static inline double time_calls(unsigned long command, struct bench_call call,
				const uint64_t *items, uint8_t *results)
{
	uint64_t *copy = memcpy(malloc(call.count * 8), items, call.count * 8);
	int fd = open(BENCH_CALLS_DEVICE, O_RDWR);

	call.items = (uintptr_t)copy;
	require(!ioctl(fd, command, &call));
	for (size_t i = 0; i < call.count; i++)
		results[i] = copy[i];
	close(fd);
	free(copy);
	return call.out_ns / 1e9;
}

#endif /* DOORS_H */
