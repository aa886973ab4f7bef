/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A slab is the state of 2^24 consecutive numbers, kept in whichever form is
 * smallest. It starts as a list of steps, which doubles while the budget lasts.
 * A list as large as the bitmap becomes the bitmap. A list that cannot grow goes
 * to disk, where the same happens; so neither memory nor disk use depends on how
 * long the input is.
 */
#ifndef BB_SLAB_H
#define BB_SLAB_H

#include "cells.h"
#include "temporary.h"

/**
 * struct bb_slab - its state is the cells, then the steps on disk, then @list
 * @next: where the next step goes
 * @end: of the room for steps
 * @list: holds them
 * @dense: the cells, if they are in memory
 * @offset: in the file, of room for the cells and then as much for steps
 * @spilled: steps that are there
 * @on_disk: @offset is valid
 * @folded: the cells are there
 */
struct bb_slab {
	u32 *next, *end;
	struct bb_pages list, dense;
	u64 offset;
	u32 spilled;
	bool on_disk, folded;
};

/**
 * struct bb_slabs - what the slabs of one job share
 * @scratch: empty between uses
 * @budget: bytes that are still to be had
 * @file: for what does not fit
 * @doublings: of lists, so far
 * @repetitive: the last list that was compacted shrank
 * @buffer: for steps from the file
 */
struct bb_slabs {
	struct bb_cells scratch;
	size_t budget;
	struct bb_temporary file;
	unsigned int doublings;
	bool repetitive;
	u32 buffer[16384];
};

/* Call when @next has reached @end. */
int bb_slab_make_room(struct bb_slabs *slabs, struct bb_slab *slab);

/* Put the slab's state in the scratch cells, and free it. */
int bb_slab_take(struct bb_slabs *slabs, struct bb_slab *slab);
void bb_slab_free(struct bb_slab *slab);

#endif /* BB_SLAB_H */
