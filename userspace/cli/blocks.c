// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The bitmap verbs that take or print lists of blocks, perhaps in other units. */
#include <stdio.h>

#include "text/number.h"
#include "text/ranges.h"
#include "text/units.h"
#include "verbs.h"

#define BATCH 4096

/**
 * struct job - a bitmap, and the ranges that the command gives for it
 * @bitmap: open
 * @input: of the ranges
 * @list: those read so far, in units
 * @unit: bytes in a unit
 * @block: bytes in a block; both are 1 without --unit
 * @blocks: in the bitmap
 * @run: the input's latest stretch of ranges that follow on from each other
 */
struct job {
	struct bitbloom *bitmap;
	struct input *input;
	struct range_list list;
	uint64_t unit, block, blocks;
	struct bitbloom_range run;
};

static uint64_t end_of(struct bitbloom_range range)
{
	return range.start + range.count;
}

static struct job open_job(const struct command *command, unsigned int flags)
{
	struct job job = { .list.object = command->arguments[0],
			   .list.noun = "block",
			   .unit = 1,
			   .block = 1 };
	struct bitbloom_shape shape;

	job.bitmap = open_typed(command->arguments[0], flags,
				BITBLOOM_TYPE_BITMAP, &shape);
	job.blocks = shape.bits;
	job.list.addresses = shape.key_kind;
	if (given(command, UNIT)) {
		job.unit = parse_power_of_two("--unit", command->value[OPT_UNIT]);
		job.block = shape.block_size;
		job.list.noun = "unit";
	}
	if (!job.block)
		die("%s has no block size to convert --unit to; make it with 'disk import', or with --block-size",
		    job.list.object);
	job.list.limit = units_touched((struct bitbloom_range){ 0, job.blocks },
				       job.block, job.unit)
				 .count;
	return job;
}

static struct job begin_job(const struct command *command, unsigned int flags)
{
	struct job job;

	if (flags & BITBLOOM_WRITE)
		await_input(command);
	job = open_job(command, flags);
	job.input = input_from_arguments(command->arguments + 1, TEXT_LINES);
	return job;
}

/* The last unit may reach past the last block. */
static struct bitbloom_range clip(const struct job *job,
				  struct bitbloom_range blocks)
{
	if (end_of(blocks) > job->blocks)
		blocks.count = job->blocks - blocks.start;
	return blocks;
}

/* A block is cleared only once it is covered whole, which may take several lines. */
static struct bitbloom_range blocks_to_clear(struct job *job,
					     struct bitbloom_range units)
{
	uint64_t block_start = units.start * job->unit / job->block *
			       job->block / job->unit;
	uint64_t end = end_of(units);

	if (units.start >= job->run.start && units.start <= end_of(job->run))
		job->run.count = (end > end_of(job->run) ? end :
							   end_of(job->run)) -
				 job->run.start;
	else
		job->run = units;
	units.start = job->run.start > block_start ? job->run.start : block_start;
	units.count = end - units.start;
	return units_covered(units, job->unit, job->block);
}

/* Turn the list into blocks, in place. Returns how many ranges that leaves. */
static size_t convert_list(struct job *job, bool set)
{
	size_t count = 0;

	if (job->unit == job->block)
		return job->list.count;
	for (size_t i = 0; i < job->list.count; i++) {
		struct bitbloom_range units = job->list.ranges[i];
		struct bitbloom_range blocks =
			set ? units_touched(units, job->unit, job->block) :
			      blocks_to_clear(job, units);

		if (blocks.count)
			job->list.ranges[count++] = clip(job, blocks);
	}
	return count;
}

static int fill(const struct command *command, bool set)
{
	struct job job = begin_job(command, BITBLOOM_WRITE);
	uint64_t total = 0;

	input_catch_signals();
	for (; read_ranges(job.input, &job.list); job.list.count = 0) {
		size_t count = convert_list(&job, set), done;
		int err = (set ? bitbloom_bitmap_set_ranges :
				 bitbloom_bitmap_clear_ranges)(job.bitmap,
							       job.list.ranges,
							       count, &done);

		if (err)
			snprintf(job.input->error, sizeof(job.input->error),
				 "%s", bitbloom_last_error());
		total += err ? done : job.list.count;
	}
	free(job.list.ranges);
	finish_changing(job.bitmap, job.input, total, "range",
			set ? "set" : "cleared");
	if (given(command, JSON))
		print_count(true, "ranges", total);
	return EXIT_DONE;
}

int run_bitmap_set(const struct command *command)
{
	return fill(command, true);
}

int run_bitmap_clear(const struct command *command)
{
	return fill(command, false);
}

