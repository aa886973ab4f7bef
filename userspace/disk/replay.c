// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running a trace under one policy. */
#include <errno.h>
#include <time.h>

#include "trace.h"

const char *const policy_names[POLICIES] = { "first", "next", "best", "worst" };

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* An allocation that failed leaves its extent empty. Returns whether this one did. */
static bool perform(struct bitbloom *bitmap, const struct operation *operation,
		    enum bitbloom_policy policy, struct bitbloom_range *extent)
{
	struct bitbloom_request request = { .count = operation->blocks,
					    .policy = policy };
	uint64_t start;
	int err;

	if (!operation->blocks) {
		if (extent->count)
			check(bitbloom_bitmap_free(bitmap, extent, 1));
		return false;
	}
	err = bitbloom_bitmap_alloc(bitmap, &request, &start);
	if (err == -ENOSPC)
		return true;
	check(err);
	*extent = (struct bitbloom_range){ start, request.count };
	return false;
}

static void take_sample(struct bitbloom *bitmap, struct sample sample,
			struct replay *replay)
{
	struct bitbloom_free_space space;
	struct bitbloom_shape shape;

	check(bitbloom_shape(bitmap, &shape));
	check(bitbloom_bitmap_free_space(bitmap, &space));
	sample.used_blocks = shape.bits - space.blocks;
	sample.free_extents = space.extents;
	sample.largest_free = space.largest;
	replay->samples[replay->count++] = sample;
}

void replay_trace(struct bitbloom *bitmap, const struct trace *trace,
		  bool timeline, struct replay *replay)
{
	struct bitbloom_range *extents =
		check_memory(calloc(trace->allocations + 1, sizeof(*extents)));
	uint64_t legs = timeline ? ARRAY_SIZE(replay->samples) - 1 : 1;
	struct sample sample = {};

	/* This cannot fit, but it builds the summary before the clock starts. */
	perform(bitmap, &(struct operation){ UINT64_MAX, 0 }, replay->policy,
		extents);
	take_sample(bitmap, sample, replay);

	if (legs > trace->count)
		legs = trace->count;
	for (uint64_t leg = 1; leg <= legs; leg++) {
		double start = now();

		for (; sample.operations < trace->count * leg / legs;
		     sample.operations++) {
			const struct operation *operation =
				&trace->operations[sample.operations];

			sample.failed +=
				perform(bitmap, operation, replay->policy,
					&extents[operation->allocation]);
		}
		replay->seconds += now() - start;
		take_sample(bitmap, sample, replay);
	}
	free(extents);
}
