// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Seeded traces that fill a disk and then churn it. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "text/number.h"
#include "trace.h"

/* Below the target, this share of operations allocate, so filling ages too. */
#define FILLING_SHARE 0.75

enum shape {
	FIXED,
	UNIFORM,
	LOGARITHMIC,
	EXPONENTIAL,
	SHAPES
};

struct sizes {
	enum shape shape;
	uint64_t least, most;
};

struct live {
	uint64_t name, blocks;
};

static struct sizes parse_sizes(const char *typed)
{
	static const char *const names[SHAPES] = { "fixed:", "uniform:", "log:",
						   "exp:" };

	for (enum shape shape = 0; shape < SHAPES; shape++) {
		size_t length = strlen(names[shape]);
		struct text text = { typed + length, typed + strlen(typed) };
		struct bitbloom_range range;

		if (strncmp(typed, names[shape], length) ||
		    read_range(&text, &range) || text.at != text.end)
			continue;
		if (range.start && range.start <= BITBLOOM_MAX_BITS &&
		    range.count <= BITBLOOM_MAX_BITS &&
		    (range.count == 1 || shape == UNIFORM || shape == LOGARITHMIC))
			return (struct sizes){ shape, range.start,
					       range.start + range.count - 1 };
	}
	die("--sizes must be fixed:N, uniform:A-B, log:A-B or exp:MEAN, in blocks from 1 up, not '%s'",
	    typed);
}

/* drand48() is the same everywhere: POSIX gives its formula. */
static uint64_t draw_size(const struct sizes *sizes)
{
	switch (sizes->shape) {
	case UNIFORM:
		return sizes->least +
		       drand48() * (sizes->most - sizes->least + 1);
	case LOGARITHMIC:
		return fmin(sizes->least * pow((sizes->most + 1.0) / sizes->least,
					       drand48()),
			    sizes->most);
	case EXPONENTIAL:
		return 1 + (uint64_t)(log1p(-drand48()) /
				      log1p(-1.0 / sizes->least));
	default:
		return sizes->least;
	}
}

/* The blocks that the trace may hold at once. */
static uint64_t room_for(const struct workload *workload,
			 const struct sizes *sizes)
{
	double room = workload->fullness * workload->blocks - workload->used;

	if (room < sizes->least)
		die("a fullness of %g%% leaves no room to allocate: %" PRIu64
		    " of %" PRIu64
		    " blocks are used already; raise --fullness or lower --sizes",
		    100 * workload->fullness, workload->used, workload->blocks);
	return room;
}

void write_workload(const struct workload *workload)
{
	struct sizes sizes = parse_sizes(workload->sizes);
	uint64_t room = room_for(workload, &sizes), held = 0, names = 0;
	size_t count = 0, capacity = 0;
	struct live *live = NULL;

	printf("# bitbloom trace: %" PRIu64 " blocks, %" PRIu64
	       " used, fullness %g%%, sizes %s, seed %u\n",
	       workload->blocks, workload->used, 100 * workload->fullness,
	       workload->sizes, workload->seed);
	srand48(workload->seed);
	for (uint64_t i = 0; i < workload->operations && !ferror(stdout); i++) {
		if (count && (held >= room || drand48() >= FILLING_SHARE)) {
			struct live *victim = &live[(size_t)(drand48() * count)];

			printf("free %" PRIu64 "\n", victim->name);
			held -= victim->blocks;
			*victim = live[--count];
			continue;
		}
		live = make_room(live, count, &capacity, sizeof(*live));
		live[count] = (struct live){ ++names, draw_size(&sizes) };
		printf("alloc %" PRIu64 " %" PRIu64 "\n", names,
		       live[count].blocks);
		held += live[count++].blocks;
	}
	free(live);
}
