// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The disk verbs. Their work is done in ../disk/. */
#include <stdio.h>
#include <string.h>

#include "disk/trace.h"
#include "text/number.h"
#include "verbs.h"

#define DEFAULT_BLOCKS "256Ki"
#define DEFAULT_SIZES "log:1-256"
#define DEFAULT_FULLNESS "90%"
#define DEFAULT_OPERATIONS "100k"

int run_disk_import(const struct command *command)
{
	uint64_t offset = parse_number("--offset",
				       command->value[OPT_OFFSET] ?: "0", 0,
				       INT64_MAX);

	refuse_to_overwrite(command);
	return finish_creating(command,
			       import_ext(command->arguments[1], offset));
}

int run_disk_frag(const struct command *command)
{
	struct bitbloom *bitmap = open_bitmap(command, 0);

	print_fragmentation(bitmap, given(command, JSON));
	return check(bitbloom_close(bitmap));
}

int run_disk_map(const struct command *command)
{
	struct bitbloom *bitmap = open_bitmap(command, 0);

	if (given(command, SVG))
		draw_map_as_svg(bitmap, command->arguments[0],
				command->value[OPT_SVG]);
	if (given(command, JSON))
		draw_map_as_json(bitmap);
	else if (!given(command, SVG))
		draw_map_as_text(bitmap, command->arguments[0]);
	return check(bitbloom_close(bitmap));
}

static double parse_fullness(const char *value)
{
	char *end;
	double fullness = strtod(value, &end);

	if (*end == '%' && end++)
		fullness /= 100;
	if (*end || !(fullness > 0 && fullness <= 1))
		die("--fullness must be over 0 and at most 1, such as 0.9 or 90%%, not '%s'",
		    value);
	return fullness;
}

int run_disk_workload(const struct command *command)
{
	const char *const *value = command->value;
	struct workload workload = {
		.sizes = value[OPT_SIZES] ?: DEFAULT_SIZES,
		.blocks = parse_number("--blocks",
				       value[OPT_BLOCKS] ?: DEFAULT_BLOCKS, 1,
				       BITBLOOM_MAX_BITS),
		.fullness = parse_fullness(value[OPT_FULLNESS] ?:
						   DEFAULT_FULLNESS),
		.operations = parse_number("--operations",
					   value[OPT_OPERATIONS] ?:
						   DEFAULT_OPERATIONS,
					   1, MAX_OPERATIONS),
		.seed = parse_number("--seed", value[OPT_SEED] ?: "1", 0,
				     UINT32_MAX),
	};

	if (command->count && given(command, BLOCKS))
		die("give the disk's size with an object or with --blocks, not both");
	if (command->count) {
		struct bitbloom *bitmap = open_bitmap(command, 0);
		struct bitbloom_info info;

		check(bitbloom_info(bitmap, &info));
		workload.blocks = info.shape.bits;
		workload.used = info.bits_set;
		bitbloom_close(bitmap);
	}
	write_workload(&workload);
	return EXIT_DONE;
}

static void replay_on_copies(struct bitbloom *bitmap, const struct trace *trace,
			     bool timeline, struct comparison *comparison)
{
	struct bitbloom *start, *copy;

	/* A live bitmap may change; every policy must start from the same. */
	check(bitbloom_clone(bitmap, &start));
	for (size_t i = 0; i < comparison->count; i++) {
		check(bitbloom_clone(start, &copy));
		replay_trace(copy, trace, timeline, &comparison->replays[i]);
		bitbloom_close(copy);
	}
	bitbloom_close(start);
}

static void report(const struct command *command,
		   const struct comparison *comparison)
{
	const char *svg = command->value[OPT_SVG];

	if (svg)
		draw_comparison(comparison, svg);
	if (given(command, JSON))
		print_comparison_json(comparison, given(command, TIMELINE));
	else if (given(command, CSV) || given(command, TIMELINE))
		print_comparison_csv(comparison, given(command, TIMELINE));
	else if (!svg || strcmp(svg, "-"))
		print_comparison(comparison);
}

static struct trace load_trace(const char *path)
{
	struct input *input = input_from_path(path, TEXT_LINES);
	struct trace trace = read_trace(input);

	if (input->error[0])
		die("%s", input->error);
	input_close(input);
	return trace;
}

int run_disk_replay(const struct command *command)
{
	struct comparison comparison = { .name = command->arguments[0] };
	bool timeline = given(command, SVG) || given(command, TIMELINE);
	struct bitbloom *bitmap;
	struct trace trace;

	refuse_together(command, OPTION(JSON), OPTION(CSV), "choose one format");
	if (given(command, APPLY) && !given(command, POLICY))
		die("--apply needs --policy, to say whose result to keep");
	for (int policy = 0; policy < POLICIES; policy++)
		if (!given(command, POLICY) ||
		    (int)parse_policy(command->value[OPT_POLICY]) == policy)
			comparison.replays[comparison.count++].policy = policy;

	trace = load_trace(command->arguments[1]);
	bitmap = open_typed(command->arguments[0],
			    given(command, APPLY) ? BITBLOOM_WRITE : 0,
			    BITBLOOM_TYPE_BITMAP, &comparison.shape);
	if (given(command, APPLY))
		replay_trace(bitmap, &trace, timeline, comparison.replays);
	else
		replay_on_copies(bitmap, &trace, timeline, &comparison);
	free(trace.operations);
	report(command, &comparison);
	return check(bitbloom_close(bitmap));
}

int run_disk_track(const struct command *command)
{
	struct tracking tracking = {
		.name = command->arguments[0],
		.device = command->arguments[1],
		.block_size = parse_block_size(command, 512),
		.changes = given(command, CHANGES),
		.flags = create_flags(command),
	};
	const char *path = track_device(&tracking);
	struct json_object *result;

	if (!given(command, JSON))
		return puts(path) < 0 ? EXIT_ERROR : EXIT_DONE;
	result = check_memory(json_object_new_object());
	json_object_object_add(result, "device", json_object_new_string(path));
	print_json(result);
	return EXIT_DONE;
}

int run_disk_untrack(const struct command *command)
{
	untrack_device(command->arguments[0]);
	return EXIT_DONE;
}
