// SPDX-License-Identifier: GPL-2.0-only
/* First fit inside the kernel, beside its own scan. Run in the VM: first_fit AGED */
#include <bitbloom.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "../kmod/bench_calls.h"
#include "race.h"
#include "random.h"

#define MOST 200

struct trial {
	int device;
	struct bench_call call;
	uint64_t sizes[MOST], ours[MOST], theirs[MOST];
};

static double timed(struct trial *trial, unsigned long command, uint64_t *starts)
{
	trial->call.items = (uintptr_t)memcpy(starts, trial->sizes,
					      sizeof(trial->sizes));
	require(!ioctl(trial->device, command, &trial->call));
	return trial->call.out_ns / 1e9;
}

static double ours(void *data)
{
	struct trial *trial = data;

	return timed(trial, BENCH_ALLOC, trial->ours);
}

static double peer(void *data)
{
	struct trial *trial = data;
	double seconds = timed(trial, BENCH_SCAN, trial->theirs);

	require(!memcmp(trial->ours, trial->theirs, sizeof(trial->ours)));
	return seconds;
}

static void race_on(const char *title, struct bitbloom *bitmap,
		    uint64_t largest, double target)
{
	struct bitbloom_ioc_name name = { .size = sizeof(name),
					  .name.text = "bench" };
	struct trial trial = { open(BENCH_CALLS_DEVICE, O_RDWR),
			       { "bench", .count = MOST } };
	int fd = open("/dev/bitbloom", O_RDWR);
	struct bitbloom_shape shape;
	struct bitbloom_header *image;

	require(!bitbloom_save(bitmap, "bench", BITBLOOM_REPLACE) &&
		!bitbloom_shape(bitmap, &shape));
	require(!ioctl(fd, BITBLOOM_IOC_OPEN, &name));
	image = mmap(NULL, sizeof(*image) + shape.bits / 8, PROT_READ,
		     MAP_SHARED, fd, 0);
	trial.call.data = (uintptr_t)(image + 1);
	trial.call.size = shape.bits / 8;
	for (int i = 0; i < MOST; i++)
		trial.sizes[i] = random_size(largest);
	RACE(&trial, ("%s", title), MOST, ours, "kernel scan", peer, target);
}

int main(int argc, char **argv)
{
	struct bitbloom *bitmap;

	puts("First fit in the kernel, for each allocation");
	require(!bitbloom_open(argv[1], 0, &bitmap));
	race_on("aged, 2^28 blocks, 90% full", bitmap, 256, 100);
	require(!bitbloom_bitmap_create(NULL, 4096, 0, &bitmap));
	race_on("empty, 4096 blocks", bitmap, 16, 0);
	return 0;
}
