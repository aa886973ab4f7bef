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
/* Tables that fit in a core's first cache, its second, and a share of the third. */
#define L1_LINES 1024
#define L2_LINES 12288
#define L3_LINES 262144
/* Eight lanes of a word each, which nearly every table has. */
#define WORD_SHIFT 6

/* How many keys ahead lines are fetched. From afar, more can be on their way to L2. */
enum lead {
	NO_LEAD,
	NEAR_LEAD = 48,
	FAR_LEAD = 96
};

/* Key i's probes are at i, i + stride, i + 2 * stride and so on. */
struct plan {
	u64 offsets[PLAN_PROBES];
	u64 patterns[PLAN_PROBES];
	size_t stride;
} __attribute__((aligned(LINE_BYTES)));

/* For each word of a line: how to get its bit number out of a pattern. */
struct lanes {
	v64 shift[LINE_VECTORS];
	v64 first_bit[LINE_VECTORS];
	u64 mask;
};

static __always_inline void describe_lanes(u32 lane_shift, struct lanes *lanes)
{
	static const u64 word_starts[] = { 0, 64, 128, 192, 256, 320, 384, 448 };

	lanes->mask = BIT_ULL(lane_shift) - 1;
	for (int i = 0; i < LINE_VECTORS; i++) {
		v64 start = ((const v64 *)word_starts)[i];

		lanes->shift[i] = (start >> lane_shift) * lane_shift +
				  BB_PATTERN_SKIP;
		lanes->first_bit[i] = (start & lanes->mask) ^ BB_BYTE_FLIP;
	}
}

/* bb_next_probe(): the lines' offsets, and the patterns in @state. */
static __always_inline v64 next_offsets(const struct bb_table *table, v64 *state)
{
	v64 pick = BB_STIR(*state), lines = (v64){} + table->lines;

	*state = BB_STIR(pick);
	/* The high half of pick * lines, since lines is under 2^32. */
	return ((multiply32(pick >> 32, lines) + (multiply32(pick, lines) >> 32)) >>
		32) *
	       LINE_BYTES;
}

static __always_inline void plan_keys(const struct bb_table *table, u32 probes,
				      v64 digests, struct plan *plan, size_t at)
{
	v64 state = digests ^ table->salt;

	for (u32 i = 0; i < probes; i++, at += plan->stride) {
		*(v64 *)&plan->offsets[at] = next_offsets(table, &state);
		*(v64 *)&plan->patterns[at] = state;
	}
}

static __always_inline void make_plan(const struct bb_table *table, u32 probes,
				      const u64 *digests, size_t count,
				      struct plan *plan)
{
	/* A copy, which the stores to the plan cannot be suspected of changing. */
	const struct bb_table own = *table;
	size_t i;

	for (i = 0; i + WIDTH64 <= count; i += WIDTH64)
		plan_keys(&own, probes, *(const v64 *)&digests[i], plan, i);
	/* Each of the last few fills a vector, and the next overwrites the spare. */
	for (; i < count; i++)
		plan_keys(table, probes, (v64){} + digests[i], plan, i);
}

/* Not 0 if the line lacks some of the pattern's bits. */
static __always_inline u8 probe_line(v64 *line, const struct lanes *lanes,
				     u64 pattern, bool add)
{
	v64 before, after, changed = {};

	for (int i = 0; i < LINE_VECTORS; i++) {
		v64 bit = ((v64){} + pattern) >> lanes->shift[i];

		before = line[i];
		after = before |
			(lanes->mask == 63 ? word_bit(bit ^ BB_BYTE_FLIP) :
					     one_bit((bit & lanes->mask) ^
						     lanes->first_bit[i]));
		changed |= before ^ after;
		if (add)
			line[i] = after;
	}
	return LINE_VECTORS == 1 ? differs(before, after) : any(changed);
}

static __always_inline void prefetch_key(const u8 *lines, u32 probes,
					 const struct plan *plan, size_t key,
					 enum lead lead)
{
	for (u32 i = 0; i < probes; i++) {
		const u8 *line = lines + plan->offsets[key + i * plan->stride];

		if (lead == FAR_LEAD)
			__builtin_prefetch(line, 0, 2);
		else
			prefetch(line);
	}
}

/* Turn what probe_line() gave into results, and count the keys that were absent. */
static inline size_t settle(u8 *found, size_t count)
{
	uint16_t present = 0;

	for (size_t key = 0; key < count; key++) {
		found[key] = !found[key];
		present += found[key];
	}
	return count - present;
}

