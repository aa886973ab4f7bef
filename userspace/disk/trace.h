/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Traces of allocations and frees: making them, reading them and running them. */
#ifndef TRACE_H
#define TRACE_H

#include "disk.h"

#define MAX_OPERATIONS 1000000000
#define POLICIES 4

extern const char *const policy_names[POLICIES];

/**
 * struct workload - a trace to make
 * @sizes: the distribution, as typed
 * @blocks: of the disk
 * @used: of them before the trace starts
 * @fullness: to reach and stay near, as a fraction
 * @operations: how many
 * @seed: of the random choices
 */
struct workload {
	const char *sizes;
	uint64_t blocks, used;
	double fullness;
	uint64_t operations;
	uint32_t seed;
};

void write_workload(const struct workload *workload);

/**
 * struct operation - a line of a trace
 * @blocks: to allocate; 0 for a free
 * @allocation: which, numbered from 0
 */
struct operation {
	uint64_t blocks;
	uint64_t allocation;
};

struct trace {
	struct operation *operations;
	size_t count, allocations;
};

struct input;

/* A line that cannot be read becomes the input's error. */
struct trace read_trace(struct input *input);

/* The state after a number of @operations. */
struct sample {
	uint64_t operations, failed;
	uint64_t used_blocks, free_extents, largest_free;
};

/**
 * struct replay - a trace's course under one policy
 * @policy: that one
 * @seconds: spent allocating and freeing
 * @samples: from the start to the end; only those two unless more are asked for
 * @count: of @samples
 */
struct replay {
	enum bitbloom_policy policy;
	double seconds;
	struct sample samples[101];
	size_t count;
};

/* Run @trace on @bitmap under @replay's policy, and fill in the rest. */
void replay_trace(struct bitbloom *bitmap, const struct trace *trace,
		  bool timeline, struct replay *replay);

/* Replays of one trace from one bitmap, side by side. */
struct comparison {
	const char *name;
	struct bitbloom_shape shape;
	struct replay replays[POLICIES];
	size_t count;
};

#define for_each_replay(replay, comparison)                       \
	for (const struct replay *replay = (comparison)->replays; \
	     replay < (comparison)->replays + (comparison)->count; replay++)

void print_comparison(const struct comparison *comparison);
void print_comparison_json(const struct comparison *comparison, bool timeline);
void print_comparison_csv(const struct comparison *comparison, bool timeline);
void draw_comparison(const struct comparison *comparison, const char *path);

#endif /* TRACE_H */
