/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Timing the product beside a peer, and reporting one row for the pair. If
 * BENCH_JSON names a file, the row is also appended there as a line of JSON.
 */
#ifndef RACE_H
#define RACE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "require.h"

#define MAX_ROUNDS 15

/* Does the work once, checks its answer, and returns the seconds that count. */
typedef double runner(void *data);

/**
 * struct race - one row
 * @name: of the work; a size, if it has one, comes first and ends with a comma
 * @items: that one run handles; times are printed for each
 * @ours: the product
 * @peer_name: or NULL if there is no peer
 * @peer: or NULL if it is not installed
 * @target: the least ratio that is aimed for, or 0
 * @rounds: of each, alternating; 5 if zero
 * @limit: the least that the hardware needs for such work, or NULL
 */
struct race {
	char name[96];
	double items;
	runner *ours;
	const char *peer_name;
	runner *peer;
	double target;
	int rounds;
	runner *limit;
};

/* The median for each item, and half the range as a share of it. */
struct timing {
	double ns, spread;
};

static inline double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* The seconds that a statement takes. */
#define TIMED(...)                     \
	({                             \
		double _start = now(); \
		__VA_ARGS__;           \
		now() - _start;        \
	})

static inline int by_value(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static inline struct timing summarise(double *seconds, int rounds, double items)
{
	qsort(seconds, rounds, sizeof(*seconds), by_value);
	return (struct timing){ seconds[rounds / 2] / items * 1e9,
				(seconds[rounds - 1] - seconds[0]) /
					seconds[rounds / 2] / 2 };
}

static inline void print_time(double ns)
{
	if (ns < 1e5)
		printf(" %7.*f ns", ns < 100 ? 2 : 0, ns);
	else
		printf(" %7.1f %s", ns / (ns < 1e8 ? 1e3 : 1e6),
		       ns < 1e8 ? "us" : "ms");
}

static inline void print_timing(struct timing timing)
{
	print_time(timing.ns);
	printf(" ±%2.0f%%", 100 * timing.spread);
}

static inline void print_row(const struct race *race,
			     const struct timing timings[3])
{
	double ratio = timings[1].ns / timings[0].ns;

	printf("%-44s", race->name);
	print_timing(timings[0]);
	if (race->peer_name)
		printf("  %-12s%s", race->peer_name,
		       race->peer ? "" : " is missing");
	if (race->peer) {
		print_timing(timings[1]);
		printf(" %7.*fx", ratio < 10 ? 2 : 1, ratio);
	}
	if (race->peer && race->target)
		printf("  %s %.3gx", ratio >= race->target ? "meets" : "MISSES",
		       race->target);
	if (race->limit) {
		printf("  limit");
		print_time(timings[2].ns);
	}
	putchar('\n');
	fflush(stdout);
}

/* Names are the benchmarks' own, and hold nothing that JSON would escape. */
static inline void record_row(const struct race *race,
			      const struct timing timings[3])
{
	FILE *file = fopen(getenv("BENCH_JSON") ?: "/dev/null", "a");

	require(file);
	fprintf(file, "{\"work\":\"%s\",\"ns\":%g,\"spread\":%.3f", race->name,
		timings[0].ns, timings[0].spread);
	if (race->peer_name)
		fprintf(file, ",\"peer\":\"%s\",\"target\":%g", race->peer_name,
			race->target);
	if (race->peer)
		fprintf(file, ",\"peer_ns\":%g,\"peer_spread\":%.3f,\"ratio\":%g",
			timings[1].ns, timings[1].spread,
			timings[1].ns / timings[0].ns);
	if (race->limit)
		fprintf(file, ",\"limit_ns\":%g", timings[2].ns);
	fputs("}\n", file);
	require(!fclose(file));
}

static inline void run_race(const struct race *race, void *data)
{
	runner *const runners[3] = { race->ours, race->peer, race->limit };
	int rounds = race->rounds ?: 5;
	double seconds[3][MAX_ROUNDS];
	struct timing timings[3];

	for (int round = 0; round < rounds; round++)
		for (int i = 0; i < 3; i++)
			seconds[i][round] = runners[i] ? runners[i](data) : 1;
	for (int i = 0; i < 3; i++)
		timings[i] = summarise(seconds[i], rounds, race->items);
	print_row(race, timings);
	record_row(race, timings);
}

/* RACE(data, (name format, ...), fields of struct race...) */
#define UNWRAP(...) __VA_ARGS__
#define RACE(data, title, ...)                                        \
	do {                                                          \
		struct race race = { .items = __VA_ARGS__ };          \
		snprintf(race.name, sizeof(race.name), UNWRAP title); \
		run_race(&race, data);                                \
	} while (0)

#endif /* RACE_H */
