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

/* Keys ahead of the current one whose counters are already on their way. */
#define PREFETCH_KEYS 8

enum step {
	STEP_PREFETCH,
	STEP_UP,
	STEP_DOWN
};

/* Returns whether the counter left zero, or reached it. */
static __always_inline bool step_counter(struct bb_filter *filter, u64 bit,
					 enum step step)
{
	unsigned int shift = bit % 2 * 4;
	u8 *pair = &filter->counters[bit / 2];
	unsigned int before;

	if (step == STEP_PREFETCH) {
		prefetch(pair);
		return false;
	}
	before = *pair >> shift & SATURATED;
	if (step == STEP_UP) {
		*pair += (before != SATURATED) << shift;
		return !before;
	}
	*pair -= (before && before != SATURATED) << shift;
	if (before == 1)
		bb_clear_bit(filter->tables->words, bit);
	return before == 1;
}

static __always_inline u32 step_lanes(struct bb_lanes lanes,
				      struct bb_filter *filter, u64 digest,
				      enum step step)
{
	const struct bb_table *table = filter->tables;
	u64 state = digest ^ table->salt;
	u32 crossed = 0;

	for (u32 i = table->probes; i; i--) {
		struct bb_probe probe = bb_next_probe(table, &state);

#pragma GCC unroll 8
		for (u32 lane = 0; lane < lanes.count; lane++)
			crossed += step_counter(filter,
						bb_probe_bit(lanes, probe, lane),
						step);
	}
	return crossed;
}

/* Returns how many of the digest's counters left zero, or reached it. */
static __always_inline u32 step_counters(struct bb_filter *filter, u64 digest,
					 enum step step)
{
	return bb_with_lanes(filter->tables, step_lanes, filter, digest, step);
}

size_t bb_counting_add(struct bb_filter *filter, struct bb_batch batch)
{
	u32 hashes = filter->tables->probes * filter->tables->lanes;
	u64 full_at = le64_to_cpu(filter->shapes->full_at);
	u64 bits_set = le64_to_cpu(filter->shapes->count);
	size_t done = 0;

	while (done < batch.count) {
		/* As many keys as must fit; once it is full, one that it has. */
		u32 room = bits_set < full_at ?
				   min_t(u64, full_at - bits_set, 1 << 30) :
				   0;
		size_t end = done + min_t(size_t, batch.count - done,
					  room / hashes ?: 1);

		if (!room && !bb_filter_has(filter, batch.digests[done]))
			break;
		batch.ops->add(filter->tables, batch.digests + done, end - done,
			       batch.found + done);
		for (; done < end; done++) {
			if (done + PREFETCH_KEYS < end)
				step_counters(filter,
					      batch.digests[done + PREFETCH_KEYS],
					      STEP_PREFETCH);
			bits_set += step_counters(filter, batch.digests[done],
						  STEP_UP);
		}
	}
	/* A loaded count may have been too high, and what is saved must load again. */
	bits_set = min_t(u64, bits_set, le64_to_cpu(filter->shapes->bits));
	WRITE_ONCE(filter->shapes->count, cpu_to_le64(bits_set));
	return done;
}

void bb_counting_remove(struct bb_filter *filter, u64 digest)
{
	u64 bits_set = le64_to_cpu(filter->shapes->count);
	u32 cleared = step_counters(filter, digest, STEP_DOWN);

	WRITE_ONCE(filter->shapes->count,
		   cpu_to_le64(bits_set - min_t(u64, cleared, bits_set)));
}
