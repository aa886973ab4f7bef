// SPDX-License-Identifier: GPL-2.0-only
/* Lookups from a BPF program, beside the BPF Bloom map. Run in the VM: bpf OBJECT */
#include <bitbloom.h>
#include <unistd.h>

#include "../net/kfuncs.h"
#include "race.h"

#define TIMED_KEYS 50000
#define SAMPLED_KEYS 1000000

struct trial {
	struct bpf_object *object;
	uint64_t first;
	uint32_t id;
};

static uint64_t run(const struct trial *trial, enum work work, uint64_t first,
		    uint64_t count)
{
	uint64_t sum = 0;

	for (uint64_t at = 0; at < count; at += JOB_KEYS)
		sum += run_job(trial->object, "in_xdp",
			       (struct job){ first + at, trial->id, work });
	return sum;
}

/* Less the time of as many runs that do nothing, which is the system call's. */
static double timed(const struct trial *trial, enum work work)
{
	double start = now();
	uint64_t hits = run(trial, work, trial->first, TIMED_KEYS);
	double middle = now();

	run(trial, -1, 0, TIMED_KEYS);
	require(trial->first ? hits < TIMED_KEYS / 50 : hits == TIMED_KEYS);
	return middle - start - (now() - middle);
}

static double ours(void *trial)
{
	return timed(trial, TEST_KEY);
}

static double peer(void *trial)
{
	return timed(trial, MAP_TEST);
}

static void race_with(const char *path, const char *title, uint64_t count)
{
	struct bitbloom_bloom_spec spec = { .capacity = count };
	struct trial trial = { bpf_object__open(path) };
	struct bitbloom *filter;
	int hold;

	require(!bpf_map__set_max_entries(
		bpf_object__find_map_by_name(trial.object, "peer"), count));
	require(!bpf_object__load(trial.object) &&
		!run(&trial, MAP_ADD, 0, count));

	/* The map's rate follows from its rounding up; ask for whatever it has. */
	spec.error_rate = (double)run(&trial, MAP_TEST, count, SAMPLED_KEYS) /
			  SAMPLED_KEYS;
	require(!bitbloom_bloom_create("bench", &spec, BITBLOOM_REPLACE, &filter));
	hold = bitbloom_bpf_hold("bench", BITBLOOM_WRITE, &trial.id);
	require(hold >= 0 && run(&trial, ADD_KEY, 0, count) < count / 50);

	RACE(&trial, ("%s, hit", title), TIMED_KEYS, ours, "BPF map", peer, 4);
	trial.first = count;
	RACE(&trial, ("%s, miss", title), TIMED_KEYS, ours, "BPF map", peer, 2);
	printf("  measured rates: %.3f%% and %.3f%%\n",
	       100.0 * run(&trial, TEST_KEY, count, SAMPLED_KEYS) / SAMPLED_KEYS,
	       100 * spec.error_rate);
	close(hold);
	bitbloom_close(filter);
	bpf_object__close(trial.object);
}

int main(int argc, char **argv)
{
	puts("From a BPF program, for each lookup");
	race_with(argv[1], "65k numbers", 65000);
	race_with(argv[1], "1M numbers", 1000000);
	race_with(argv[1], "10M numbers", 10000000);
	return 0;
}
