// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every kind of filter and key, through each interface: filters library|kernel KEYS...
 *
 * Rates are the defaults. Each filter is filled to its capacity, and the last keys
 * to go in are the ones that are timed.
 */
#include "doors.h"
#include "hardware.h"
#include "inputs.h"

#define FILLER_KEYS 10000

enum work {
	ADD,
	HIT,
	MISS,
	REMOVE
};

static const struct subject {
	const char *name;
	enum key_type type;
	struct bitbloom_bloom_spec spec;
} subjects[] = {
	{ "numbers", NUMBERS },
	{ "strings", PATHS },
	{ "ip", ADDRESSES, { .keys = BITBLOOM_KEYS_IP } },
	{ "path", PATHS, { .keys = BITBLOOM_KEYS_PATH } },
	{ "counting", NUMBERS, { .kind = BITBLOOM_KIND_COUNTING } },
	{ "window",
	  NUMBERS,
	  { .kind = BITBLOOM_KIND_WINDOW, .window_ns = 3650 * 86400000000000ULL } },
	{ "grown", NUMBERS, { .kind = BITBLOOM_KIND_GROW } },
};

/* @before lacks only the timed keys; @filter is a copy of it that gets them. */
struct trial {
	const struct subject *subject;
	bool kernel;
	enum door door;
	enum work work;
	size_t count;
	struct bitbloom *before, *filter;
	struct bitbloom_key *present, *absent;
	uint8_t *found;
};

static double by_library(struct trial *trial, struct bitbloom *filter,
			 enum work work, const struct bitbloom_key *keys,
			 size_t count)
{
	double start = now();

	if (work == REMOVE)
		require(!bitbloom_bloom_remove_keys(filter, keys, count,
						    trial->found, NULL));
	else if (trial->subject->type == PATHS)
		require(!(work == ADD ?
				  bitbloom_bloom_add_keys :
				  bitbloom_bloom_test_keys)(filter, keys, count,
							    trial->found, NULL));
	else
		require(!(work == ADD ?
				  bitbloom_bloom_add_array :
				  bitbloom_bloom_test_array)(filter, keys->data,
							     keys->size, count,
							     trial->found, NULL));
	return now() - start;
}

static double by_ioctl(struct trial *trial, const struct bitbloom_key *keys)
{
	uint32_t *sizes = calloc(trial->count, sizeof(*sizes));
	bool varied = trial->subject->type == PATHS;
	struct bitbloom_ioc_keys call = { sizeof(call),
					  .count = trial->count,
					  .keys = (uintptr_t)keys->data,
					  .key_sizes = varied ? (uintptr_t)sizes :
								0,
					  .key_size = varied ? 0 : keys->size,
					  .results = (uintptr_t)trial->found };
	double seconds;

	for (size_t i = 0; i < trial->count; i++)
		sizes[i] = keys[i].size;
	seconds = time_ioctl("bench", BITBLOOM_IOC_TEST_KEYS, &call);
	free(sizes);
	return seconds;
}

static double by_call(struct trial *trial, const struct bitbloom_key *keys)
{
	struct bench_call call = { "bench", (uintptr_t)keys->data,
				   .count = trial->count };
	uint64_t *sizes = calloc(trial->count, sizeof(*sizes));
	double seconds;

	for (size_t i = 0; i < trial->count; call.size += sizes[i++])
		sizes[i] = keys[i].size;
	seconds = time_calls(trial->work == ADD ? BENCH_ADD_KEYS : BENCH_TEST_KEYS,
			     call, sizes, trial->found);
	free(sizes);
	return seconds;
}

static void start_again(struct trial *trial)
{
	bitbloom_close(trial->filter);
	require(!(trial->kernel ?
			  bitbloom_save(trial->before, "bench", BITBLOOM_REPLACE) ?:
			  bitbloom_open("bench", BITBLOOM_WRITE, &trial->filter) :
			  bitbloom_clone(trial->before, &trial->filter)));
}

static double run(void *data)
{
	struct trial *trial = data;
	const struct bitbloom_key *keys = trial->work == MISS ? trial->absent :
								trial->present;
	double seconds;

	if (trial->work == ADD)
		start_again(trial);
	if (trial->work == REMOVE)
		by_library(trial, trial->filter, ADD, keys, trial->count);
	if (trial->door == CALL)
		seconds = by_call(trial, keys);
	else if (trial->door == IOCTL &&
		 (trial->work == HIT || trial->work == MISS))
		seconds = by_ioctl(trial, keys);
	else
		seconds = by_library(trial, trial->filter, trial->work, keys,
				     trial->count);
	if (trial->work == HIT || trial->work == REMOVE)
		require(count_hits(trial->found, trial->count) == trial->count);
	else
		require(count_hits(trial->found, trial->count) <
			trial->count / 50);
	return seconds;
}

static double fetching(void *data)
{
	struct trial *trial = data;
	struct bitbloom_shape shape;

	require(!bitbloom_shape(trial->filter, &shape));
	return time_random_lines(shape.bits / 8, trial->count);
}

static void prepare(struct trial *trial, size_t capacity)
{
	struct bitbloom_bloom_spec spec = trial->subject->spec;
	enum key_type type = trial->subject->type;
	size_t most = trial->kernel ? 50000 : 1000000;

	trial->count = capacity / 2 < most ? capacity / 2 : most;
	trial->present = make_keys(type, 0, trial->count);
	trial->absent = make_keys(type, capacity, trial->count);
	trial->found = calloc(trial->count + FILLER_KEYS, 1);
	spec.capacity = spec.kind == BITBLOOM_KIND_GROW ?
				capacity / 100 :
				capacity + capacity / 50;
	require(!bitbloom_bloom_create(NULL, &spec, 0, &trial->before));
	for (size_t at = trial->count; at + FILLER_KEYS <= capacity;
	     at += FILLER_KEYS) {
		struct bitbloom_key *keys = make_keys(type, at, FILLER_KEYS);

		by_library(trial, trial->before, ADD, keys, FILLER_KEYS);
		free(keys);
	}
}

static void race_subject(const struct subject *subject, unsigned int doors,
			 const char *size)
{
	static const char *const names[] = { "add", "hit", "miss", "remove" };
	/* A module cannot wait for growth, so its adds would not all go in. */
	unsigned int calls = subject->spec.kind == BITBLOOM_KIND_GROW ?
				     0 :
				     DOOR(CALL);
	const unsigned int open[] = {
		WRITES | calls, READS | DOOR(CALL), READS | DOOR(CALL),
		subject->spec.kind == BITBLOOM_KIND_COUNTING ? WRITES : 0
	};
	struct trial trial = { subject, doors != DOOR(LIBRARY) };

	prepare(&trial, parse_size(size));
	for (trial.work = ADD; trial.work <= REMOVE; trial.work++)
		for (trial.door = 0; trial.door < DOORS; trial.door++)
			if (doors & open[trial.work] & DOOR(trial.door))
				RACE(&trial,
				     ("%s keys, %s %s%s", size, subject->name,
				      names[trial.work], door_names[trial.door]),
				     trial.count, run,
				     .rounds = trial.kernel ? 3 : 5,
				     .limit = fetching);
	bitbloom_close(trial.before);
	bitbloom_close(trial.filter);
	free(trial.present);
	free(trial.absent);
	free(trial.found);
}

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++)
		for (size_t j = 0; j < sizeof(subjects) / sizeof(*subjects); j++)
			race_subject(&subjects[j], doors_for(argv[1]), argv[i]);
	return 0;
}
