// SPDX-License-Identifier: GPL-2.0-only
/*
 * The library's filter beside Boost.Bloom and libbloom: library CAPACITY...
 *
 * Ours is asked for 1%, and the peers for what it then measures. A large filter
 * is timed on a sample of keys, and filled to its capacity with others.
 */
#include <bloom.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "boost.h"
#include "hardware.h"
#include "inputs.h"

#define SAMPLE_KEYS 2000000
#define FILLER_KEYS 50000

enum work {
	ADD,
	HIT,
	MISS
};

enum contender {
	OURS,
	BOOST,
	LIBBLOOM
};

/**
 * struct trial - one size and type of key
 * @title: the two
 * @capacity: of the filters
 * @count: of keys in @present and in @absent
 * @repeats: of a small set, so that a timing covers SAMPLE_KEYS
 * @numbers: or else strings
 * @present: keys that are added
 * @absent: keys that are not
 * @found: results
 * @work: being timed
 * @singly: ours gets one key a call
 * @filter: ours
 * @layouts: Boost's filters
 * @layout: the fastest for @work
 * @bulk: its faster mode
 * @libbloom: that peer
 * @rates: as last measured, for each contender
 */
struct trial {
	char title[32];
	size_t capacity, count, repeats;
	bool numbers;
	struct bitbloom_key *present, *absent;
	uint8_t *found;
	enum work work;
	bool singly;
	struct bitbloom *filter;
	struct boost_filter *layouts[BOOST_LAYOUTS];
	int layout, bulk;
	struct bloom libbloom;
	double rates[3];
};

static void our_pass(const struct trial *trial, bool add,
		     const struct bitbloom_key *keys, size_t count,
		     uint8_t *found)
{
	struct bitbloom *filter = trial->filter;

	if (trial->singly)
		for (size_t i = 0; i < count; i++)
			found[i] = add ? bitbloom_bloom_add(filter, keys[i].data,
							    keys[i].size) :
					 bitbloom_bloom_test(filter, keys[i].data,
							     keys[i].size);
	else if (trial->numbers)
		require(!(add ? bitbloom_bloom_add_array :
				bitbloom_bloom_test_array)(filter, keys->data, 8,
							   count, found, NULL));
	else
		require(!(add ? bitbloom_bloom_add_keys :
				bitbloom_bloom_test_keys)(filter, keys, count,
							  found, NULL));
}

static void pass(struct trial *trial, enum contender who, bool add,
		 const struct bitbloom_key *keys, size_t count, uint8_t *found)
{
	if (who == OURS)
		our_pass(trial, add, keys, count, found);
	else if (who == BOOST)
		boost_run(trial->layouts[trial->layout], trial->bulk,
			  trial->numbers ? keys->data : keys, count,
			  add ? NULL : found);
	else
		for (size_t i = 0; i < count; i++)
			found[i] = add ? bloom_add(&trial->libbloom,
						   keys[i].data, keys[i].size) :
					 bloom_check(&trial->libbloom,
						     keys[i].data, keys[i].size);
}

static void clear(struct trial *trial, enum contender who)
{
	if (who == BOOST)
		boost_clear(trial->layouts[trial->layout]);
	else
		require(!(who == OURS ? bitbloom_flush(trial->filter) :
					bloom_reset(&trial->libbloom)));
}

static double timed(struct trial *trial, enum contender who)
{
	const struct bitbloom_key *keys = trial->work == MISS ? trial->absent :
								trial->present;
	size_t checked = trial->count;
	double seconds = 0, rate;

	for (size_t i = 0; i < trial->repeats; i++) {
		if (trial->work == ADD)
			clear(trial, who);
		seconds += TIMED(pass(trial, who, trial->work == ADD, keys,
				      trial->count, trial->found));
	}
	if (trial->work == ADD)
		pass(trial, who, false, keys, checked, trial->found);
	rate = (double)count_hits(trial->found, checked) / checked;
	require(trial->work == MISS ? rate < 0.02 : rate == 1);
	if (trial->work == MISS)
		trial->rates[who] = rate;
	return seconds;
}

static double ours(void *trial)
{
	return timed(trial, OURS);
}

static double boost(void *trial)
{
	return timed(trial, BOOST);
}

static double libbloom(void *trial)
{
	return timed(trial, LIBBLOOM);
}

static double limit(void *data)
{
	struct trial *trial = data;
	struct bitbloom_shape shape;

	require(!bitbloom_shape(trial->filter, &shape));
	return time_random_lines(shape.bits / 8, trial->count * trial->repeats);
}

static void *look_up(void *data)
{
	const struct trial *trial = data;
	uint8_t *found = malloc(trial->count);

	for (size_t i = 0; i < 8 * trial->repeats; i++)
		our_pass(trial, false, trial->present, trial->count, found);
	require(count_hits(found, trial->count) == trial->count);
	free(found);
	return NULL;
}

/* The scheduler may take longer than this runs to move a thread to an idle core. */
static double two_threads(void *trial)
{
	pthread_attr_t attributes;
	cpu_set_t cores;
	pthread_t other;

	sched_getaffinity(0, sizeof(cores), &cores);
	CPU_CLR(sched_getcpu(), &cores);
	pthread_attr_init(&attributes);
	if (CPU_COUNT(&cores))
		pthread_attr_setaffinity_np(&attributes, sizeof(cores), &cores);
	return TIMED(require(!pthread_create(&other, &attributes, look_up, trial)),
		     look_up(trial), pthread_join(other, NULL));
}

