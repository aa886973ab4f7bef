// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "progress.h"

#define QUIET_SECONDS 1.0
#define REDRAW_SECONDS 0.25
#define MIB (1024.0 * 1024)

static bool shown;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

void progress_show(const char *stage, uint64_t done, uint64_t total)
{
	static const char *current;
	static double start, next;
	double time = now(), rate;

	if (stage != current || !done) {
		current = stage;
		start = time;
		next = start + (shown ? REDRAW_SECONDS : QUIET_SECONDS);
	}
	if (time < next)
		return;
	next = time + REDRAW_SECONDS;
	if (!isatty(STDERR_FILENO))
		return;

	rate = done / (time - start);
	fprintf(stderr, "\r%.0f MiB %s, %.0f MiB/s", done / MIB, stage,
		rate / MIB);
	if (total > done)
		fprintf(stderr, ", %.0f s left", (total - done) / rate);
	fputs("\033[K", stderr);
	fflush(stderr);
	shown = true;
}

void progress_clear(void)
{
	if (shown) {
		fputs("\r\033[K", stderr);
		fflush(stderr);
	}
	shown = false;
}
