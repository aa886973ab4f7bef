// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Where a bitmap's used blocks are, and how its free ones are cut up. */
#include "backend.h"
#include "simd.h"

struct occupancy {
	u64 span;
	u64 *used;
	size_t count;
};

/* The set bits of @bit's word that come before it. */
static u64 count_before(const unsigned long *words, u64 bit)
{
	if (!(bit % BITS_PER_LONG))
		return 0;
	return hweight_long(bb_le_word(words[bit / BITS_PER_LONG])
			    << -bit % BITS_PER_LONG);
}

static u64 count_between(const unsigned long *words, u64 from, u64 end)
{
	size_t first = from / BITS_PER_LONG, last = end / BITS_PER_LONG;
	u64 through = bb_simd->count(words + first, last - first) +
		      count_before(words, end);

	/* A racing writer may change the first word between its two reads. */
	return through - min_t(u64, through, count_before(words, from));
}

static int read_occupancy(const struct bb_image *image, void *data)
{
	struct occupancy *query = data;
	u64 from = 0;

	if (image->type != BITBLOOM_TYPE_BITMAP)
		return -EMEDIUMTYPE;
	for (size_t i = 0; i < query->count; i++) {
		u64 end = from + min_t(u64, query->span, image->bits - from);

		query->used[i] = min_t(u64,
				       count_between(image->words, from, end),
				       end - from);
		from = end;
	}
	return 0;
}

int bitbloom_bitmap_occupancy(struct bitbloom *bitmap, uint64_t span,
			      uint64_t *used, size_t count)
{
	struct occupancy query = { span, used, count };

	return bb_explain_type(bitmap, BITBLOOM_TYPE_BITMAP,
			       bitmap->backend->read(bitmap, BB_REACH_ALL,
						     read_occupancy, &query));
}

static int read_free_space(const struct bb_image *image, void *data)
{
	struct bitbloom_free_space *space = data;
	u64 start, end = 0;

	if (image->type != BITBLOOM_TYPE_BITMAP)
		return -EMEDIUMTYPE;
	*space = (struct bitbloom_free_space){};
	while ((start = bb_find_bit(image->words, end, image->bits, false)) <
	       image->bits) {
		u64 length;

		end = bb_find_bit(image->words, start + 1, image->bits, true);
		length = end - start;
		space->blocks += length;
		space->extents++;
		space->largest = max_t(u64, space->largest, length);
		space->order_extents[ilog2(length)]++;
		space->order_blocks[ilog2(length)] += length;
	}
	return 0;
}

int bitbloom_bitmap_free_space(struct bitbloom *bitmap,
			       struct bitbloom_free_space *space)
{
	return bb_explain_type(bitmap, BITBLOOM_TYPE_BITMAP,
			       bitmap->backend->read(bitmap, BB_REACH_ALL,
						     read_free_space, space));
}
