// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The most frequent keys, exactly. Keys are counted in memory. Whenever that is
 * full, the counts go to one of 64 parts on disk, by hash, and counting starts
 * afresh; so a key that comes a billion times is written once for each such
 * round. A key's counts all meet in one part. Each part is then counted the same
 * way under a new seed, and the parts' rankings are merged.
 */
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "../error.h"
#include "chain.h"
#include "counts.h"

#define PART_ORDER 6
#define PARTS (1 << PART_ORDER)
/* Fair hashes never get this deep: it takes 64^12 times the budget. */
#define DEEPEST 12
#define BATCH 512

/* One stream of keys being counted, and where its counts went if they did not fit. */
struct level {
	struct bb_chain parts[PARTS];
	bool spilled;
	unsigned int depth;
};

/**
 * struct bitbloom_top - a job
 * @counts: of whichever level is being read
 * @chains: hold every level's parts
 * @input: the outermost level
 * @longest: key that is allowed
 * @failure: or -EINVAL once the ranking has been asked for
 * @ranking: that was
 * @keys: of a part, on their way into @counts
 * @times: for each
 */
struct bitbloom_top {
	struct bb_counts counts;
	struct bb_chains chains;
	struct level input;
	size_t longest;
	int failure;
	const struct bitbloom_ranking *ranking;
	struct bitbloom_key keys[BATCH];
	u64 times[BATCH];
};

size_t bitbloom_top_longest_key(const struct bitbloom_top *top)
{
	return top->longest;
}

int bitbloom_top_create(uint64_t memory, struct bitbloom_top **result)
{
	struct bitbloom_top *top;
	size_t budget, share;
	int err = bb_check_budget(memory, &budget);

	if (err)
		return err;
	top = calloc(1, sizeof(*top));
	if (!top)
		return bb_out_of_memory();
	/* Room for two keys is kept outside the table, for reading them into. */
	share = min_t(size_t, budget / 8, BITBLOOM_MAX_KEY_SIZE);
	top->longest = max_t(size_t, share, 2 << 20);
	top->counts.budget = budget - 2 * share;
	/* Results do not depend on it, and nobody can pick keys that collide. */
	arc4random_buf(&top->counts.seed, sizeof(top->counts.seed));
	*result = top;
	return 0;
}

static int spill(struct bitbloom_top *top, struct level *level)
{
	if (level->depth == DEEPEST)
		return bb_fail(ENOMEM,
			       "too many keys have one hash; allow more memory");
	level->spilled = true;
	for_each_record(record, &top->counts) {
		u64 hash = XXH3_64bits_withSeed(record->key, record->size,
						top->counts.seed);
		int err = bb_chain_write(&top->chains,
					 &level->parts[hash >> (64 - PART_ORDER)],
					 record);

		if (err)
			return err;
	}
	bb_counts_empty(&top->counts);
	return 0;
}

static int count_keys(struct bitbloom_top *top, struct level *level,
		      const struct bitbloom_key *keys, const u64 *times,
		      size_t count)
{
	int err = 0;

	for (size_t at = 0, done; !err && at < count; at += done) {
		err = bb_counts_add(&top->counts, keys + at,
				    times ? times + at : NULL, count - at, &done);
		if (!err && at + done < count)
			err = spill(top, level);
	}
	return err;
}

static int check_usable(const struct bitbloom_top *top)
{
	return top->failure ?
		       bb_fail(-top->failure,
			       "this job has failed or been ranked already") :
		       0;
}

int bitbloom_top_add(struct bitbloom_top *top, const struct bitbloom_key *keys,
		     size_t count, size_t *done)
{
	int err = check_usable(top);
	size_t fitting = 0;

	while (fitting < count && keys[fitting].size <= top->longest)
		fitting++;
	if (!err)
		err = count_keys(top, &top->input, keys, NULL, fitting);
	top->failure = err;
	if (done)
		*done = err ? 0 : fitting;
	if (!err && fitting < count)
		return bb_fail(EMSGSIZE,
			       "a key of %zu bytes is over this budget's limit of %zu",
			       keys[fitting].size, top->longest);
	return err;
}

static void report_progress(const struct bitbloom_top *top)
{
	if (top->ranking->progress)
		top->ranking->progress(top->chains.read, top->chains.written,
				       top->ranking->data);
}

static int count_part(struct bitbloom_top *top, struct level *level,
		      struct bb_chain *part)
{
	const struct bb_record *record;
	size_t count = 0;
	int err;

