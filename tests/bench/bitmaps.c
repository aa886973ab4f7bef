// SPDX-License-Identifier: GPL-2.0-only
/* Every operation on a bitmap, through each interface: bitmaps library|kernel BITS... */
#include <sys/mman.h>

#include "doors.h"
#include "hardware.h"
#include "inputs.h"

/* Each period of blocks starts with a run that is used, and ends with one that is free. */
#define PERIOD 1000
#define PICKS 200000
#define EXTENTS 2000

/* "bench" has the runs, and "spare" is written to. */
struct trial {
	bool kernel;
	enum door door;
	uint64_t bits, used, hits;
	struct bitbloom *bitmap, *spare;
	struct bitbloom_range *runs, *listed;
	size_t run_count;
	uint64_t picks[PICKS];
	uint8_t results[PICKS];
	int file;
};

static uint64_t used_in(uint64_t period)
{
	return 1 + scramble(2 * period + tuning) % (PERIOD - 1);
}

static uint64_t count_of(struct bitbloom *bitmap)
{
	uint64_t set;

	require(!bitbloom_bitmap_count(bitmap, &set));
	return set;
}

static double test_bits(void *data)
{
	struct trial *trial = data;
	struct bitbloom_ioc_bits call = { sizeof(call), .count = PICKS,
					  .bits = (uintptr_t)trial->picks,
					  .results = (uintptr_t)trial->results };
	double seconds;

	if (trial->door == CALL)
		seconds = time_calls(BENCH_TEST_BLOCKS,
				     (struct bench_call){ "bench",
							  .count = PICKS },
				     trial->picks, trial->results);
	else if (trial->door == IOCTL)
		seconds = time_ioctl("bench", BITBLOOM_IOC_TEST_BITS, &call);
	else
		seconds = TIMED(require(
			!bitbloom_bitmap_test_bits(trial->bitmap, trial->picks,
						   PICKS, trial->results, NULL)));
	require(count_hits(trial->results, PICKS) == trial->hits);
	return seconds;
}

static double test_singly(void *data)
{
	struct trial *trial = data;
	uint64_t hits = 0;
	double start = now();

	for (size_t i = 0; i < PICKS; i++)
		hits += bitbloom_bitmap_test(trial->bitmap, trial->picks[i]);
	require(hits == trial->hits);
	return now() - start;
}

static double set_bits(void *data)
{
	struct trial *trial = data;
	double seconds;

	require(!bitbloom_flush(trial->spare));
	if (trial->door == CALL)
		seconds = time_calls(BENCH_MARK,
				     (struct bench_call){ "spare",
							  .count = PICKS },
				     trial->picks, trial->results);
	else
		seconds = TIMED(require(
			!bitbloom_bitmap_set_bits(trial->spare, trial->picks,
						  PICKS, trial->results, NULL)));
	require(!bitbloom_bitmap_test_bits(trial->spare, trial->picks, PICKS,
					   trial->results, NULL));
	require(count_hits(trial->results, PICKS) == PICKS);
	return seconds;
}

static double set_ranges(void *data)
{
	struct trial *trial = data;
	double seconds;

	require(!bitbloom_flush(trial->spare));
	seconds = TIMED(
		require(!bitbloom_bitmap_set_ranges(trial->spare, trial->runs,
						    trial->run_count, NULL)));
	require(count_of(trial->spare) == trial->used);
	return seconds;
}

/* A handle in this process keeps its count up to date once asked, so a copy is asked. */
static double count(void *data)
{
	struct trial *trial = data;
	struct bitbloom_ioc_count call = { sizeof(call) };
	struct bitbloom *counted = trial->bitmap;
	double seconds;

	if (!trial->kernel)
		require(!bitbloom_clone(trial->bitmap, &counted));
	if (trial->door == IOCTL)
		seconds = time_ioctl("bench", BITBLOOM_IOC_COUNT, &call);
	else
		seconds = TIMED(call.out_bits_set = count_of(counted));
	require(call.out_bits_set == trial->used);
	if (!trial->kernel)
		bitbloom_close(counted);
	return seconds;
}

static double dump(void *data)
{
	struct trial *trial = data;
	struct bitbloom_ioc_runs call = { sizeof(call), .count = trial->run_count,
					  .ranges = (uintptr_t)trial->listed };
	size_t size = trial->run_count * sizeof(*trial->runs);
	double seconds;

	memset(trial->listed, 0, size);
	if (trial->door == IOCTL)
		seconds = time_ioctl("bench", BITBLOOM_IOC_RUNS, &call);
	else
		seconds = TIMED(require(
			!bitbloom_bitmap_runs(trial->bitmap, 0, 0, trial->listed,
					      trial->run_count, NULL)));
	require(!memcmp(trial->listed, trial->runs, size));
	return seconds;
}

static double finish(struct trial *trial, struct bitbloom *made, double seconds)
{
	require(count_of(made) == trial->used);
	bitbloom_close(made);
	return seconds;
}

static double unite(void *data)
{
	struct trial *trial = data;
	struct bitbloom *result;
	double seconds = TIMED(
		require(!bitbloom_combine(BITBLOOM_UNION,
					  (struct bitbloom *[]){ trial->bitmap,
								 trial->spare },
					  2, &result)));

	return finish(trial, result, seconds);
}

