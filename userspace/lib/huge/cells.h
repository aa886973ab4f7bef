/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A bitmap with a cell of one or two bits for each of 2^24 numbers, and the
 * 32-bit steps that change it. A step is a number and a rule. A rule is a table
 * of four 2-bit states: what the cell becomes if it is 0, 1, 2 or 3 now. So one
 * loop sets, clears and counts, and a list of steps can stand in for the bitmap
 * while it is the smaller of the two.
 */
#ifndef BB_CELLS_H
#define BB_CELLS_H

#include "core/bits.h"
#include "pages.h"

#define BB_CELL_ORDER 24
#define BB_CELLS (1U << BB_CELL_ORDER)

#define BB_RULE(from0, from1, from2, from3) \
	((from0) | (from1) << 2 | (from2) << 4 | (from3) << 6)
#define BB_RULE_STORE(state) ((state)*BB_RULE(1, 1, 1, 1))
#define BB_RULE_COUNT BB_RULE(1, 2, 3, 3)
/* In an intersection, 1 is "in every input so far" and 2 is "in this one too". */
#define BB_RULE_CONFIRM BB_RULE(0, 2, 2, 0)
/* Not a rule for one cell: ends an input, turning every 2 to 1 and 1 to 0. */
#define BB_RULE_SWEEP BB_RULE(0, 1, 2, 3)

static inline u32 bb_step(u32 rule, u32 cell)
{
	return rule << BB_CELL_ORDER | cell % BB_CELLS;
}

/**
 * struct bb_cells - the bitmap
 * @words: the cells
 * @used: a bit for each of @words that may not be zero, so that a scan costs
 *	what is there. Without it, any may be.
 * @shift: log2 of the bits in a cell
 */
struct bb_cells {
	struct bb_pages words;
	unsigned long *used;
	unsigned int shift;
};

#define BB_CELLS_BYTES(shift) ((size_t)BB_CELLS / 8 << (shift))
#define BB_USED_BYTES(shift) (BB_CELLS_BYTES(shift) / BITS_PER_LONG)

/* Scans go a stretch at a time, so a drain may store this much past its room. */
#define BB_STRETCH_WORDS 1024
#define BB_DRAIN_SLACK (BB_STRETCH_WORDS * BITS_PER_LONG)

void bb_cells_apply(struct bb_cells *cells, const u32 *steps, size_t count);

/* How many are not 0. Needs @used. */
size_t bb_cells_count(const struct bb_cells *cells);

/*
 * Empty the cells from *@position on, ascending, until about @room steps are
 * stored. Each cell whose state is a bit of @wanted gives the step that would
 * restore it. Returns how many; *@position starts at 0, and ends at BB_CELLS.
 * Needs @used.
 */
size_t bb_cells_drain(struct bb_cells *cells, u32 *position,
		      unsigned int wanted, u32 *steps, size_t room);

#endif /* BB_CELLS_H */
