// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each policy costs as the disk grows. With an argument, only save an aged
 * disk of 2^28 blocks there.
 */
#include <bitbloom.h>
#include <errno.h>

#include "race.h"
#include "random.h"

#define FULLNESS 0.9

/* The extents that are allocated, and how to allocate the next. */
struct disk {
	struct bitbloom *bitmap;
	struct bitbloom_range *live;
	size_t count;
	struct bitbloom_request request;
	int steps;
};

static const char *const policies[] = { "first", "next", "best", "worst" };

static void allocate(struct disk *disk, struct bitbloom_range *extent,
		     uint64_t blocks)
{
	uint64_t start = 0;
	int err;

	disk->request.count = blocks;
	err = bitbloom_bitmap_alloc(disk->bitmap, &disk->request, &start);
	require(!err || err == -ENOSPC);
	*extent = (struct bitbloom_range){ start, err ? 0 : blocks };
}

/* Free one extent at random, and allocate another of 1 to 1024 blocks. */
static double churn(void *data)
{
	struct disk *disk = data;
	double start = now();

	for (int step = 0; step < disk->steps; step++) {
		struct bitbloom_range *extent =
			&disk->live[random_below(disk->count)];

		require(!extent->count ||
			!bitbloom_bitmap_free(disk->bitmap, extent, 1));
		allocate(disk, extent, random_size(1024));
	}
	return now() - start;
}

/* Fill it, free a random tenth, and then churn. */
static struct disk aged(int shift, enum bitbloom_policy policy, int steps)
{
	uint64_t blocks = 1ULL << shift;
	struct disk disk = { .live = malloc(blocks / 64 * sizeof(*disk.live)),
			     .request.policy = policy,
			     .steps = steps };

	require(!bitbloom_disk_create(NULL, blocks, 4096, 0, &disk.bitmap));
	for (uint64_t at = 0, size; (size = random_size(1024)) + at <= blocks;
	     at += size)
		if (random_below(1000) < FULLNESS * 1000)
			disk.live[disk.count++] =
				(struct bitbloom_range){ at, size };
	require(!bitbloom_bitmap_set_ranges(disk.bitmap, disk.live, disk.count,
					    NULL));
	churn(&disk);
	return disk;
}

static double run_churn(void *disk)
{
	return churn(disk);
}

static void race_growth(enum bitbloom_policy policy, uint64_t align)
{
	for (int shift = 20; shift <= 32; shift += 4) {
		struct disk disk = aged(shift, policy, 300000);

		disk.request.align = align;
		disk.steps = align ? 2000 : 20000;
		RACE(&disk,
		     ("2^%d blocks, %s%s", shift, policies[policy],
		      align ? " --align 64" : ""),
		     disk.steps, run_churn, .rounds = 3);
		bitbloom_close(disk.bitmap);
		free(disk.live);
	}
}

static double allocate_once(void *data)
{
	struct disk *disk = data;
	struct bitbloom_range extent;
	double seconds = -now();

	allocate(disk, &extent, disk->request.count);
	seconds += now();
	require(!extent.count || !bitbloom_bitmap_free(disk->bitmap, &extent, 1));
	return seconds;
}

/* Every 1024 blocks, a free run of 101 that starts one past a multiple of 64. */
static void race_hostile(int shift)
{
	struct disk disk = {};

	require(!bitbloom_bitmap_create(NULL, 1ULL << shift, 0, &disk.bitmap));
	for (uint64_t at = 0; at < 1ULL << shift; at += 1024) {
		const struct bitbloom_range used[] = { { at, 1 },
						       { at + 102, 922 } };

		require(!bitbloom_bitmap_set_ranges(disk.bitmap, used, 2, NULL));
	}
	disk.request = (struct bitbloom_request){ 100,
						  .policy = BITBLOOM_BEST_FIT };
	allocate_once(&disk);
	RACE(&disk, ("2^%d blocks, hostile best: none fits exactly", shift), 1,
	     allocate_once);
	disk.request = (struct bitbloom_request){ 100, .align = 64 };
	RACE(&disk, ("2^%d blocks, hostile --align 64: none fits", shift), 1,
	     allocate_once);
	bitbloom_close(disk.bitmap);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return bitbloom_save(aged(28, BITBLOOM_FIRST_FIT, 5000000).bitmap,
				     argv[1], 0) != 0;

	puts("A free and an allocation, 90% full");
	for (int policy = 0; policy < 4; policy++)
		race_growth(policy, 0);
	race_growth(BITBLOOM_FIRST_FIT, 64);
	puts("One allocation on a hostile disk");
	race_hostile(20);
	race_hostile(28);
	return 0;
}
