// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "slab.h"

/* Every slab may have this much, outside the budget. */
#define FIRST_LIST_BYTES 4096
/* A compaction reads all of the summary, so a shorter list is not worth it. */
#define LEAST_COMPACTED_BYTES (32 << 10)
/* After one that gained nothing, try again at every so many doublings. */
#define COMPACTION_INTERVAL 16

static size_t cells_bytes(const struct bb_slabs *slabs)
{
	return BB_CELLS_BYTES(slabs->scratch.shift);
}

static size_t step_count(const struct bb_slab *slab)
{
	return slab->next - (u32 *)slab->list.start;
}

static void keep_steps(struct bb_slab *slab, size_t count)
{
	slab->next = (u32 *)slab->list.start + count;
	slab->end = slab->list.start + slab->list.size;
}

static int grow_list(struct bb_slab *slab, size_t size)
{
	size_t count = step_count(slab);
	int err = bb_pages_grow(&slab->list, size);

	keep_steps(slab, count);
	return err;
}

static void mark_scratch(struct bb_slabs *slabs, bool used)
{
	memset(slabs->scratch.used, used ? 0xff : 0,
	       BB_USED_BYTES(slabs->scratch.shift));
}

static int load_from_disk(struct bb_slabs *slabs, const struct bb_slab *slab)
{
	size_t size = cells_bytes(slabs), count;
	int err = 0;

	if (slab->folded) {
		mark_scratch(slabs, true);
		err = bb_temporary_read(&slabs->file, slabs->scratch.words.start,
					size, slab->offset);
	}
	for (size_t at = 0; !err && at < slab->spilled; at += count) {
		count = min_t(size_t, slab->spilled - at,
			      ARRAY_SIZE(slabs->buffer));
		err = bb_temporary_read(&slabs->file, slabs->buffer,
					count * sizeof(u32),
					slab->offset + size + at * sizeof(u32));
		if (!err)
			bb_cells_apply(&slabs->scratch, slabs->buffer, count);
	}
	return err;
}

/* Into the scratch cells. The slab is unchanged. */
static int load(struct bb_slabs *slabs, const struct bb_slab *slab)
{
	int err = bb_pages_grow_huge(&slabs->scratch.words, cells_bytes(slabs)) ?:
			  load_from_disk(slabs, slab);

	if (!err)
		bb_cells_apply(&slabs->scratch, slab->list.start,
			       step_count(slab));
	return err;
}

static void clear_scratch(struct bb_slabs *slabs)
{
	memset(slabs->scratch.words.start, 0, cells_bytes(slabs));
	mark_scratch(slabs, false);
}

/* Leave one step for each cell that is not 0, if that leaves under a quarter. */
static int compact(struct bb_slabs *slabs, struct bb_slab *slab)
{
	size_t most = step_count(slab) / 4;
	int err = load(slabs, slab);
	u32 position = 0;

	if (err)
		return err;
	slabs->repetitive = bb_cells_count(&slabs->scratch) < most;
	if (slabs->repetitive)
		keep_steps(slab, bb_cells_drain(&slabs->scratch, &position, ~0U,
						slab->list.start, most));
	else
		clear_scratch(slabs);
	return 0;
}

static bool worth_compacting(struct bb_slabs *slabs, const struct bb_slab *slab)
{
	return slab->list.size >= LEAST_COMPACTED_BYTES && !slab->on_disk &&
	       (slabs->repetitive ||
		++slabs->doublings % COMPACTION_INTERVAL == 0);
}

/* The cells take over the list's share of the budget. */
static int make_dense(struct bb_slabs *slabs, struct bb_slab *slab)
{
	int err = bb_slab_take(slabs, slab);

	if (err)
		return err;
	slab->dense = slabs->scratch.words;
	slabs->scratch.words = (struct bb_pages){};
	mark_scratch(slabs, false);
	return grow_list(slab, FIRST_LIST_BYTES);
}

static int fold(struct bb_slabs *slabs, struct bb_slab *slab)
{
	int err = load(slabs, slab);

	if (err)
		return err;
	err = bb_temporary_write(&slabs->file, slabs->scratch.words.start,
				 cells_bytes(slabs), slab->offset);
	clear_scratch(slabs);
	slab->folded = true;
	slab->spilled = 0;
	return err;
}

static int spill(struct bb_slabs *slabs, struct bb_slab *slab)
{
	size_t size = cells_bytes(slabs), at = slab->spilled * sizeof(u32);
	int err;

	if (!slab->on_disk)
		slab->offset = bb_temporary_reserve(&slabs->file, 2 * size);
	slab->on_disk = true;
	if (at + slab->list.size > size) {
		err = fold(slabs, slab);
	} else {
		err = bb_temporary_write(&slabs->file, slab->list.start,
					 slab->list.size,
					 slab->offset + size + at);
		slab->spilled += step_count(slab);
	}
	keep_steps(slab, 0);
	return err;
}

int bb_slab_make_room(struct bb_slabs *slabs, struct bb_slab *slab)
{
	size_t size = slab->list.size;

	if (!size)
		return grow_list(slab, FIRST_LIST_BYTES);
	if (slab->dense.size) {
		struct bb_cells cells = { slab->dense, NULL,
					  slabs->scratch.shift };

		bb_cells_apply(&cells, slab->list.start, step_count(slab));
		keep_steps(slab, 0);
		return 0;
	}
	if (worth_compacting(slabs, slab)) {
		int err = compact(slabs, slab);

		if (err || slabs->repetitive)
			return err;
	}
	if (size >= cells_bytes(slabs))
		return make_dense(slabs, slab);
	if (size > slabs->budget)
		return spill(slabs, slab);
	slabs->budget -= size;
	return grow_list(slab, 2 * size);
}

int bb_slab_take(struct bb_slabs *slabs, struct bb_slab *slab)
{
	int err;

	if (slab->dense.size) {
		bb_pages_free(&slabs->scratch.words);
		slabs->scratch.words = slab->dense;
		slab->dense = (struct bb_pages){};
		mark_scratch(slabs, true);
	}
	err = load(slabs, slab);
	bb_slab_free(slab);
	return err;
}

void bb_slab_free(struct bb_slab *slab)
{
	bb_pages_free(&slab->list);
	bb_pages_free(&slab->dense);
	*slab = (struct bb_slab){};
}
