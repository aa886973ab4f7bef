// SPDX-License-Identifier: GPL-2.0-only
/* Each kind of filter beside the plain one: kinds KEYS [kernel] */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "inputs.h"
#include "race.h"

#define DAY_NS 86400000000000ULL

enum work {
	ADD,
	HIT,
	MISS
};

struct side {
	struct bitbloom_bloom_spec spec;
	const char *where;
	struct bitbloom *filter;
};

/* Keys [0, count) are added, and [count, 2 * count) are absent. */
struct trial {
	char size[32];
	struct side kind, plain;
	size_t count;
	const uint64_t *keys;
	uint8_t *found;
	enum work work;
	bool by_ioctl;
};

static double test_by_ioctl(const struct trial *trial, const char *where,
			    const uint64_t *keys)
{
	struct bitbloom_ioc_name name = { .size = sizeof(name) };
	struct bitbloom_ioc_keys batch = {
		.size = sizeof(batch),
		.count = trial->count,
		.keys = (uintptr_t)keys,
		.key_size = 8,
		.results = (uintptr_t)trial->found,
	};
	int fd = open("/dev/bitbloom", O_RDWR);
	double start;

	strcpy(name.name.text, where);
	require(!ioctl(fd, BITBLOOM_IOC_OPEN, &name));
	start = now();
	require(!ioctl(fd, BITBLOOM_IOC_TEST_KEYS, &batch));
	return now() - start;
}

static double timed(struct trial *trial, struct side *side)
{
	const uint64_t *keys = trial->keys +
			       (trial->work == MISS ? trial->count : 0);
	double seconds;
	size_t hits;

	if (trial->work == ADD)
		require(!bitbloom_close(side->filter) &&
			!bitbloom_bloom_create(side->where, &side->spec,
					       side->where ? BITBLOOM_REPLACE : 0,
					       &side->filter));
	if (trial->by_ioctl) {
		seconds = test_by_ioctl(trial, side->where, keys);
	} else {
		seconds = -now();
		require(!(trial->work == ADD ? bitbloom_bloom_add_array :
					       bitbloom_bloom_test_array)(
			side->filter, keys, 8, trial->count, trial->found, NULL));
		seconds += now();
	}
	hits = count_hits(trial->found, trial->count);
	require(trial->work == HIT ? hits == trial->count :
				     hits < trial->count / 80);
	return seconds;
}

static double kind(void *trial)
{
	return timed(trial, &((struct trial *)trial)->kind);
}

static double plain(void *trial)
{
	return timed(trial, &((struct trial *)trial)->plain);
}

/*
 * A window's lookups read two tables only once an epoch has passed. Short of
 * waiting for that, take the window's length from the clock: a new epoch starts
 * a moment from now, and the one after that in fifty years.
 */
static uint64_t window_ending_in(double seconds)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	return (time.tv_sec + time.tv_nsec / 1e9 + seconds) * 1e9;
}

static void fill_two_epochs(struct trial *trial)
{
	struct side *side = &trial->kind;

	side->spec.window_ns = window_ending_in(2);
	trial->work = ADD;
	kind(trial);
	while (window_ending_in(0) < side->spec.window_ns + 1000000)
		usleep(10000);
	require(!bitbloom_bloom_add_array(side->filter, trial->keys, 8,
					  trial->count, NULL, NULL));
}

static void race_kind(struct trial *trial, const char *name,
		      struct bitbloom_bloom_spec spec, double allowed)
{
	const char *through = trial->kind.where ? " by mmap" : "";
	struct bitbloom_shape shape;

	trial->kind.spec = spec;
	trial->work = ADD;
	RACE(trial,
	     ("%s, %s add%s", trial->size, name, *through ? " by ioctl" : ""),
	     trial->count, kind, "plain", plain, 0, 3);
	if (spec.window_ns)
		fill_two_epochs(trial);
	require(!bitbloom_shape(trial->kind.filter, &shape) &&
		(!spec.window_ns || shape.tables == 2));
	allowed = allowed ?: shape.tables;

	for (trial->work = HIT; trial->work <= MISS; trial->work++) {
		const char *work = trial->work == HIT ? "hit" : "miss";

		RACE(trial,
		     ("%s, %s (%u live) %s%s", trial->size, name, shape.tables,
		      work, through),
		     trial->count, kind, "plain", plain, 1 / allowed);
		trial->by_ioctl = *through;
		if (trial->by_ioctl)
			RACE(trial,
			     ("%s, %s (%u live) %s by ioctl", trial->size, name,
			      shape.tables, work),
			     trial->count, kind, "plain", plain, 1 / allowed);
		trial->by_ioctl = false;
	}
}

int main(int argc, char **argv)
{
	size_t count = parse_size(argv[1]);
	struct trial trial = {
		.kind.where = argc > 2 ? "kind" : NULL,
		.plain = { { .capacity = count }, argc > 2 ? "plain" : NULL },
		.count = count,
		.keys = make_numbers(2 * count),
		.found = calloc(count, 1),
	};

	snprintf(trial.size, sizeof(trial.size), "%s %s", argv[1],
		 argc > 2 ? "emulated" : "keys");
	printf("%zu numbers in %s, for each key\n", count,
	       argc > 2 ? "the kernel" : "private memory");
	race_kind(&trial, "counting",
		  (struct bitbloom_bloom_spec){ count,
						.kind = BITBLOOM_KIND_COUNTING },
		  1.2);
	race_kind(&trial, "window",
		  (struct bitbloom_bloom_spec){ count,
						.kind = BITBLOOM_KIND_WINDOW,
						.window_ns = DAY_NS },
		  2.2);
	race_kind(&trial, "grown 100x",
		  (struct bitbloom_bloom_spec){ count / 100,
						.kind = BITBLOOM_KIND_GROW },
		  0);
	return 0;
}
