// SPDX-License-Identifier: GPL-2.0-only
/* replay BITMAP <TRACE: as "disk replay" on a "disk workload", with your policy. */
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

#include "policy.h"

#define MOST_RUNS 100000
#define MOST_NAMES 1000000

static struct bitbloom *disk;

static void check(int result)
{
	if (result < 0)
		errx(2, "%s", bitbloom_last_error());
}

/* Returns an empty extent if there is no room. */
static struct bitbloom_range allocate(uint64_t blocks)
{
	static struct bitbloom_range runs[MOST_RUNS];
	bool room = false, inside = false;
	struct bitbloom_range extent;
	size_t count;

	check(bitbloom_bitmap_runs(disk, BITBLOOM_RUNS_FREE, 0, runs, MOST_RUNS,
				   &count));
	extent = (struct bitbloom_range){ place(runs, count, blocks), blocks };
	for (size_t i = 0; i < count; i++) {
		room |= runs[i].count >= blocks;
		inside |= runs[i].count >= blocks &&
			  extent.start - runs[i].start <= runs[i].count - blocks;
	}
	if (extent.start == NO_ROOM && room)
		errx(1,
		     "place() refused %" PRIu64 " blocks, though there was room",
		     blocks);
	if (extent.start == NO_ROOM)
		return (struct bitbloom_range){};
	if (!inside)
		errx(1,
		     "place() put %" PRIu64
		     " blocks at %llu, where not all are free",
		     blocks, extent.start);
	check(bitbloom_bitmap_set_ranges(disk, &extent, 1, NULL));
	return extent;
}

/* Returns how many allocations failed. */
static uint64_t replay(void)
{
	static struct bitbloom_range extents[MOST_NAMES];
	uint64_t name, blocks, failed = 0;
	char line[256];

	while (fgets(line, sizeof(line), stdin)) {
		if (sscanf(line, "alloc %" SCNu64 " %" SCNu64, &name, &blocks) ==
			    2 &&
		    name < MOST_NAMES) {
			extents[name] = allocate(blocks);
			failed += !extents[name].count;
		} else if (sscanf(line, "free %" SCNu64, &name) == 1 &&
			   name < MOST_NAMES) {
			check(bitbloom_bitmap_free(disk, &extents[name],
						   !!extents[name].count));
		} else if (*line != '#') {
			errx(2,
			     "the trace must come from 'disk workload', with up to 1M operations");
		}
	}
	return failed;
}

int main(int argc, char **argv)
{
	struct bitbloom_free_space space;
	struct bitbloom *original;
	uint64_t failed;

	if (argc != 2)
		errx(2, "usage: replay BITMAP <TRACE");
	check(bitbloom_open(argv[1], 0, &original) ?:
		      bitbloom_clone(original, &disk));
	failed = replay();
	check(bitbloom_bitmap_free_space(disk, &space));
	printf("yours %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", failed,
	       space.extents, space.largest);
	return 0;
}
