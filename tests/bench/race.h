/* SPDX-License-Identifier: GPL-2.0-only */
/* Timing the product beside a peer, and printing one row for the pair. */
#ifndef RACE_H
#define RACE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MAX_ROUNDS 15

/* Does the work once, checks its answer, and returns the seconds that count. */
typedef double runner(void *data);

/**
 * struct race - one row
 * @name: of the work
 * @items: that one run handles; times are printed for each
 * @ours: the product
 * @peer_name: or NULL if there is no peer
 * @peer: the peer
 * @target: the least ratio that is aimed for, or 0
 * @rounds: of each, alternating; 5 if zero
 */
struct race {
	char name[64];
	double items;
	runner *ours;
	const char *peer_name;
	runner *peer;
	double target;
	int rounds;
};

static inline double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

#define require(condition)                                                     \
	((condition) ? (void)0 :                                               \
		       (fprintf(stderr, "%s:%d: wrong answer: %s\n", __FILE__, \
				__LINE__, #condition),                         \
			exit(1)))

static inline int by_value(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

/* Print the median for each item, and half the range as a share of it. */
static inline double print_times(double *seconds, int rounds, double items)
{
	double median, ns;

	qsort(seconds, rounds, sizeof(*seconds), by_value);
	median = seconds[rounds / 2];
	ns = median / items * 1e9;
	printf(" %8.*f %s",
	       ns < 100 ? 2 :
	       ns < 1e5 ? 0 :
			  1,
	       ns < 1e5 ? ns :
	       ns < 1e8 ? ns / 1e3 :
			  ns / 1e6,
	       ns < 1e5 ? "ns" :
	       ns < 1e8 ? "us" :
			  "ms");
	printf(" ±%2.0f%%", (seconds[rounds - 1] - seconds[0]) / median * 50);
	return median;
}

static inline void run_race(const struct race *race, void *data)
{
	double ours[MAX_ROUNDS], theirs[MAX_ROUNDS], median;
	int rounds = race->rounds ?: 5;

	for (int i = 0; i < rounds; i++) {
		ours[i] = race->ours(data);
		theirs[i] = race->peer ? race->peer(data) : 0;
	}
	printf("%-44s", race->name);
	median = print_times(ours, rounds, race->items);
	if (race->peer) {
		double ratio;

		printf("  %-12s", race->peer_name);
		ratio = print_times(theirs, rounds, race->items) / median;
		printf(" %8.*fx", ratio < 10 ? 2 : 1, ratio);
		if (race->target)
			printf("  %s %.3gx",
			       ratio >= race->target ? "meets" : "MISSES",
			       race->target);
	}
	putchar('\n');
	fflush(stdout);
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