static __always_inline void run_keys(u8 *lines, u32 probes,
				     const struct lanes *lanes,
				     const struct plan *plan, size_t key,
				     size_t end, u8 *restrict found, bool add,
				     enum lead lead)
{
#pragma GCC unroll 4
	for (; key < end; key++) {
		u8 missing = 0;

		if (lead)
			prefetch_key(lines, probes, plan, key + lead, lead);
		for (size_t i = 0, at = key; i < probes; i++, at += plan->stride)
			missing |= probe_line((v64 *)(lines + plan->offsets[at]),
					      lanes, plan->patterns[at], add);
		found[key] = missing;
	}
}

static __always_inline size_t run_plan(const struct bb_table *table, u32 probes,
				       u32 lane_shift, const struct plan *plan,
				       size_t count, u8 *found, bool add)
{
	u64 cached = add ? L1_LINES : L2_LINES;
	enum lead lead = table->lines > L3_LINES ? FAR_LEAD :
			 table->lines > cached	 ? NEAR_LEAD :
						   NO_LEAD;
	size_t led = lead && count > lead ? count - lead : 0;
	u8 *lines = (u8 *)table->words;
	struct lanes lanes;

	describe_lanes(lane_shift, &lanes);
	for (size_t key = 1; key < lead && key < count; key++)
		prefetch_key(lines, probes, plan, key, lead);
	if (lead == FAR_LEAD)
		run_keys(lines, probes, &lanes, plan, 0, led, found, add,
			 FAR_LEAD);
	else
		run_keys(lines, probes, &lanes, plan, 0, led, found, add,
			 NEAR_LEAD);
	run_keys(lines, probes, &lanes, plan, led, count, found, add, NO_LEAD);
	return settle(found, count);
}

static __always_inline size_t probe_keys(const struct bb_table *table, u32 probes,
					 u32 lane_shift, const u64 *digests,
					 size_t count, u8 *found, bool add)
{
	size_t absent = 0, most;
	struct plan plan;

	plan.stride = PLAN_PROBES / probes;
	most = plan.stride - WIDTH64;
	for (size_t at = 0; at < count; at += most) {
		size_t keys = min_t(size_t, count - at, most);

		make_plan(table, probes, digests + at, keys, &plan);
		absent += run_plan(table, probes, lane_shift, &plan, keys,
				   found + at, add);
	}
	return absent;
}

static __always_inline bool probe_lines(const struct bb_table *table, u32 probes,
					u32 lane_shift, u64 digest, bool add)
{
	u64 state = digest ^ table->salt;
	u8 missing = 0;
	struct lanes lanes;

	describe_lanes(lane_shift, &lanes);
	do {
		struct bb_probe probe = bb_next_probe(table, &state);

		missing |= probe_line((void *)table->words +
					      probe.line * LINE_BYTES,
				      &lanes, probe.pattern, add);
	} while (--probes);
	return !missing;
}

/* For one key, a plan would only add its own latency. */
static __always_inline bool probe_key(const struct bb_table *table, u64 digest,
				      bool add)
{
	if (table->lane_shift == WORD_SHIFT)
		return probe_lines(table, table->probes, WORD_SHIFT, digest, add);
	return probe_lines(table, table->probes, table->lane_shift, digest, add);
}

/* One probe or two is the usual case, and gets the loops without the inner ones. */
static __always_inline size_t probe_many(const struct bb_table *table,
					 const u64 *digests, size_t count,
					 u8 *found, bool add)
{
	if (table->lane_shift != WORD_SHIFT)
		return probe_keys(table, table->probes, table->lane_shift,
				  digests, count, found, add);
	if (table->probes == 1)
		return probe_keys(table, 1, WORD_SHIFT, digests, count, found,
				  add);
	if (table->probes == 2)
		return probe_keys(table, 2, WORD_SHIFT, digests, count, found,
				  add);
	return probe_keys(table, table->probes, WORD_SHIFT, digests, count,
			  found, add);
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

static void expect_keys(const struct bb_table *table, const u64 *digests,
			size_t count)
{
	const u8 *lines = (const u8 *)table->words;

	if (table->lanes == 1 || table->lines <= L2_LINES)
		return;
	for (size_t i = 0; i + WIDTH64 <= count; i += WIDTH64) {
		v64 state = *(const v64 *)&digests[i] ^ table->salt;

		for (u32 probe = 0; probe < table->probes; probe++) {
			v64 offsets = next_offsets(table, &state);

			for (int key = 0; key < WIDTH64; key++)
				__builtin_prefetch(lines + offsets[key], 0, 2);
		}
	}
}

#endif /* BB_VECTOR_PROBE_H */
