// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>

#include "backend.h"
#include "core/kinds.h"
#include "info.h"
#include "simd.h"
#include "sizing.h"

#define SLOWEST_SCAN_NS_PER_BYTE 20

struct bitbloom_shape bb_shape_of_table(const struct bitbloom_table *table)
{
	return (struct bitbloom_shape){ .bits = le64_to_cpu(table->bits),
					.hashes = le32_to_cpu(table->probes) *
						  le32_to_cpu(table->lanes) };
}

static u64 count_of(const struct bitbloom_table *table)
{
	return le64_to_cpu(READ_ONCE(table->count));
}

static void describe_filter(const struct bb_filter *filter,
			    struct bitbloom_shape *shape)
{
	int current = filter->kind == BITBLOOM_KIND_WINDOW ?
			      bb_window_current(filter) :
			      0;

	shape->kind = filter->kind;
	shape->window_ns = filter->window;
	shape->tables = __builtin_popcountll(bb_live_tables(filter));
	shape->excluded =
		filter->whitelist ?
			le32_to_cpu(READ_ONCE(filter->whitelist->in_force)) :
			0;
	shape->keys = current < 0 ? 0 : count_of(&filter->shapes[current]);
	if (filter->kind == BITBLOOM_KIND_COUNTING)
		shape->keys = round(bb_estimate_keys(shape, shape->keys));

	for (u32 i = 1; i < filter->allocated; i++) {
		shape->bits += le64_to_cpu(filter->shapes[i].bits);
		if (filter->kind == BITBLOOM_KIND_GROW) {
			shape->capacity += le64_to_cpu(filter->shapes[i].capacity);
			shape->keys += count_of(&filter->shapes[i]);
		}
	}
}

struct bitbloom_shape bb_shape_of(const struct bb_image *image)
{
	const struct bitbloom_header *header = image->header;
	struct bitbloom_shape shape = bb_shape_of_table(&header->table);

	shape.type = image->type;
	shape.key_kind = le32_to_cpu(header->keys);
	shape.bytes = bb_memory_size(header);
	shape.cursor = le64_to_cpu(READ_ONCE(header->cursor));
	shape.block_size = le32_to_cpu(header->block_size);
	shape.writes_only = !!(le32_to_cpu(header->flags) &
			       BITBLOOM_IMAGE_WRITES_ONLY);
	shape.capacity = le64_to_cpu(header->table.capacity);
	shape.error_rate = bb_rate_from_field(header->error_rate);
	shape.seed = le32_to_cpu(header->seed);
	shape.probes = le32_to_cpu(header->table.probes);
	if (image->type == BITBLOOM_TYPE_BLOOM)
		describe_filter(&image->filter, &shape);
	return shape;
}

u64 bb_bits_set(const struct bb_image *image)
{
	return bb_simd->count(image->words, BITS_TO_LONGS(image->bits));
}

/* After n keys a bit is still clear with probability exp(-n * hashes / bits). */
double bb_estimate_keys(const struct bitbloom_shape *shape, u64 bits_set)
{
	double clear = fmax((double)shape->bits - bits_set, 0.5);

	return log(shape->bits / clear) * shape->bits / shape->hashes;
}

double bb_estimate_deviation(const struct bitbloom_shape *shape, double keys)
{
	double load = keys * shape->hashes / shape->bits;

	return sqrt(shape->bits * (expm1(load) - load)) / shape->hashes;
}

static u64 bits_set_in(const struct bb_filter *filter, u32 table)
{
	return bb_simd->count(filter->tables[table].words,
			      BITS_TO_LONGS(
				      le64_to_cpu(filter->shapes[table].bits)));
}

double bb_table_rate(const struct bb_filter *filter, u32 number)
{
	const struct bb_table *table = &filter->tables[number];

	if (table->lanes > 1)
		return pow(bb_simd->pass_chance(table), table->probes);
	return pow((double)bits_set_in(filter, number) / table->lines,
		   table->probes);
}

/* A key may be in both of a window's live tables, but at the same bits. */
static double keys_in_window(const struct bb_filter *filter, u64 live)
{
	const unsigned long *first = filter->tables[__ffs(live)].words,
			    *last = filter->tables[ilog2(live)].words;
	struct bitbloom_shape shape = bb_shape_of_table(filter->shapes);
	u64 either = 0;

	for (size_t i = 0; i < BITS_TO_LONGS(shape.bits); i++)
		either += hweight_long(first[i] | last[i]);
	return bb_estimate_keys(&shape, either);
}

static void measure_filter(const struct bb_filter *filter,
			   struct bitbloom_info *info)
{
	u64 live = bb_live_tables(filter);
	double keys = 0, pass_none = 1;

	for (u32 table = 0; live >> table; table++) {
		struct bitbloom_shape shape =
			bb_shape_of_table(&filter->shapes[table]);
		u64 bits_set;
		double rate;

		if (!(live >> table & 1))
			continue;
		bits_set = bits_set_in(filter, table);
		rate = bb_table_rate(filter, table);
		/* It never saw the keys that were false positives of those before. */
		keys += bb_estimate_keys(&shape, bits_set) /
			fmax(pass_none, 0.01);
		info->bits_set += bits_set;
		info->current_error_rate += pass_none * rate;
		pass_none *= 1 - rate;
	}
	if (live && filter->kind == BITBLOOM_KIND_WINDOW)
		keys = keys_in_window(filter, live);
	info->estimated_keys = round(keys);
	info->current_error_rate =
		fmin(1,
		     info->current_error_rate * bb_digests_now(&filter->keying));
}

static int read_shape(const struct bb_image *image, void *shape)
{
	*(struct bitbloom_shape *)shape = bb_shape_of(image);
	return 0;
}

int bitbloom_shape(struct bitbloom *object, struct bitbloom_shape *shape)
{
	return object->backend->read(object, BB_REACH_HEADER, read_shape, shape);
}

static int read_info(const struct bb_image *image, void *data)
{
	struct bitbloom_info *info = data;

	*info = (struct bitbloom_info){ .shape = bb_shape_of(image) };
	if (image->type == BITBLOOM_TYPE_BLOOM)
		measure_filter(&image->filter, info);
	else
		info->bits_set = bb_bits_set(image);
	return 0;
}

int bitbloom_info(struct bitbloom *object, struct bitbloom_info *info)
{
	int err = bitbloom_shape(object, &info->shape);

	/* Each recycling restarts a scan, so one that outlasts the window never ends. */
	if (!err && info->shape.window_ns &&
	    info->shape.window_ns < SLOWEST_SCAN_NS_PER_BYTE * info->shape.bytes)
		return object->backend->hold(object, read_info, info);
	return err ?: object->backend->read(object, BB_REACH_ALL, read_info, info);
}