static double one_thread(void *trial)
{
	return 2 * TIMED(look_up(trial));
}

static void choose_layout(struct trial *trial)
{
	double least = 1e9;
	int best = 0;

	for (int i = 0; boost_new && i < 4 * BOOST_LAYOUTS; i++) {
		double seconds;

		trial->layout = i / 2 % BOOST_LAYOUTS;
		trial->bulk = i % 2;
		seconds = boost(trial);
		best = seconds < least ? i : best;
		least = seconds < least ? seconds : least;
	}
	trial->layout = best / 2 % BOOST_LAYOUTS;
	trial->bulk = best % 2;
}

static void race_work(struct trial *trial, enum work work)
{
	static const char *const names[] = { "add", "hit", "miss" };
	const char *name = names[work];
	double items = trial->count * trial->repeats;

	trial->work = work;
	choose_layout(trial);
	RACE(trial, ("%s %s", trial->title, name), items, ours, "Boost",
	     boost_new ? boost : NULL, 1, 7, limit);
	if (boost_new)
		printf("  Boost's best: %s, %s\n",
		       boost_name(trial->layouts[trial->layout]),
		       trial->bulk ? "in bulk" : "singly");
	RACE(trial, ("%s %s", trial->title, name), items, ours, "libbloom",
	     libbloom, 5, 3);
	trial->singly = true;
	RACE(trial, ("%s %s, one a call", trial->title, name), items, ours,
	     "libbloom", libbloom, 2, 3);
	trial->singly = false;
}

static void race_threads(struct trial *trial)
{
	double items = trial->count * trial->repeats;

	RACE(trial, ("%s hit, two threads", trial->title), 16 * items,
	     two_threads, "one thread", one_thread, 1.8);
	trial->singly = true;
	RACE(trial, ("%s add, one a call, locking", trial->title), items, ours,
	     "libbloom", libbloom, 2, 3);
}

static void fill(struct trial *trial, enum contender who)
{
	static struct bitbloom_key keys[FILLER_KEYS];
	static uint64_t numbers[FILLER_KEYS];

	pass(trial, who, true, trial->present, trial->count, trial->found);
	for (size_t at = trial->count; at + FILLER_KEYS <= trial->capacity;
	     at += FILLER_KEYS) {
		for (size_t i = 0; i < FILLER_KEYS; i++) {
			numbers[i] = scramble(~(at + i));
			keys[i] = (struct bitbloom_key){ &numbers[i], 8 };
		}
		pass(trial, who, true, keys, FILLER_KEYS, trial->found);
	}
}

static void make_filters(struct trial *trial)
{
	struct bitbloom_bloom_spec spec = { .capacity = trial->capacity };
	struct bitbloom_info info;

	require(!bitbloom_bloom_create(NULL, &spec, 0, &trial->filter));
	fill(trial, OURS);
	require(!bitbloom_info(trial->filter, &info));
	require(!bloom_init(&trial->libbloom, trial->capacity,
			    info.current_error_rate));
	fill(trial, LIBBLOOM);
	trial->bulk = true;
	for (trial->layout = 0; boost_new && trial->layout < BOOST_LAYOUTS;
	     trial->layout++) {
		trial->layouts[trial->layout] =
			boost_new(trial->layout, trial->numbers,
				  trial->capacity, info.current_error_rate);
		fill(trial, BOOST);
	}
}

static void race_all(const char *size, enum key_type type)
{
	struct trial trial = { .capacity = parse_size(size),
			       .numbers = type == NUMBERS };

	snprintf(trial.title, sizeof(trial.title), "%s keys, %s", size,
		 trial.numbers ? "numbers" : "strings");
	trial.count = trial.capacity < SAMPLE_KEYS ? trial.capacity : SAMPLE_KEYS;
	trial.repeats = SAMPLE_KEYS / trial.count;
	trial.present = make_keys(type, 0, trial.count);
	trial.absent = make_keys(type, trial.count, trial.count);
	trial.found = calloc(trial.count, 1);
	make_filters(&trial);

	race_work(&trial, HIT);
	race_work(&trial, MISS);
	printf("  measured rates: %.2f%%, Boost %.2f%%, libbloom %.2f%%\n",
	       100 * trial.rates[OURS], 100 * trial.rates[BOOST],
	       100 * trial.rates[LIBBLOOM]);
	race_work(&trial, ADD);
	race_threads(&trial);
}

/* In a process of its own, since one that has had a thread takes locks ever after. */
static void race_apart(const char *size, enum key_type type)
{
	int status;

	fflush(stdout);
	if (!fork()) {
		race_all(size, type);
		exit(0);
	}
	require(wait(&status) > 0 && !status);
}

int main(int argc, char **argv)
{
	require(!getenv("BITBLOOM_SIMD") ||
		!bitbloom_use_simd(getenv("BITBLOOM_SIMD")));
	printf("Library (%s), for each key\n", bitbloom_simd());
	while (*++argv) {
		race_apart(*argv, NUMBERS);
		race_apart(*argv, PATHS);
	}
	return 0;
}
