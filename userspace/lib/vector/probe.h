/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The probes of core/table.c in two steps: choose lines and patterns for many
 * keys at once, then test or set all the bits of each line at once.
 */
#ifndef BB_VECTOR_PROBE_H
#define BB_VECTOR_PROBE_H

#include "core/table.h"
#include "types.h"

#define LINE_BYTES (BITBLOOM_LINE_BITS / 8)
#define LINE_VECTORS (LINE_BYTES / VECTOR_BYTES)
#define PLAN_PROBES (1024 + WIDTH64)
#define PREFETCH_KEYS 48
/* A table this small stays in cache, and prefetching is wasted work. */
#define CACHED_LINES 8192

/* Key i's probes are at i, i + stride, i + 2 * stride and so on. */
struct plan {
	u64 offsets[PLAN_PROBES];
	u64 patterns[PLAN_PROBES];
	size_t stride;
};

/* For each word of a line: how to get its bit number out of a pattern. */
struct lanes {
	v64 shift[LINE_VECTORS];
	v64 first_bit[LINE_VECTORS];
	u64 mask;
};

static inline void describe_lanes(const struct bb_table *table,
				  struct lanes *lanes)
{
	static const u64 word_starts[] = { 0, 64, 128, 192, 256, 320, 384, 448 };

	lanes->mask = BIT_ULL(table->lane_shift) - 1;
	for (int i = 0; i < LINE_VECTORS; i++) {
		v64 start = ((const v64 *)word_starts)[i];

		lanes->shift[i] = multiply32(start >> table->lane_shift,
					     (v64){} + table->lane_shift) +
				  BB_PATTERN_SKIP;
		lanes->first_bit[i] = (start & lanes->mask) ^ BB_BYTE_FLIP;
	}
}

static __always_inline void plan_keys(const struct bb_table *table, u32 probes,
				      v64 digests, struct plan *plan, size_t at)
{
	v64 state = digests ^ table->salt, lines = (v64){} + table->lines;

	for (u32 i = 0; i < probes; i++, at += plan->stride) {
		v64 pick = BB_STIR(state);
		/* The high half of pick * lines, since lines is under 2^32. */
		v64 line = (multiply32(pick >> 32, lines) +
			    (multiply32(pick, lines) >> 32)) >>
			   32;

		state = BB_STIR(pick);
		*(v64 *)&plan->offsets[at] = line * LINE_BYTES;
		*(v64 *)&plan->patterns[at] = state;
	}
}

static __always_inline void make_plan(const struct bb_table *table, u32 probes,
				      const u64 *digests, size_t count,
				      struct plan *plan)
{
	size_t i;

	for (i = 0; i + WIDTH64 <= count; i += WIDTH64)
		plan_keys(table, probes, *(const v64 *)&digests[i], plan, i);
	/* Each of the last few fills a vector, and the next overwrites the spare. */
	for (; i < count; i++)
		plan_keys(table, probes, (v64){} + digests[i], plan, i);
}

/* The pattern's bits that the line lacks. */
static __always_inline v64 probe_line(v64 *line, const struct lanes *lanes,
				      u64 pattern, bool add)
{
	v64 missing = {};

	for (int i = 0; i < LINE_VECTORS; i++) {
		v64 bit = (((v64){} + pattern) >> lanes->shift[i] & lanes->mask) ^
			  lanes->first_bit[i];
		v64 wanted = one_bit(bit);

		missing |= wanted & ~line[i];
		if (add)
			line[i] |= wanted;
	}
	return missing;
}

static __always_inline void prefetch_key(const u8 *lines, u32 probes,
					 const struct plan *plan, size_t key)
{
	for (u32 i = 0; i < probes; i++)
		prefetch(lines + plan->offsets[key + i * plan->stride]);
}

static __always_inline size_t run_plan(const struct bb_table *table, u32 probes,
				       const struct plan *plan, size_t count,
				       u8 *restrict found, bool add)
{
	size_t fetched = table->lines <= CACHED_LINES ? 0 : count;
	u8 *lines = (u8 *)table->words;
	size_t absent = 0;
	struct lanes lanes;

	describe_lanes(table, &lanes);
	for (size_t key = 1; key < fetched && key < PREFETCH_KEYS; key++)
		prefetch_key(lines, probes, plan, key);

	for (size_t key = 0; key < count; key++) {
		v64 missing = {};
		bool is_absent;

		if (key + PREFETCH_KEYS < fetched)
			prefetch_key(lines, probes, plan, key + PREFETCH_KEYS);
		for (size_t i = 0, at = key; i < probes; i++, at += plan->stride)
			missing |= probe_line((v64 *)(lines + plan->offsets[at]),
					      &lanes, plan->patterns[at], add);
		is_absent = any(missing);
		found[key] = !is_absent;
		absent += is_absent;
	}
	return absent;
}

static __always_inline size_t probe_keys(const struct bb_table *table,
					 u32 probes, const u64 *digests,
					 size_t count, u8 *found, bool add)
{
	size_t absent = 0, most;
	struct plan plan;

	plan.stride = PLAN_PROBES / probes;
	most = plan.stride - WIDTH64;
	for (size_t at = 0; at < count; at += most) {
		size_t keys = min_t(size_t, count - at, most);

		make_plan(table, probes, digests + at, keys, &plan);
		absent += run_plan(table, probes, &plan, keys, found + at, add);
	}
	return absent;
}

/* For one key, a plan would only add its own latency. */
static __always_inline bool probe_key(const struct bb_table *table, u64 digest,
				      bool add)
{
	u64 state = digest ^ table->salt;
	v64 missing = {};
	struct lanes lanes;

	describe_lanes(table, &lanes);
	for (u32 i = 0; i < table->probes; i++) {
		struct bb_probe probe = bb_next_probe(table, &state);

		missing |= probe_line((void *)table->words +
					      probe.line * LINE_BYTES,
				      &lanes, probe.pattern, add);
	}
	return !any(missing);
}

/* One probe is the usual case, and gets the loops without the inner ones. */
static __always_inline size_t probe_many(const struct bb_table *table,
					 const u64 *digests, size_t count,
					 u8 *found, bool add)
{
	if (table->probes == 1)
		return probe_keys(table, 1, digests, count, found, add);
	return probe_keys(table, table->probes, digests, count, found, add);
}

static __attribute__((noinline)) size_t probe_batch(const struct bb_table *table,
						    const u64 *digests,
						    size_t count, u8 *found,
						    bool add)
{
	return add ? probe_many(table, digests, count, found, true) :
		     probe_many(table, digests, count, found, false);
}

/* A textbook filter has no lines to put in a vector. */
static void test_keys(const struct bb_table *table, const u64 *digests,
		      size_t count, u8 *found)
{
	if (table->lanes == 1)
		bb_scalar_ops.test(table, digests, count, found);
	else if (count == 1)
		*found = probe_key(table, *digests, false);
	else
		probe_batch(table, digests, count, found, false);
}

static size_t add_keys(const struct bb_table *table, const u64 *digests,
		       size_t count, u8 *found)
{
	if (table->lanes == 1)
		return bb_scalar_ops.add(table, digests, count, found);
	if (count > 1)
		return probe_batch(table, digests, count, found, true);
	*found = probe_key(table, *digests, true);
	return !*found;
}

#endif /* BB_VECTOR_PROBE_H */
