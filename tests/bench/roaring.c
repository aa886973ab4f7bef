// SPDX-License-Identifier: GPL-2.0-only
/* Dense bitmaps beside CRoaring: roaring BITS... Half of the bits are set, at random. */
#include <roaring/roaring.h>

#include "hardware.h"
#include "inputs.h"

#define QUERIES 1000000
/* Small bitmaps are run again until a timing covers this many bits. */
#define BITS_PER_TIMING 1000000000

struct trial {
	uint64_t bits, repeats;
	struct bitbloom *ours[2];
	roaring_bitmap_t *theirs[2];
	enum bitbloom_operator how;
	uint64_t sizes[2], set, hits;
	uint64_t queries[QUERIES];
	uint8_t found[QUERIES];
};

static uint64_t word_of(int side, uint64_t index)
{
	return scramble(4 * index + 2 * tuning + side + 1);
}

static void build(struct trial *trial, int side)
{
	require(!bitbloom_bitmap_create(NULL, trial->bits, 0, &trial->ours[side]));
	trial->theirs[side] = roaring_bitmap_create();
	for (uint64_t at = 0; at < trial->bits / 64; at++) {
		uint64_t wide[64], count = 0;
		uint32_t narrow[64];

		for (uint64_t word = word_of(side, at); word;
		     word &= word - 1, count++) {
			wide[count] = at * 64 + __builtin_ctzll(word);
			narrow[count] = wide[count];
		}
		require(!bitbloom_bitmap_set_bits(trial->ours[side], wide,
						  count, NULL, NULL));
		roaring_bitmap_add_many(trial->theirs[side], count, narrow);
	}
}

/* Each count follows a write, so that neither can merely repeat its last answer. */
static double our_count(void *data)
{
	struct trial *trial = data;
	double start = now();

	for (uint64_t i = 0, set; i < trial->repeats; i++) {
		int was = bitbloom_bitmap_set(trial->ours[0], i);

		require(!bitbloom_bitmap_count(trial->ours[0], &set) &&
			set == trial->set + !was);
		if (!was)
			bitbloom_bitmap_clear(trial->ours[0], i);
	}
	return now() - start;
}

static double their_count(void *data)
{
	struct trial *trial = data;
	double start = now();

	for (uint64_t i = 0; i < trial->repeats; i++) {
		bool added = roaring_bitmap_add_checked(trial->theirs[0], i);

		require(roaring_bitmap_get_cardinality(trial->theirs[0]) ==
			trial->set + added);
		if (added)
			roaring_bitmap_remove(trial->theirs[0], i);
	}
	return now() - start;
}

/* Making, counting and freeing the result are all part of it. */
static double our_algebra(void *data)
{
	struct trial *trial = data;
	double start = now();

	for (uint64_t i = 0, set; i < trial->repeats; i++) {
		struct bitbloom *result;

		require(!bitbloom_combine(trial->how, trial->ours, 2, &result));
		require(!bitbloom_bitmap_count(result, &set) &&
			set == trial->sizes[trial->how]);
		bitbloom_close(result);
	}
	return now() - start;
}

static double their_algebra(void *data)
{
	struct trial *trial = data;
	double start = now();

	for (uint64_t i = 0; i < trial->repeats; i++) {
		roaring_bitmap_t *result =
			(trial->how == BITBLOOM_UNION ?
				 roaring_bitmap_or :
				 roaring_bitmap_and)(trial->theirs[0],
						     trial->theirs[1]);

		require(roaring_bitmap_get_cardinality(result) ==
			trial->sizes[trial->how]);
		roaring_bitmap_free(result);
	}
	return now() - start;
}

static double our_test(void *data)
{
	struct trial *trial = data;
	double seconds = TIMED(require(
		!bitbloom_bitmap_test_bits(trial->ours[0], trial->queries,
					   QUERIES, trial->found, NULL)));

	require(count_hits(trial->found, QUERIES) == trial->hits);
	return seconds;
}

static double their_test(void *data)
{
	struct trial *trial = data;
	const roaring_bitmap_t *bitmap = trial->theirs[0];
	double start = now(), seconds;

	for (size_t i = 0; i < QUERIES; i++)
		trial->found[i] = roaring_bitmap_contains(bitmap,
							  trial->queries[i]);
	seconds = now() - start;
	require(count_hits(trial->found, QUERIES) == trial->hits);
	return seconds;
}

static double copying(void *trial)
{
	return time_copy(((struct trial *)trial)->bits / 8,
			 ((struct trial *)trial)->repeats);
}

static double fetching(void *trial)
{
	return time_random_lines(((struct trial *)trial)->bits / 8, QUERIES);
}

static void work_out_answers(struct trial *trial)
{
	for (uint64_t at = 0; at < trial->bits / 64; at++) {
		trial->set += __builtin_popcountll(word_of(0, at));
		trial->sizes[BITBLOOM_UNION] +=
			__builtin_popcountll(word_of(0, at) | word_of(1, at));
		trial->sizes[BITBLOOM_INTERSECT] +=
			__builtin_popcountll(word_of(0, at) & word_of(1, at));
	}
	for (size_t i = 0; i < QUERIES; i++) {
		trial->queries[i] = random_below(trial->bits);
		trial->hits += word_of(0, trial->queries[i] / 64) >>
				       trial->queries[i] % 64 &
			       1;
	}
}

static void race_all(const char *size)
{
	struct trial *trial = calloc(1, sizeof(*trial));

	trial->bits = parse_size(size) / 64 * 64;
	trial->repeats = BITS_PER_TIMING / trial->bits ?: 1;
	work_out_answers(trial);
	build(trial, 0);
	build(trial, 1);
	/* The first count reads every bit, and is timed by bitmaps.c. */
	our_count(trial);
	RACE(trial, ("%s bits, count after a write", size), trial->repeats,
	     our_count, "CRoaring", their_count, 1);
	trial->how = BITBLOOM_UNION;
	RACE(trial, ("%s bits, union", size), trial->repeats, our_algebra,
	     "CRoaring", their_algebra, 1, 7, copying);
	trial->how = BITBLOOM_INTERSECT;
	RACE(trial, ("%s bits, intersect", size), trial->repeats, our_algebra,
	     "CRoaring", their_algebra, 1, 7, copying);
	RACE(trial, ("%s bits, test each of a batch", size), QUERIES, our_test,
	     "CRoaring", their_test, 1, 5, fetching);
	for (int side = 0; side < 2; side++) {
		bitbloom_close(trial->ours[side]);
		roaring_bitmap_free(trial->theirs[side]);
	}
	free(trial);
}

int main(int argc, char **argv)
{
	puts("Dense bitmaps in the library");
	while (*++argv)
		race_all(*argv);
	return 0;
}