/* Whether each unit holds part of a set block. */
static void test_units(const struct job *job, const uint64_t *units,
		       size_t count, uint8_t *set)
{
	uint64_t blocks[BATCH];

	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		blocks[i] = units[i] * job->unit >> __builtin_ctzll(job->block);
	check(bitbloom_bitmap_test_bits(job->bitmap, blocks, count, set, NULL));

	for (size_t i = 0; job->unit > job->block && i < count; i++) {
		struct bitbloom_range span =
			clip(job, (struct bitbloom_range){
					  blocks[i], job->unit / job->block });

		for (uint64_t block = span.start + 1;
		     !set[i] && block < end_of(span); block++)
			set[i] = check(bitbloom_bitmap_test(job->bitmap, block));
	}
}

static void select_units(const struct command *command, const struct job *job,
			 const uint64_t *units, size_t count,
			 struct listing *selected)
{
	uint8_t set[BATCH];

	test_units(job, units, count, set);
	for (size_t i = 0; i < count; i++) {
		if (set[i] == given(command, INVERT))
			continue;
		if (given(command, COUNT))
			selected->count++;
		else
			list_number(selected, units[i]);
	}
}

static void test_ranges(const struct command *command, const struct job *job,
			struct listing *selected)
{
	uint64_t units[BATCH];
	size_t count = 0;

	for (size_t i = 0; i < job->list.count; i++) {
		for (uint64_t offset = 0; offset < job->list.ranges[i].count;
		     offset++) {
			units[count++] = job->list.ranges[i].start + offset;
			if (count == BATCH) {
				select_units(command, job, units, count,
					     selected);
				count = 0;
			}
		}
	}
	select_units(command, job, units, count, selected);
}

int run_bitmap_test(const struct command *command)
{
	struct listing selected = { .json = given(command, JSON) };
	struct job job = begin_job(command, 0);

	selected.addresses = job.list.addresses;

	for (; read_ranges(job.input, &job.list); job.list.count = 0)
		test_ranges(command, &job, &selected);
	free(job.list.ranges);
	return finish_testing(command, job.bitmap, job.input, &selected);
}

/* A unit is set if any of its blocks is, so runs may merge; each waits for the next. */
static void print_run(struct job *job, struct bitbloom_range blocks, bool free,
		      struct listing *listing)
{
	struct bitbloom_range units;

	if (free && end_of(blocks) == job->blocks && job->unit > job->block)
		blocks.count = job->list.limit * job->unit / job->block -
			       blocks.start;
	units = (free ? units_covered : units_touched)(blocks, job->block,
						       job->unit);
	if (!units.count)
		return;
	if (job->run.count && units.start <= end_of(job->run)) {
		job->run.count = end_of(units) - job->run.start;
		return;
	}
	if (job->run.count)
		list_range(listing, &job->run);
	job->run = units;
}

/* Taken runs are kept in the job's list, in case they have to go back. */
static int print_runs(struct job *job, unsigned int flags, struct listing *listing)
{
	struct bitbloom_range runs[BATCH];
	uint64_t from = 0;
	size_t count;
	int err;

	do {
		err = bitbloom_bitmap_runs(job->bitmap, flags, from, runs,
					   BATCH, &count);
		for (size_t i = 0; i < count; i++) {
			if (flags == BITBLOOM_RUNS_TAKE)
				append_range(&job->list, &runs[i]);
			print_run(job, runs[i], flags == BITBLOOM_RUNS_FREE,
				  listing);
			from = end_of(runs[i]);
		}
	} while (!err && count == BATCH && !ferror(stdout));
	if (job->run.count)
		list_range(listing, &job->run);
	list_end(listing);
	return err;
}

int run_bitmap_dump(const struct command *command)
{
	unsigned int flags = given(command, TAKE) ? BITBLOOM_RUNS_TAKE :
			     given(command, FREE) ? BITBLOOM_RUNS_FREE :
						    0;
	struct listing listing = { .json = given(command, JSON) };
	struct job job;
	bool undone;
	int err;

	refuse_together(command, OPTION(TAKE), OPTION(FREE),
			"only set ranges can be taken");
	job = open_job(command, given(command, TAKE) ? BITBLOOM_WRITE : 0);
	if (given(command, TAKE))
		input_catch_signals();
	listing.addresses = job.list.addresses;
	err = print_runs(&job, flags, &listing);
	undone = err || fflush(stdout) || ferror(stdout) || input_caught_signal();
	if (undone && job.list.count)
		check(bitbloom_bitmap_set_ranges(job.bitmap, job.list.ranges,
						 job.list.count, NULL));
	free(job.list.ranges);
	check(err);
	check(bitbloom_close(job.bitmap));
	/* Once the ranges are out and cleared, the status must say so. */
	if (undone)
		input_resume_signal();
	return EXIT_DONE;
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
