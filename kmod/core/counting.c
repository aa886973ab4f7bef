// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A counting filter keeps a four-bit counter beside each bit, which is set while
 * its counter is not zero. Lookups read only the bits.
 *
 * A counter that reaches 15 has lost count, and stays there for ever. That can
 * cost a false positive, but never a key.
 *
 * There is no telling a new key from a false positive, so a count of keys would
 * drift as they come and go. The table's count is of its set bits instead, and it
 * is full at the number that its capacity would set.
 */
#include "kinds.h"

#define SATURATED 15

/* Returns by how much the number of set bits changed. */
static int count_bit(struct bb_filter *filter, u64 bit, int change)
{
	unsigned long *words = filter->tables->words;
	unsigned int shift = bit % 2 * 4;
	u8 *pair = &filter->counters[bit / 2];
	int before = *pair >> shift & SATURATED;

	if (before == SATURATED || before + change < 0)
		return 0;
	*pair += change * (1 << shift);
	if (!before)
		bb_set_bit(words, bit);
	else if (!(before + change))
		bb_clear_bit(words, bit);
	return !before - !(before + change);
}

static void count_digest(struct bb_filter *filter, u64 digest, int change)
{
	const struct bb_table *table = filter->tables;
	struct bb_lanes lanes = { table->lanes, table->lane_shift };
	long long bits_set = le64_to_cpu(filter->shapes->count);
	u64 state = digest ^ table->salt;

	for (u32 i = 0; i < table->probes; i++) {
		struct bb_probe probe = bb_next_probe(table, &state);

		for (u32 lane = 0; lane < lanes.count; lane++)
			bits_set += count_bit(filter,
					      bb_line_start(lanes, probe.line) +
						      (lane << lanes.shift) +
						      bb_lane_offset(lanes,
								     probe, lane),
					      change);
	}
	WRITE_ONCE(filter->shapes->count,
		   cpu_to_le64(max_t(long long, bits_set, 0)));
}

size_t bb_counting_add(struct bb_filter *filter, struct bb_batch batch)
{
	const struct bitbloom_table *shape = filter->shapes;
	size_t done;

	for (done = 0; done < batch.count; done++) {
		batch.found[done] = bb_filter_has(filter, batch.digests[done]);
		if (!batch.found[done] &&
		    le64_to_cpu(shape->count) >= le64_to_cpu(shape->full_at))
			break;
		count_digest(filter, batch.digests[done], 1);
	}
	return done;
}

void bb_counting_remove(struct bb_filter *filter, u64 digest)
{
	count_digest(filter, digest, -1);
}