static double allocate_and_free(void *data)
{
	struct trial *trial = data;
	struct bitbloom_range extents[EXTENTS];
	uint64_t sizes[EXTENTS];
	double seconds = -now();

	for (int i = 0; i < EXTENTS; i++)
		sizes[i] = 1 + i % 16;
	if (trial->door == CALL)
		return time_calls(BENCH_ALLOC_FREE,
				  (struct bench_call){ "bench", .count = EXTENTS },
				  sizes, trial->results);
	for (int i = 0; i < EXTENTS; i++) {
		uint64_t start;

		require(!bitbloom_bitmap_alloc(trial->bitmap,
					       &(struct bitbloom_request){
						       .count = sizes[i] },
					       &start));
		extents[i] = (struct bitbloom_range){ start, sizes[i] };
	}
	for (int i = 0; i < EXTENTS; i++)
		require(!bitbloom_bitmap_free(trial->bitmap, &extents[i], 1));
	seconds += now();
	require(count_of(trial->bitmap) == trial->used);
	return seconds;
}

/* To and from a file in memory, so that no disk is timed. Loading checks saving. */
static double save(void *data)
{
	struct trial *trial = data;

	lseek(trial->file, 0, SEEK_SET);
	return TIMED(require(!bitbloom_write_stream(trial->bitmap, trial->file)));
}

static double load(void *data)
{
	struct trial *trial = data;
	struct bitbloom *loaded;
	double seconds;

	lseek(trial->file, 0, SEEK_SET);
	seconds =
		TIMED(require(!bitbloom_read_stream(trial->file, &loaded)),
		      require(!trial->kernel ||
			      !bitbloom_save(loaded, "spare", BITBLOOM_REPLACE)));
	return finish(trial, loaded, seconds);
}

static double copying(void *trial)
{
	return time_copy(((struct trial *)trial)->bits / 8, 1);
}

static double fetching(void *trial)
{
	return time_random_lines(((struct trial *)trial)->bits / 8, PICKS);
}

static const struct {
	const char *name;
	runner *run, *limit;
	double items;
	unsigned int doors;
} operations[] = {
	{ "test each of a batch", test_bits, fetching, PICKS, READS | DOOR(CALL) },
	{ "test one a call", test_singly, fetching, PICKS,
	  DOOR(LIBRARY) | DOOR(MMAP) },
	{ "set each of a batch", set_bits, fetching, PICKS, WRITES | DOOR(CALL) },
	{ "set all ranges", set_ranges, copying, 1, WRITES },
	{ "first count", count, copying, 1, READS },
	{ "dump", dump, copying, 1, READS },
	{ "union", unite, copying, 1, WRITES },
	{ "allocate and free one", allocate_and_free, NULL, EXTENTS,
	  WRITES | DOOR(CALL) },
	{ "save", save, copying, 1, WRITES },
	{ "load", load, copying, 1, WRITES },
};

static void prepare(struct trial *trial)
{
	unsigned int flags = trial->kernel ? BITBLOOM_REPLACE : 0;

	trial->run_count = trial->bits / PERIOD;
	trial->runs = calloc(2 * trial->run_count, sizeof(*trial->runs));
	trial->listed = trial->runs + trial->run_count;
	for (size_t i = 0; i < trial->run_count; i++) {
		trial->runs[i] = (struct bitbloom_range){ i * PERIOD, used_in(i) };
		trial->used += used_in(i);
	}
	for (size_t i = 0; i < PICKS; i++) {
		trial->picks[i] = random_below(trial->bits);
		trial->hits += trial->picks[i] % PERIOD <
			       used_in(trial->picks[i] / PERIOD);
	}
	require(!bitbloom_bitmap_create(trial->kernel ? "bench" : NULL,
					trial->bits, flags, &trial->bitmap));
	require(!bitbloom_bitmap_create(trial->kernel ? "spare" : NULL,
					trial->bits, flags, &trial->spare));
	require(!bitbloom_bitmap_set_ranges(trial->bitmap, trial->runs,
					    trial->run_count, NULL));
	trial->file = memfd_create("saved", 0);
}

static void race_all(unsigned int doors, const char *size)
{
	struct trial *trial = calloc(1, sizeof(*trial));

	trial->kernel = doors != DOOR(LIBRARY);
	trial->bits = parse_size(size);
	prepare(trial);
	for (size_t i = 0; i < sizeof(operations) / sizeof(*operations); i++)
		for (trial->door = 0; trial->door < DOORS; trial->door++)
			if (doors & operations[i].doors & DOOR(trial->door))
				RACE(trial,
				     ("%s bits, %s%s", size, operations[i].name,
				      door_names[trial->door]),
				     operations[i].items, operations[i].run,
				     .rounds = trial->kernel ? 3 : 7,
				     .limit = operations[i].limit);
	bitbloom_close(trial->bitmap);
	bitbloom_close(trial->spare);
	close(trial->file);
	free(trial->runs);
	free(trial);
}

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++)
		race_all(doors_for(argv[1]), argv[i]);
	return 0;
}
