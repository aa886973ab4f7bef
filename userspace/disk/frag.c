// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The report on free space. */
#include <inttypes.h>
#include <stdio.h>

#include "disk.h"

#define BAR_WIDTH 20

static struct json_object *histogram_json(const struct bitbloom_free_space *space)
{
	struct json_object *rows = check_memory(json_object_new_array());

	for (int order = 0; order < BITBLOOM_ORDERS; order++) {
		struct json_object *row;

		if (!space->order_extents[order])
			continue;
		row = json_object_new_object();
		json_add_number(row, "min_blocks", 1ULL << order);
		json_add_number(row, "max_blocks", (2ULL << order) - 1);
		json_add_number(row, "extents", space->order_extents[order]);
		json_add_number(row, "blocks", space->order_blocks[order]);
		json_object_array_add(rows, row);
	}
	return rows;
}

static void print_as_json(const struct bitbloom_shape *shape,
			  const struct bitbloom_free_space *space)
{
	struct json_object *report = json_object_new_object();

	json_add_number(report, "blocks", shape->bits);
	json_add_number(report, "used_blocks", shape->bits - space->blocks);
	json_add_number(report, "free_blocks", space->blocks);
	json_add_number(report, "free_extents", space->extents);
	json_add_number(report, "largest_free_extent", space->largest);
	describe_disk(report, shape, shape->bits - space->blocks);
	json_object_object_add(report, "histogram", histogram_json(space));
	print_json(report);
}

static void print_amount(const char *label, const struct bitbloom_shape *shape,
			 uint64_t blocks)
{
	printf("%-20s %13" PRIu64 " blocks %6.1f%%", label, blocks,
	       100.0 * blocks / shape->bits);
	if (shape->block_size)
		printf(" %10s", human_blocks(shape, blocks));
	putchar('\n');
}

static void print_histogram(const struct bitbloom_shape *shape,
			    const struct bitbloom_free_space *space)
{
	printf("\n%-21s %10s %13s %7s\n", "extents from", "count", "blocks",
	       "of free");
	for (int order = 0; order < BITBLOOM_ORDERS; order++) {
		double share = (double)space->order_blocks[order] / space->blocks;
		int bar = share * BAR_WIDTH + 0.5;

		if (space->order_extents[order])
			printf("%-21s %10" PRIu64 " %13" PRIu64 " %6.2f%%%.*s\n",
			       human_blocks(shape, 1ULL << order),
			       space->order_extents[order],
			       space->order_blocks[order], 100 * share,
			       bar ? bar + 1 : 0, " ####################");
	}
}

void print_fragmentation(struct bitbloom *bitmap, bool json)
{
	struct bitbloom_free_space space;
	struct bitbloom_shape shape;

	check(bitbloom_shape(bitmap, &shape));
	check(bitbloom_bitmap_free_space(bitmap, &space));
	if (json) {
		print_as_json(&shape, &space);
		return;
	}
	if (shape.writes_only)
		puts("This " WRITES_ONLY_NOTE ".\n");
	print_amount("size:", &shape, shape.bits);
	print_amount("used:", &shape, shape.bits - space.blocks);
	print_amount("free:", &shape, space.blocks);
	print_amount("largest free extent:", &shape, space.largest);
	printf("%-20s %13" PRIu64 "\n", "free extents:", space.extents);
	if (space.extents)
		print_histogram(&shape, &space);
}

void describe_disk(struct json_object *report,
		   const struct bitbloom_shape *shape, uint64_t used)
{
	if (shape->block_size) {
		json_add_number(report, "block_size", shape->block_size);
		json_add_number(report, "used_bytes", used * shape->block_size);
		json_add_number(report, "free_bytes",
				(shape->bits - used) * shape->block_size);
	}
	if (shape->writes_only)
		json_object_object_add(report, "note",
				       json_object_new_string(WRITES_ONLY_NOTE));
}
