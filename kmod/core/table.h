/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A table turns a digest into bits.
 *
 * Each probe picks one 512-bit cache line, cut into equal lanes, and one bit
 * in every lane. Eight bits then cost one cache miss instead of eight, for a
 * few percent more memory. The textbook filter is the case where a line is a
 * single bit.
 */
#ifndef BB_TABLE_H
#define BB_TABLE_H

#include "bits.h"

/*
 * A digest is stirred twice for each probe: once for the line, once for the
 * pattern of bits in it. Stirring is one-to-one, so probes stay as distinct as
 * digests are; double hashing would ruin small filters with low rates.
 */
#define BB_STIR(state) (((state) ^ (state) >> 32) * 0xd6e8feb86659fd93ULL)

/* A product's lowest bits are its weakest, so lanes skip them. */
#define BB_PATTERN_SKIP 16

/**
 * struct bb_table - a struct bitbloom_table, ready to probe
 * @words: the bits
 * @lines: how many lines they make
 * @salt: mixed into digests, so that tables of one filter err independently
 * @probes: lines for each key
 * @lanes: bits for each line
 * @lane_shift: log2 of the bits in a lane
 */
struct bb_table {
	unsigned long *words;
	u64 lines;
	u64 salt;
	u32 probes;
	u32 lanes;
	u32 lane_shift;
};

struct bb_probe {
	u64 line;
	u64 pattern;
};

/* @state starts as the digest XOR the salt. */
static __always_inline struct bb_probe bb_next_probe(const struct bb_table *table,
						     u64 *state)
{
	u64 pick = BB_STIR(*state);

	*state = BB_STIR(pick);
	/* pick / 2^64 of the way along: a modulo without the division. */
	return (struct bb_probe){ mul_u64_u64_shr(pick, table->lines, 64),
				  *state };
}

/* Passed by value, so that the usual ones can be compiled as constants. */
struct bb_lanes {
	u32 count;
	u32 shift;
};

static __always_inline struct bb_lanes bb_lanes_of(const struct bb_table *table)
{
	return (struct bb_lanes){ table->lanes, table->lane_shift };
}

/* Call an inline @function of a table's lanes, and then of the other arguments. */
#define bb_with_lanes(table, function, ...)                                       \
	((table)->lanes == 8 ? function((struct bb_lanes){ 8, 6 }, __VA_ARGS__) : \
	 (table)->lanes == 4 ? function((struct bb_lanes){ 4, 7 }, __VA_ARGS__) : \
			       function(bb_lanes_of(table), __VA_ARGS__))

/**
 * enum bb_probing - what to do with a key's bits
 * @BB_PROBE_LAZY: stop at the first that is clear; a lone lookup usually misses
 * @BB_PROBE_ALL: read them all; in a batch that beats a mispredicted branch
 * @BB_PROBE_ADD: set_bit() those that are clear. A key that comes again, as a
 *	packet's does, then takes no line away from readers on other CPUs.
 * @BB_PROBE_FILL: __set_bit() them all, for a batch. Writers take turns, so this
 *	loses nothing, and it needs no branch and no locked instruction.
 */
enum bb_probing {
	BB_PROBE_LAZY,
	BB_PROBE_ALL,
	BB_PROBE_ADD,
	BB_PROBE_FILL
};

/*
 * On a copy in a register, where the bit instructions are several times faster
 * than on memory. Returns the bit if it was clear.
 */
static __always_inline unsigned long bb_probe_word(unsigned long *word,
						   unsigned int bit, bool fill)
{
	unsigned long before = READ_ONCE(*word), after = before;

	generic___set_bit(bit, &after);
	if (fill)
		WRITE_ONCE(*word, after);
	return before ^ after;
}

static __always_inline u64 bb_line_start(struct bb_lanes lanes, u64 line)
{
	return line * lanes.count << lanes.shift;
}

/* The probe's bit, counted from the start of this lane. */
static __always_inline u64 bb_lane_offset(struct bb_lanes lanes,
					  struct bb_probe probe, u32 lane)
{
	return probe.pattern >> (BB_PATTERN_SKIP + lane * lanes.shift) &
	       (BIT_ULL(lanes.shift) - 1);
}

/* The same, counted from the start of the table. */
static __always_inline u64 bb_probe_bit(struct bb_lanes lanes,
					struct bb_probe probe, u32 lane)
{
	return bb_line_start(lanes, probe.line) + (lane << lanes.shift) +
	       bb_lane_offset(lanes, probe, lane);
}

static __always_inline bool bb_probe_line(unsigned long *words,
					  struct bb_lanes lanes,
					  struct bb_probe probe,
					  enum bb_probing how)
{
	u64 start = bb_line_start(lanes, probe.line);
	unsigned long missing = 0;

	words += start / BITS_PER_LONG;
#pragma GCC unroll 8
	for (u32 lane = 0; lane < lanes.count; lane++) {
		u64 first = start % BITS_PER_LONG + (lane << lanes.shift);
		unsigned long *word = words + first / BITS_PER_LONG;
		/* Within a lane, so small enough for the kernel's own calls. */
		unsigned long bit = (first % BITS_PER_LONG +
				     bb_lane_offset(lanes, probe, lane)) ^
				    BB_BYTE_FLIP % BITS_PER_LONG;

		if (how == BB_PROBE_ALL || how == BB_PROBE_FILL) {
			missing |= bb_probe_word(word + bit / BITS_PER_LONG,
						 bit % BITS_PER_LONG,
						 how == BB_PROBE_FILL);
		} else if (!test_bit(bit, word)) {
			if (how == BB_PROBE_LAZY)
				return false;
			set_bit(bit, word);
			missing = 1;
		}
	}
	return !missing;
}

static __always_inline bool bb_probe_lines(struct bb_lanes lanes,
					   const struct bb_table *table,
					   u64 digest, enum bb_probing how)
{
	u64 state = digest ^ table->salt;
	u32 left = table->probes;
	bool found = true;

	do
		found &= bb_probe_line(table->words, lanes,
				       bb_next_probe(table, &state), how);
	while ((found || how >= BB_PROBE_ADD) && --left);
	return found;
}

/* Whether all of the digest's bits were set. After an add or a fill, they are. */
static __always_inline bool bb_table_probe(const struct bb_table *table,
					   u64 digest, enum bb_probing how)
{
	return bb_with_lanes(table, bb_probe_lines, table, digest, how);
}

/**
 * struct bb_table_ops - one way to probe a table; all give the same bits
 * @test: set each byte of @found to whether all its digest's bits are set
 * @add: the same, and set those bits, in order. Returns how many were not found.
 *	The caller keeps other writers out.
 */
struct bb_table_ops {
	void (*test)(const struct bb_table *table, const u64 *digests,
		     size_t count, u8 *found);
	size_t (*add)(const struct bb_table *table, const u64 *digests,
		      size_t count, u8 *found);
};

/* On the kernel's bit operations. Safe in any context. */
extern const struct bb_table_ops bb_scalar_ops;

/* @number is the table's place in its filter. */
void bb_table_init(struct bb_table *table, const struct bitbloom_table *shape,
		   unsigned long *words, unsigned int number);

/* Why a filter cannot have this shape, or NULL. */
const char *bb_table_check(const struct bitbloom_table *shape);

#endif /* BB_TABLE_H */
