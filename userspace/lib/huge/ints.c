// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Exact sets and tallies of integers: each job is a choice of rules for cells. */
#include <bitbloom.h>
#include <inttypes.h>
#include <stdlib.h>

#include "../error.h"
#include "slab.h"

#define SPAN ((u64)(BITBLOOM_INT_MAX - BITBLOOM_INT_MIN) + 1)
#define SLABS (SPAN / BB_CELLS)
#define RESULT_ROOM 4096

/**
 * struct bitbloom_ints - a job
 * @slab: in order of value
 * @shared: by them
 * @job: which it is
 * @rule: for the numbers of the current input
 * @wanted: a bit for each state that is in the result
 * @failure: after which the state is not to be trusted
 * @reading: the result has been asked for
 * @next_slab: to read from, once the scratch cells are drained
 * @position: in those
 * @steps: as drained
 * @values: as returned
 */
struct bitbloom_ints {
	struct bb_slab slab[SLABS];
	struct bb_slabs shared;
	enum bitbloom_ints_job job;
	u32 rule, wanted;
	int failure;
	bool reading;
	u32 next_slab, position;
	u32 steps[RESULT_ROOM + BB_DRAIN_SLACK];
	int64_t values[RESULT_ROOM + BB_DRAIN_SLACK];
};

int bitbloom_ints_create(enum bitbloom_ints_job job, unsigned int times,
			 uint64_t memory, struct bitbloom_ints **result)
{
	const unsigned int any = BITBLOOM_ONCE | BITBLOOM_TWICE | BITBLOOM_MORE;
	bool tally = job == BITBLOOM_INTS_SEEN;
	unsigned int shift = tally || job == BITBLOOM_INTS_INTERSECT;
	struct bitbloom_ints *ints;
	size_t budget;
	int err = bb_check_budget(memory, &budget);

	if (err)
		return err;
	if (job > BITBLOOM_INTS_SEEN || times & ~any || !times == tally)
		return bb_fail(
			EINVAL,
			"a tally needs the times that it selects, and no other job takes any");
	ints = calloc(1, sizeof(*ints) + BB_USED_BYTES(shift));
	if (!ints)
		return bb_out_of_memory();
	ints->shared.scratch.used = (unsigned long *)(ints + 1);
	ints->shared.scratch.shift = shift;
	ints->shared.budget = budget;
	ints->shared.repetitive = true;
	ints->job = job;
	ints->rule = tally ? BB_RULE_COUNT : BB_RULE_STORE(1);
	ints->wanted = times ?: BITBLOOM_ONCE;
	ints->position = BB_CELLS;
	*result = ints;
	return 0;
}

static int check_usable(const struct bitbloom_ints *ints, bool adding)
{
	if (ints->failure)
		return bb_fail(-ints->failure, "this job has failed already");
	if (adding && ints->reading)
		return bb_fail(EINVAL,
			       "nothing can be added once the result is being read");
	return 0;
}

static inline int append(struct bitbloom_ints *ints, struct bb_slab *slab,
			 u32 step)
{
	if (slab->next == slab->end) {
		ints->failure = bb_slab_make_room(&ints->shared, slab);
		if (ints->failure)
			return ints->failure;
	}
	*slab->next++ = step;
	return 0;
}

int bitbloom_ints_add(struct bitbloom_ints *ints, const int64_t *values,
		      size_t count, size_t *done)
{
	int err = check_usable(ints, true);
	u32 rule = ints->rule;
	size_t i;

	for (i = 0; !err && i < count; i++) {
		u64 index = (u64)values[i] - BITBLOOM_INT_MIN;

		err = index < SPAN ?
			      append(ints, &ints->slab[index / BB_CELLS],
				     bb_step(rule, index)) :
			      bb_fail(ERANGE,
				      "%" PRId64
				      " is not from -2147483648 to 4294967295",
				      values[i]);
		if (err)
			break;
	}
	if (done)
		*done = i;
	return err;
}

int bitbloom_ints_next_input(struct bitbloom_ints *ints)
{
	int err = check_usable(ints, true);

	for (size_t i = 0; ints->rule == BB_RULE_CONFIRM && !err && i < SLABS; i++)
		if (ints->slab[i].next)
			err = append(ints, &ints->slab[i],
				     bb_step(BB_RULE_SWEEP, 0));
	if (!err && ints->job == BITBLOOM_INTS_INTERSECT) {
		ints->rule = BB_RULE_CONFIRM;
		/* The last input needs no sweep: its 2s are the result. */
		ints->wanted = 1 << 2;
	}
	if (!err && ints->job == BITBLOOM_INTS_SUBTRACT)
		ints->rule = BB_RULE_STORE(0);
	return err;
}

/* Returns 1 once the scratch cells hold the next slab, or 0 if none is left. */
static int take_next_slab(struct bitbloom_ints *ints)
{
	while (ints->next_slab < SLABS && !ints->slab[ints->next_slab].next)
		ints->next_slab++;
	if (ints->next_slab == SLABS)
		return 0;
	ints->position = 0;
	ints->failure = bb_slab_take(&ints->shared,
				     &ints->slab[ints->next_slab++]);
	return ints->failure ?: 1;
}

int bitbloom_ints_read(struct bitbloom_ints *ints, const int64_t **values)
{
	int status = check_usable(ints, false) ?: 1;
	size_t count = 0;
	int64_t first;

	ints->reading = true;
	while (status > 0 && !count) {
		if (ints->position == BB_CELLS)
			status = take_next_slab(ints);
		else
			count = bb_cells_drain(&ints->shared.scratch,
					       &ints->position, ints->wanted,
					       ints->steps, RESULT_ROOM);
	}
	first = BITBLOOM_INT_MIN + ((int64_t)ints->next_slab - 1) * BB_CELLS;
	for (size_t i = 0; i < count; i++)
		ints->values[i] = first + ints->steps[i] % BB_CELLS;
	*values = ints->values;
	return count ? (int)count : status;
}

void bitbloom_ints_free(struct bitbloom_ints *ints)
{
	if (!ints)
		return;
	for (size_t i = 0; i < SLABS; i++)
		bb_slab_free(&ints->slab[i]);
	bb_pages_free(&ints->shared.scratch.words);
	bb_temporary_close(&ints->shared.file);
	free(ints);
}
