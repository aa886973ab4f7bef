// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Replays side by side, as a table, JSON or CSV. */
#include <inttypes.h>
#include <stdio.h>

#include "trace.h"

static const struct sample *last_sample(const struct replay *replay)
{
	return &replay->samples[replay->count - 1];
}

static double fullness(const struct comparison *comparison,
		       const struct sample *sample)
{
	return (double)sample->used_blocks / comparison->shape.bits;
}

static double nanoseconds(const struct replay *replay)
{
	return replay->seconds * 1e9 / (last_sample(replay)->operations ?: 1);
}

void print_comparison(const struct comparison *comparison)
{
	if (comparison->shape.writes_only)
		puts("The starting state " WRITES_ONLY_NOTE ".\n");
	printf("%-6s %13s %9s %13s %20s %13s\n", "policy", "failed allocs",
	       "fullness", "free extents", "largest free run", "ns/operation");
	for_each_replay(replay, comparison) {
		const struct sample *end = last_sample(replay);

		printf("%-6s %13" PRIu64 " %8.2f%% %13" PRIu64 " %20s %13.0f\n",
		       policy_names[replay->policy], end->failed,
		       100 * fullness(comparison, end), end->free_extents,
		       human_blocks(&comparison->shape, end->largest_free),
		       nanoseconds(replay));
	}
}

static void add_sample(struct json_object *row,
		       const struct comparison *comparison,
		       const struct sample *sample)
{
	json_add_number(row, "operations", sample->operations);
	json_add_number(row, "failed_allocations", sample->failed);
	json_add_number(row, "used_blocks", sample->used_blocks);
	json_object_object_add(row, "fullness",
			       json_real(fullness(comparison, sample), 6));
	json_add_number(row, "free_extents", sample->free_extents);
	json_add_number(row, "largest_free_extent", sample->largest_free);
}

/* A row for each policy, or for each of its samples. JSON and CSV share them. */
static struct json_object *make_rows(const struct comparison *comparison,
				     bool timeline)
{
	struct json_object *rows = check_memory(json_object_new_array());

	for_each_replay(replay, comparison) {
		for (size_t i = timeline ? 0 : replay->count - 1;
		     i < replay->count; i++) {
			struct json_object *row =
				check_memory(json_object_new_object());

			json_object_object_add(
				row, "policy",
				json_object_new_string(
					policy_names[replay->policy]));
			add_sample(row, comparison, &replay->samples[i]);
			json_object_object_add(row, "ns_per_operation",
					       json_real(nanoseconds(replay), 6));
			json_object_array_add(rows, row);
		}
	}
	return rows;
}

void print_comparison_json(const struct comparison *comparison, bool timeline)
{
	if (comparison->shape.writes_only)
		complain("the starting state " WRITES_ONLY_NOTE);
	print_json(make_rows(comparison, timeline));
}

/* No value here needs quoting. */
static void print_csv_line(struct json_object *row, bool names)
{
	const char *separator = "";

	json_object_object_foreach(row, name, value) {
		printf("%s%s", separator,
		       names ? name : json_object_get_string(value));
		separator = ",";
	}
	putchar('\n');
}

void print_comparison_csv(const struct comparison *comparison, bool timeline)
{
	struct json_object *rows = make_rows(comparison, timeline);

	if (comparison->shape.writes_only)
		complain("the starting state " WRITES_ONLY_NOTE);
	print_csv_line(json_object_array_get_idx(rows, 0), true);
	for (size_t i = 0; i < json_object_array_length(rows); i++)
		print_csv_line(json_object_array_get_idx(rows, i), false);
	json_object_put(rows);
}
