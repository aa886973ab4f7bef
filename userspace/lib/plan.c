// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "error.h"
#include "info.h"
#include "plan.h"
#include "sizing.h"

/*
 * A growing filter's first tables, which take it past 100-fold, share most of the
 * rate so that they stay small. All the others together get the rest.
 */
#define EARLY_TABLES 10
#define EARLY_SHARE 0.72
/* Its tables may take this many times the memory of one that was sized right. */
#define GROWTH_BUDGET 3.95

/* What each table of a filter is sized from. */
struct demand {
	u64 capacity;
	double rate;
	u32 digests;
};

static int size_table(struct demand demand, u64 capacity, double share,
		      struct bitbloom_table *table)
{
	return bb_size_table(capacity, demand.rate * share, demand.digests,
			     table);
}

/* The largest table that keeps the filter within its budget, but a worthwhile one. */
static int size_early_table(struct demand demand, u64 keys, u64 bits,
			    struct bitbloom_table *table)
{
	const double share = EARLY_SHARE / EARLY_TABLES;
	u64 least = keys / 4 + 1, capacity = 3 * keys;
	int err = size_table(demand, keys + 1, 1, table);
	double budget = GROWTH_BUDGET * le64_to_cpu(table->bits) - bits;

	while (!err) {
		err = size_table(demand, capacity, share, table);
		if (capacity == least || le64_to_cpu(table->bits) <= budget)
			break;
		capacity = fmax(least, 0.99 * capacity * budget /
					       le64_to_cpu(table->bits));
	}
	return err;
}

/* Plan tables for as long as they fit the limits; only the first must. */
static int plan_growth(struct demand demand, struct bb_plan *plan)
{
	const double late_share = (1 - EARLY_SHARE) /
				  (BITBLOOM_MAX_TABLES - EARLY_TABLES);
	struct bitbloom_table *tables = bb_shapes(&plan->header);
	int err = size_table(demand, demand.capacity,
			     EARLY_SHARE / EARLY_TABLES, tables);
	u64 keys = demand.capacity, bits = le64_to_cpu(tables->bits);

	for (u32 next = 1; !err && next < BITBLOOM_MAX_TABLES; next++) {
		struct bitbloom_table table;

		if (next < EARLY_TABLES && keys <= 100 * demand.capacity ?
			    size_early_table(demand, keys, bits, &table) :
			    size_table(demand, 2 * keys,
				       next < EARLY_TABLES ?
					       EARLY_SHARE / EARLY_TABLES :
					       late_share,
				       &table))
			break;
		keys += le64_to_cpu(table.capacity);
		bits += le64_to_cpu(table.bits);
		if (bits > BITBLOOM_MAX_BITS)
			break;
		tables[next] = table;
		plan->header.more_tables = cpu_to_le32(next);
	}
	return err;
}

/* Two tables are live at once, so each gets half the rate. */
static int plan_window(struct demand demand, struct bb_plan *plan)
{
	int err = size_table(demand, demand.capacity, 0.5, &plan->header.table);

	plan->header.more_tables = cpu_to_le32(BITBLOOM_WINDOW_TABLES - 1);
	plan->header.more_allocated = plan->header.more_tables;
	for (int i = 0; i < BITBLOOM_WINDOW_TABLES - 1; i++)
		plan->more[i] = plan->header.table;
	return err;
}

/*
 * Full at the bits that its capacity would set, and six deviations more so that
 * it is never short. Sizing leaves a wider margin than that.
 */
static void limit_fill(struct bitbloom_table *table)
{
	struct bitbloom_shape shape = bb_shape_of_table(table);
	double capacity = le64_to_cpu(table->capacity);
	double keys = capacity + 6 * bb_estimate_deviation(&shape, capacity);
	double likely =
		ceil(shape.bits * -expm1(-keys * shape.hashes / shape.bits));

	table->full_at =
		cpu_to_le64(fmin(likely, (capacity - 1) * shape.hashes + 1));
}

static int plan_textbook(const struct bitbloom_bloom_spec *spec,
			 struct bitbloom_table *table)
{
	if (spec->capacity || spec->error_rate || spec->kind)
		return bb_fail(
			EINVAL,
			"a textbook filter has bits and hashes, and no capacity, rate or kind");
	if (!spec->hashes || spec->hashes > BITBLOOM_MAX_PROBES)
		return bb_fail(EINVAL, "hashes must be from 1 to %u, not %u",
			       BITBLOOM_MAX_PROBES, spec->hashes);
	if (!spec->bits || spec->bits > BITBLOOM_MAX_BITS)
		return bb_fail(EINVAL,
			       "bits must be from 1 to 2^40, not %" PRIu64,
			       spec->bits);

	table->bits = cpu_to_le64(spec->bits);
	table->probes = cpu_to_le32(spec->hashes);
	table->lanes = cpu_to_le32(1);
	return 0;
}

static int plan_sized(const struct bitbloom_bloom_spec *spec, struct bb_plan *plan)
{
	double usual = spec->keys ? BITBLOOM_DEFAULT_COVER_RATE :
				    BITBLOOM_DEFAULT_ERROR_RATE;
	struct demand demand = { spec->capacity, spec->error_rate ?: usual,
				 bb_most_digests(spec->keys) };
	int err;

	if (!(demand.rate >= BITBLOOM_MIN_ERROR_RATE && demand.rate < 1))
		return bb_fail(EINVAL,
			       "the error rate must be at least %g and less than 1, not %g",
			       BITBLOOM_MIN_ERROR_RATE, demand.rate);
	plan->header.error_rate = bb_rate_to_field(demand.rate);
	if (spec->kind == BITBLOOM_KIND_GROW) {
		demand.capacity = demand.capacity ?:
					  BITBLOOM_DEFAULT_FIRST_CAPACITY;
		return plan_growth(demand, plan);
	}
	if (!demand.capacity)
		return bb_fail(EINVAL, "the capacity must be at least 1");
	if (spec->kind == BITBLOOM_KIND_WINDOW)
		return plan_window(demand, plan);

	err = size_table(demand, demand.capacity, 1, &plan->header.table);
	if (!err && spec->kind == BITBLOOM_KIND_COUNTING)
		limit_fill(&plan->header.table);
	return err;
}

int bb_plan_filter(const struct bitbloom_bloom_spec *spec, struct bb_plan *plan)
{
	const char *why;
	int err;

	*plan = (struct bb_plan){ .header = {
					  .type = cpu_to_le32(BITBLOOM_TYPE_BLOOM),
					  .seed = cpu_to_le32(
						  spec->has_seed ? spec->seed :
								   arc4random()),
					  .keys = cpu_to_le32(spec->keys),
					  .kind = cpu_to_le32(spec->kind),
					  .window_ns = cpu_to_le64(spec->window_ns),
				  } };
	err = spec->bits || spec->hashes ?
		      plan_textbook(spec, &plan->header.table) :
		      plan_sized(spec, plan);
	why = err ? NULL : bb_header_check(&plan->header);
	return why ? bb_fail(EINVAL, "%s", why) : err;
}
