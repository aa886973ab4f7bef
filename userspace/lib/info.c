// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>

#include "backend.h"
#include "info.h"
#include "simd.h"
#include "sizing.h"

struct bitbloom_shape bb_shape_of(const struct bb_image *image)
{
	const struct bitbloom_header *header = image->header;
	u32 probes = le32_to_cpu(header->table.probes);

	return (struct bitbloom_shape){
		.type = image->type,
		.keys_are = le32_to_cpu(header->keys),
		.bits = image->bits,
		.bytes = bb_memory_size(header),
		.cursor = le64_to_cpu(READ_ONCE(header->cursor)),
		.block_size = le32_to_cpu(header->block_size),
		.writes_only = !!(le32_to_cpu(header->flags) &
				  BITBLOOM_IMAGE_WRITES_ONLY),
		.capacity = le64_to_cpu(header->table.capacity),
		.keys = le64_to_cpu(READ_ONCE(header->table.count)),
		.error_rate = bb_rate_from_field(header->error_rate),
		.seed = le32_to_cpu(header->seed),
		.hashes = probes * le32_to_cpu(header->table.lanes),
		.probes = probes,
	};
}

u64 bb_bits_set(const struct bb_image *image)
{
	return bb_simd->count(image->words, BITS_TO_LONGS(image->bits));
}

/* After n keys a bit is still clear with probability exp(-n * hashes / bits). */
double bb_estimate_keys(const struct bitbloom_shape *shape, u64 bits_set)
{
	double clear = fmax(shape->bits - bits_set, 0.5);

	return log(shape->bits / clear) * shape->bits / shape->hashes;
}

double bb_estimate_deviation(const struct bitbloom_shape *shape, double keys)
{
	double load = keys * shape->hashes / shape->bits;

	return sqrt(shape->bits * (expm1(load) - load)) / shape->hashes;
}

double bb_current_rate(const struct bb_image *image)
{
	const struct bb_table *table = &image->filter.table;
	double pass = table->lanes > 1 ?
			      bb_simd->pass_chance(table) :
			      (double)bb_bits_set(image) / image->bits;

	return pow(pass, table->probes);
}

static int read_shape(const struct bb_image *image, void *shape)
{
	*(struct bitbloom_shape *)shape = bb_shape_of(image);
	return 0;
}

int bitbloom_shape(struct bitbloom *object, struct bitbloom_shape *shape)
{
	return object->backend->read(object, false, read_shape, shape);
}

static int read_info(const struct bb_image *image, void *data)
{
	struct bitbloom_info *info = data;

	*info = (struct bitbloom_info){ .shape = bb_shape_of(image),
					.bits_set = bb_bits_set(image) };
	if (image->type == BITBLOOM_TYPE_BLOOM) {
		double keys = bb_estimate_keys(&info->shape, info->bits_set);

		info->estimated_keys = round(keys);
		info->current_error_rate =
			fmin(1, bb_current_rate(image) *
					bb_digests_now(&image->filter.keying));
	}
	return 0;
}

int bitbloom_info(struct bitbloom *object, struct bitbloom_info *info)
{
	return object->backend->read(object, true, read_info, info);
}
