// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The bitmap verbs. */
#include <stdio.h>
#include <string.h>

#include "number.h"
#include "ranges.h"
#include "verbs.h"

#define BATCH 4096

/* A bitmap, and the ranges that the rest of the command gives for it. */
struct job {
	struct bitbloom *bitmap;
	struct input *input;
	struct range_list list;
};

typedef int fill_function(struct bitbloom *, const struct bitbloom_range *,
			  size_t, size_t *);

static struct bitbloom *open_bitmap(const struct command *command,
				    unsigned int flags)
{
	return open_typed(command->arguments[0], flags, BITBLOOM_TYPE_BITMAP,
			  NULL);
}

static struct job begin_job(const struct command *command, unsigned int flags)
{
	struct job job = { .list.object = command->arguments[0] };
	struct bitbloom_shape shape;

	job.bitmap = open_typed(command->arguments[0], flags,
				BITBLOOM_TYPE_BITMAP, &shape);
	job.input = input_from_arguments(command->arguments + 1, '\n');
	job.list.blocks = shape.bits;
	return job;
}

int run_bitmap_create(const struct command *command)
{
	struct bitbloom *bitmap;
	uint64_t bits;

	if (!given(command, BITS))
		die("give the bitmap's size with --bits N");
	bits = parse_number("--bits", command->value[OPT_BITS], 1,
			    BITBLOOM_MAX_BITS);
	check(bitbloom_bitmap_create(command->arguments[0], bits,
				     create_flags(command), &bitmap));
	return check(bitbloom_close(bitmap));
}

static int fill(const struct command *command, fill_function *function,
		const char *applied)
{
	struct job job = begin_job(command, BITBLOOM_WRITE);
	uint64_t total = 0;

	input_catch_signals();
	for (; read_ranges(job.input, &job.list); job.list.count = 0) {
		size_t done;

		if (function(job.bitmap, job.list.ranges, job.list.count, &done))
			snprintf(job.input->error, sizeof(job.input->error),
				 "%s", bitbloom_last_error());
		total += done;
	}
	free(job.list.ranges);
	finish_changing(job.bitmap, job.input, total, "range", applied);
	if (given(command, JSON))
		print_count(true, "ranges", total);
	return EXIT_DONE;
}

int run_bitmap_set(const struct command *command)
{
	return fill(command, bitbloom_bitmap_set_ranges, "set");
}

int run_bitmap_clear(const struct command *command)
{
	return fill(command, bitbloom_bitmap_clear_ranges, "cleared");
}

static void test_blocks(const struct command *command, struct bitbloom *bitmap,
			const uint64_t *blocks, size_t count,
			struct listing *selected)
{
	uint8_t set[BATCH];

	check(bitbloom_bitmap_test_bits(bitmap, blocks, count, set, NULL));
	for (size_t i = 0; i < count; i++) {
		if (set[i] == given(command, INVERT))
			continue;
		if (given(command, COUNT))
			selected->count++;
		else
			list_number(selected, blocks[i]);
	}
}

static void test_ranges(const struct command *command, const struct job *job,
			struct listing *selected)
{
	uint64_t blocks[BATCH];
	size_t count = 0;

	for (size_t i = 0; i < job->list.count; i++) {
		for (uint64_t offset = 0; offset < job->list.ranges[i].count;
		     offset++) {
			blocks[count++] = job->list.ranges[i].start + offset;
			if (count == BATCH) {
				test_blocks(command, job->bitmap, blocks, count,
					    selected);
				count = 0;
			}
		}
	}
	if (count)
		test_blocks(command, job->bitmap, blocks, count, selected);
}

int run_bitmap_test(const struct command *command)
{
	struct listing selected = { .json = given(command, JSON) };
	struct job job = begin_job(command, 0);

	for (; read_ranges(job.input, &job.list); job.list.count = 0)
		test_ranges(command, &job, &selected);
	free(job.list.ranges);
	return finish_testing(command, job.bitmap, job.input, &selected);
}

int run_bitmap_count(const struct command *command)
{
	struct bitbloom *bitmap = open_bitmap(command, 0);
	uint64_t bits_set;

	check(bitbloom_bitmap_count(bitmap, &bits_set));
	print_count(given(command, JSON), "bits_set", bits_set);
	return check(bitbloom_close(bitmap));
}

int run_bitmap_dump(const struct command *command)
{
	unsigned int flags = given(command, FREE) ? BITBLOOM_RUNS_FREE : 0;
	struct listing listing = { .json = given(command, JSON) };
	struct bitbloom *bitmap = open_bitmap(command, 0);
	struct bitbloom_range runs[BATCH];
	uint64_t from = 0;
	size_t count;

	do {
		check(bitbloom_bitmap_runs(bitmap, flags, from, runs, BATCH,
					   &count));
		for (size_t i = 0; i < count; i++) {
			list_range(&listing, &runs[i]);
			from = runs[i].start + runs[i].count;
		}
	} while (count == BATCH && !ferror(stdout));
	list_end(&listing);
	return check(bitbloom_close(bitmap));
}

static enum bitbloom_policy parse_policy(const char *name)
{
	static const char *const names[] = { "first", "next", "best", "worst" };

	for (size_t policy = 0; policy < ARRAY_SIZE(names); policy++)
		if (!strcmp(name, names[policy]))
			return policy;
	die("--policy must be first, next, best or worst, not '%s'", name);
}

static struct bitbloom_request parse_request(const struct command *command)
{
	struct bitbloom_request request = {
		.count = parse_number("COUNT", command->arguments[1], 1,
				      BITBLOOM_MAX_BITS),
		.policy = parse_policy(command->value[OPT_POLICY] ?: "first"),
		.align = parse_power_of_two("--align",
					    command->value[OPT_ALIGN] ?: "1"),
	};

	if (given(command, GOAL)) {
		request.flags = BITBLOOM_ALLOC_GOAL;
		request.goal = parse_number("--goal", command->value[OPT_GOAL],
					    0, BITBLOOM_MAX_BITS - 1);
	}
	return request;
}

int run_bitmap_alloc(const struct command *command)
{
	struct bitbloom_request request = parse_request(command);
	struct bitbloom *bitmap = open_bitmap(command, BITBLOOM_WRITE);
	struct bitbloom_range extent;
	uint64_t start;

	/* From here on, finish: an extent that is not printed is lost. */
	input_catch_signals();
	check(bitbloom_bitmap_alloc(bitmap, &request, &start));
	check(bitbloom_commit(bitmap));
	extent = (struct bitbloom_range){ start, request.count };

	if (given(command, JSON))
		print_json(json_range(&extent));
	else
		list_range(&(struct listing){}, &extent);
	if (fflush(stdout) || ferror(stdout))
		check(bitbloom_bitmap_free(bitmap, &extent, 1));
	return check(bitbloom_close(bitmap));
}

int run_bitmap_free(const struct command *command)
{
	struct job job = begin_job(command, BITBLOOM_WRITE);

	/* Past the limit, the library refuses; there is no need to read on. */
	while (job.list.count <= BITBLOOM_MAX_FREE_RANGES &&
	       read_ranges(job.input, &job.list))
		;
	if (job.input->error[0])
		die("%s; nothing was freed", job.input->error);
	check(bitbloom_bitmap_free(job.bitmap, job.list.ranges, job.list.count));
	finish_changing(job.bitmap, job.input, job.list.count, "range", "freed");
	if (given(command, JSON))
		print_count(true, "ranges", job.list.count);
	free(job.list.ranges);
	return EXIT_DONE;
}
