// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The textbook formula assumes that bits are spread evenly. Here they come in
 * lines, and the number of probes that land in a line is Poisson. With j of
 * them, a stranger's probe finds all its bits set with probability
 *
 *	(1 - (1 - 1/lane_bits)^j)^lanes
 *
 * and the filter's rate is the mean of that over j, to the power of the probes.
 */
#include <inttypes.h>
#include <math.h>

#include "error.h"
#include "sizing.h"

/* Memory may be this many times the textbook optimum, to save cache misses. */
#define BUDGET 1.10
/* For prefixes and paths, whose lookups mostly end at the first line anyway. */
#define TIGHT_BUDGET 1.03
/* Extra memory, budget allowing, so that a sampled rate too comes out under. */
#define HEADROOM 1.015
/* Filters differ by chance; the rate must hold this many deviations out. */
#define DEVIATIONS 3
#define MAX_LINES (BITBLOOM_MAX_BITS / BITBLOOM_LINE_BITS)
#define HEADER_LINES (8 * sizeof(struct bitbloom_header) / BITBLOOM_LINE_BITS)
/* No rate that can be asked for is best served by more. */
#define MAX_PROBES 8

struct layout {
	u32 probes;
	u32 lanes;
	u64 lines;
};

struct moments {
	double mean;
	double square;
};

/* The chance that one probe passes a line, over lines with this mean @load. */
static struct moments pass_one_line(double load, u32 lanes)
{
	double width = BITBLOOM_LINE_BITS / lanes;
	double reach = 12 * sqrt(load) + 30;
	double j = fmax(0, floor(load - reach));
	int sign;
	double weight = exp(j * log(load) - load - lgamma_r(j + 1, &sign));
	/* The chances that one, and two, given bits of a lane are still clear. */
	double one = pow(1 - 1 / width, j), two = pow(1 - 2 / width, j);
	struct moments sum = {};

	while (j < load + reach) {
		double fill_squared = 1 - 2 * one + two + (one - two) / width;

		sum.mean += weight * __builtin_powi(1 - one, lanes);
		sum.square += weight * __builtin_powi(fill_squared, lanes);
		weight *= load / ++j;
		one *= 1 - 1 / width;
		two *= 1 - 2 / width;
	}
	return sum;
}

static bool keeps_rate(const struct layout *layout, double keys, double rate)
{
	double load = keys * layout->probes / layout->lines;
	struct moments pass;
	double deviation;

	/* Every bit would be set, and the sum above needlessly long. */
	if (load > 50 * BITBLOOM_LINE_BITS)
		return false;
	pass = pass_one_line(load, layout->lanes);
	deviation = sqrt(fmax(0, pass.square - pass.mean * pass.mean) /
			 layout->lines);
	return __builtin_powi(pass.mean + DEVIATIONS * deviation,
			      layout->probes) <= rate;
}

/* The fewest lines that keep the rate, or more than MAX_LINES. */
static u64 fewest_lines(struct layout layout, double keys, double rate)
{
	u64 too_few = 0, enough = MAX_LINES + 1;

	while (enough - too_few > 1) {
		layout.lines = too_few + (enough - too_few) / 2;
		if (keeps_rate(&layout, keys, rate))
			enough = layout.lines;
		else
			too_few = layout.lines;
	}
	return enough;
}

static struct layout smallest_with(u32 probes, double keys, double rate)
{
	struct layout best = { .lines = U64_MAX };

	for (u32 lanes = 8; lanes; lanes /= 2) {
		struct layout layout = { .probes = probes, .lanes = lanes };

		layout.lines = fewest_lines(layout, keys, rate);
		if (layout.lines < best.lines)
			best = layout;
	}
	return best;
}

/*
 * The fewest probes that fit in the budget. A tiny filter cannot fit, and is
 * held to the smallest that it could be instead.
 */
static struct layout choose_layout(double keys, double rate, double optimum,
				   bool tight)
{
	double factor = tight ? TIGHT_BUDGET : BUDGET;
	double budget = optimum * factor - HEADER_LINES;
	struct layout layouts[MAX_PROBES], *layout;
	u64 smallest = U64_MAX;

	for (u32 i = 0; i < MAX_PROBES && smallest > budget; i++) {
		layouts[i] = smallest_with(i + 1, keys, rate);
		smallest = min_t(u64, smallest, layouts[i].lines);
	}
	if (smallest > budget)
		budget = smallest * factor;
	for (layout = layouts; layout->lines > budget;)
		layout++;
	if (!tight)
		layout->lines = fmin(round(layout->lines * HEADROOM), budget);
	return *layout;
}

int bb_size_table(u64 capacity, double lookup_rate, u32 digests,
		  struct bitbloom_table *table)
{
	double rate = lookup_rate / digests;
	double optimum = capacity * -log(rate) / (M_LN2 * M_LN2) /
			 BITBLOOM_LINE_BITS;
	/*
	 * A key that is a false positive when added uses no capacity, so more
	 * keys than the capacity get in. This is exact for one hash, and high
	 * for more.
	 */
	double keys = capacity * -log1p(-rate) / rate;
	/* A stranger may also share its whole digest with a key. */
	double by_digest = keys / 0x1p64;
	struct layout layout = { .lines = U64_MAX };

	if (by_digest < rate / 2)
		layout = choose_layout(keys, rate - by_digest, optimum,
				       digests > 1);
	else if (optimum <= MAX_LINES)
		return bb_fail(EFBIG,
			       "with %" PRIu64
			       " keys, the 64-bit hash cannot keep a rate under %.1e; lower the capacity or raise the rate",
			       capacity, 2 * by_digest * digests);
	if (layout.lines > MAX_LINES)
		return bb_fail(EFBIG,
			       "%" PRIu64
			       " keys at rate %g need more than the limit of 2^40 bits (128 GiB); lower the capacity or raise the rate",
			       capacity, lookup_rate);

	*table = (struct bitbloom_table){
		.bits = cpu_to_le64(layout.lines * BITBLOOM_LINE_BITS),
		.capacity = cpu_to_le64(capacity),
		.probes = cpu_to_le32(layout.probes),
		.lanes = cpu_to_le32(layout.lanes),
	};
	return 0;
}
