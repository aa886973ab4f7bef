// SPDX-License-Identifier: GPL-2.0-only
/* The library's filter beside libbloom, both asked for a rate of 1%. */
#include <bloom.h>

#include "inputs.h"
#include "race.h"

#define RATE 0.01
/* Small sets are run again until a timing covers this many keys. */
#define KEYS_PER_TIMING 2000000

enum work {
	ADD,
	HIT,
	MISS
};

/* Keys [0, count) are added, and [count, 2 * count) are absent. */
struct trial {
	size_t count, repeats;
	const uint64_t *numbers;
	const struct bitbloom_key *paths;
	enum work work;
	bool one_by_one;
	uint8_t *found;
	struct bitbloom *filter;
	struct bloom peer;
	double our_rate, peer_rate;
};

static struct bitbloom_key key_at(const struct trial *trial, size_t i)
{
	return trial->paths ? trial->paths[i] :
			      (struct bitbloom_key){ trial->numbers + i, 8 };
}

static void our_pass(struct trial *trial, size_t first)
{
	bool add = trial->work == ADD;

	if (trial->one_by_one) {
		for (size_t i = 0; i < trial->count; i++) {
			struct bitbloom_key key = key_at(trial, first + i);

			trial->found[i] =
				(add ? bitbloom_bloom_add :
				       bitbloom_bloom_test)(trial->filter,
							    key.data, key.size);
		}
	} else if (trial->paths) {
		require(!(add ? bitbloom_bloom_add_keys :
				bitbloom_bloom_test_keys)(trial->filter,
							  trial->paths + first,
							  trial->count,
							  trial->found, NULL));
	} else {
		require(!(add ? bitbloom_bloom_add_array :
				bitbloom_bloom_test_array)(trial->filter,
							   trial->numbers + first,
							   8, trial->count,
							   trial->found, NULL));
	}
}

static void peer_pass(struct trial *trial, size_t first)
{
	for (size_t i = 0; i < trial->count; i++) {
		struct bitbloom_key key = key_at(trial, first + i);

		trial->found[i] = (trial->work == ADD ?
					   bloom_add :
					   bloom_check)(&trial->peer, key.data,
							key.size);
	}
}

static double timed(struct trial *trial, bool ours)
{
	double seconds = 0;
	size_t hits;

	for (size_t i = 0; i < trial->repeats; i++) {
		if (trial->work == ADD)
			require(!(ours ? bitbloom_flush(trial->filter) :
					 bloom_reset(&trial->peer)));
		seconds -= now();
		(ours ? our_pass :
			peer_pass)(trial, trial->work == MISS ? trial->count : 0);
		seconds += now();
	}
	hits = count_hits(trial->found, trial->count);
	require(trial->work == HIT ? hits == trial->count :
				     hits < 2 * RATE * trial->count);
	*(ours ? &trial->our_rate : &trial->peer_rate) = (double)hits /
							 trial->count;
	return seconds;
}

static double ours(void *trial)
{
	return timed(trial, true);
}

static double peer(void *trial)
{
	return timed(trial, false);
}

static void race_all(const char *title, struct trial trial, double target)
{
	static const char *const works[] = { "add", "hit", "miss" };
	struct bitbloom_bloom_spec spec = { .capacity = trial.count,
					    .error_rate = RATE };

	trial.repeats = KEYS_PER_TIMING / trial.count ?: 1;
	trial.found = calloc(trial.count, 1);
	require(!bitbloom_bloom_create(NULL, &spec, 0, &trial.filter));
	require(!bloom_init(&trial.peer, trial.count, RATE));
	for (trial.work = ADD; trial.work <= MISS; trial.work++)
		RACE(&trial, ("%s, %s", title, works[trial.work]),
		     trial.count * trial.repeats, ours, "libbloom", peer,
		     target, trial.count > 10000000 ? 3 : 5);
	printf("  measured rates: %.2f%% and %.2f%%\n", 100 * trial.our_rate,
	       100 * trial.peer_rate);
	bitbloom_close(trial.filter);
	bloom_free(&trial.peer);
	free(trial.found);
}

int main(void)
{
	const uint64_t *numbers = make_numbers(2 << 25);
	const struct bitbloom_key *paths = make_paths(2 << 22);

	require(!getenv("BITBLOOM_SIMD") ||
		!bitbloom_use_simd(getenv("BITBLOOM_SIMD")));
	printf("Library (%s), for each key\n", bitbloom_simd());
	race_all("batch, 65k numbers",
		 (struct trial){ 1 << 16, .numbers = numbers }, 4);
	race_all("batch, 33M numbers",
		 (struct trial){ 1 << 25, .numbers = numbers }, 4);
	race_all("batch, 65k paths", (struct trial){ 1 << 16, .paths = paths },
		 0);
	race_all("batch, 4M paths", (struct trial){ 1 << 22, .paths = paths },
		 2.5);
	race_all("one a call, 65k numbers",
		 (struct trial){ 1 << 16, .numbers = numbers, .one_by_one = true },
		 0);
	race_all("one a call, 4M paths",
		 (struct trial){ 1 << 22, .paths = paths, .one_by_one = true },
		 0);
	return 0;
}