	while (!(err = bb_chain_read(&top->chains, part, &record)) && record) {
		top->keys[count] = (struct bitbloom_key){ record->key,
							  record->size };
		top->times[count++] = record->count;
		if (count < BATCH && bb_chain_ready(part))
			continue;
		err = count_keys(top, level, top->keys, top->times, count);
		if (err)
			break;
		count = 0;
		report_progress(top);
	}
	bb_chain_drop(&top->chains, part);
	return err;
}

/* Rankings go to a chain @to, except for the last, which goes to the caller. */
static int emit(struct bitbloom_top *top, struct bb_chain *to,
		const struct bb_record *record)
{
	struct bitbloom_key key = { record->key, record->size };

	return to ? bb_chain_write(&top->chains, to, record) :
		    top->ranking->visit(&key, record->count, top->ranking->data);
}

static u64 limit_of(const struct bitbloom_top *top)
{
	return top->ranking->limit ?: U64_MAX;
}

static int merge(struct bitbloom_top *top, struct bb_chain runs[2],
		 struct bb_chain *to)
{
	const struct bb_record *heads[2];
	int err = bb_chain_read(&top->chains, &runs[0], &heads[0]) ?:
			  bb_chain_read(&top->chains, &runs[1], &heads[1]);

	for (u64 left = limit_of(top); !err && left && (heads[0] || heads[1]);
	     left--) {
		int side = !heads[0] ||
			   (heads[1] && bb_record_order(heads[1], heads[0]) < 0);

		err = emit(top, to, heads[side]) ?:
			      bb_chain_read(&top->chains, &runs[side],
					    &heads[side]);
		if (left % 4096 == 0)
			report_progress(top);
	}
	return err;
}

static void drop_all(struct bitbloom_top *top, struct bb_chain *chains,
		     size_t count)
{
	while (count--)
		bb_chain_drop(&top->chains, chains++);
}

static int rank_level(struct bitbloom_top *top, struct level *level,
		      struct bb_chain *to);

static int rank_part(struct bitbloom_top *top, struct bb_chain *part,
		     unsigned int depth, struct bb_chain *to)
{
	struct level *level = calloc(1, sizeof(*level));
	int err;

	if (!level)
		return bb_out_of_memory();
	level->depth = depth;
	top->counts.seed = XXH3_64bits(&top->counts.seed, sizeof(u64));
	err = count_part(top, level, part) ?: rank_level(top, level, to);
	drop_all(top, level->parts, PARTS);
	free(level);
	return err;
}

/* Two at a time, so that however long the keys are, two are in memory. */
static int rank_parts(struct bitbloom_top *top, struct bb_chain *parts,
		      size_t count, unsigned int depth, struct bb_chain *to)
{
	struct bb_chain runs[2] = {};
	int err = 0;

	if (count == 1)
		return rank_part(top, parts, depth, to);
	for (int half = 0; !err && half < 2; half++)
		err = rank_parts(top, parts + half * count / 2, count / 2, depth, &runs[half]) ?:
			      bb_chain_finish(&top->chains, &runs[half]);
	if (!err)
		err = merge(top, runs, to);
	drop_all(top, runs, 2);
	return err;
}

static int rank_counts(struct bitbloom_top *top, struct bb_chain *to)
{
	size_t count = bb_counts_rank(&top->counts, limit_of(top));
	int err = 0;

	for (size_t i = 0; !err && i < count; i++) {
		prefetch(bb_counts_ranked(&top->counts,
					  min_t(size_t, i + 8, count - 1)));
		err = emit(top, to, bb_counts_ranked(&top->counts, i));
	}
	bb_counts_empty(&top->counts);
	return err;
}

/* Call once all of the level's keys have been counted. */
static int rank_level(struct bitbloom_top *top, struct level *level,
		      struct bb_chain *to)
{
	int err;

	if (!level->spilled)
		return rank_counts(top, to);
	err = spill(top, level);
	for (size_t i = 0; !err && i < PARTS; i++)
		err = bb_chain_finish(&top->chains, &level->parts[i]);
	return err ?: rank_parts(top, level->parts, PARTS, level->depth + 1, to);
}

int bitbloom_top_rank(struct bitbloom_top *top,
		      const struct bitbloom_ranking *ranking)
{
	int err = check_usable(top);

	top->failure = err ?: -EINVAL;
	top->ranking = ranking;
	return err ?: rank_level(top, &top->input, NULL);
}

void bitbloom_top_free(struct bitbloom_top *top)
{
	if (!top)
		return;
	drop_all(top, top->input.parts, PARTS);
	bb_counts_empty(&top->counts);
	bb_temporary_close(&top->chains.file);
	free(top);
}
