// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * One walk offers the free runs in ascending order, skipping subtrees that hold
 * none of a wanted length. A policy only says which lengths it wants, and which
 * it still wants after a fit.
 */
#include "alloc.h"

#define ANY_CLASS BB_CLASSES

/**
 * struct search - one walk over the free runs
 * @summary: is fresh
 * @request: the extent to place
 * @shortest: of the run lengths still wanted
 * @longest: of those; the walk ends when none are left
 * @size_class: that holds all the wanted lengths, or ANY_CLASS
 * @run_start: where the run that the walk is in began
 * @start: of the extent, in the last run that fitted
 * @status: 0 once a run has fitted
 */
struct search {
	const struct bb_summary *summary;
	const struct bitbloom_request *request;
	u64 shortest;
	u64 longest;
	u32 size_class;
	u64 run_start;
	u64 start;
	int status;
};

static bool finished(const struct search *search)
{
	return search->shortest > search->longest;
}

/* Offer the run that ends at @end. */
static inline void offer(struct search *search, u64 end)
{
	const struct bitbloom_request *request = search->request;
	u64 length = end - search->run_start;
	u64 start;

	if (end <= search->run_start || length < search->shortest ||
	    length > search->longest)
		return;
	start = round_up(search->run_start, request->align ?: 1);
	if (start > end - request->count)
		return;

	search->start = start;
	search->status = 0;
	if (request->policy == BITBLOOM_BEST_FIT)
		search->longest = length - 1;
	else if (request->policy == BITBLOOM_WORST_FIT)
		search->shortest = length + 1;
	else
		search->longest = 0;
}

static void walk_leaf(struct search *search, const struct bb_span *span)
{
	const unsigned long *words = search->summary->words;
	u64 at = max_t(u64, span->start, search->run_start);

	while (!finished(search)) {
		at = bb_find_bit(words, at, span->end, true);
		if (at == span->end)
			return;
		offer(search, at);
		at = bb_find_bit(words, at, span->end, false);
		search->run_start = at;
	}
}

static bool worth_entering(const struct search *search, const struct bb_node *node)
{
	return node->longest >= search->shortest &&
	       (search->size_class == ANY_CLASS ||
		bb_has_class(node, search->size_class));
}

static void walk(struct search *search, const struct bb_span *span)
{
	const struct bb_node *node = bb_node_at(search->summary, span);

	if (span->end <= search->run_start ||
	    node->head == span->end - span->start)
		return;

	if (!worth_entering(search, node)) {
		offer(search, span->start + node->head);
		search->run_start = max_t(u64, search->run_start,
					  span->end - node->tail);
	} else if (!span->level) {
		walk_leaf(search, span);
	} else if (span->level == 2 && bb_interrupted()) {
		search->status = -EINTR;
		search->longest = 0;
	} else {
		bb_for_each_child(child, span) {
			walk(search, &child);
			if (finished(search))
				return;
		}
	}
}

/* Walk the runs of these lengths. One that holds @from counts from there. */
static int search_runs(struct search *search, u64 from, u64 shortest, u64 longest)
{
	struct bb_span root = bb_root_span(search->summary);

	search->run_start = from;
	search->shortest = max_t(u64, shortest, search->request->count);
	search->longest = longest;
	walk(search, &root);
	offer(search, root.end);
	return search->status;
}

static int first_fit(struct search *search, u64 goal)
{
	if (search_runs(search, goal, 0, U64_MAX) == -ENOSPC && goal)
		search_runs(search, 0, 0, U64_MAX);
	return search->status;
}

/* Try each class that some run is in, from the smallest that could fit. */
static int best_fit(struct search *search, const struct bb_node *root)
{
	u32 size_class = bb_class_of(search->request->count);

	for (; size_class < BB_CLASSES && search->status == -ENOSPC;
	     size_class++) {
		bool last = size_class == BB_CLASSES - 1;

		if (!bb_has_class(root, size_class) &&
		    size_class != bb_class_of(root->head) &&
		    size_class != bb_class_of(root->tail))
			continue;
		search->size_class = size_class;
		search_runs(search, 0, bb_class_floor(size_class),
			    last ? U64_MAX : bb_class_floor(size_class + 1) - 1);
	}
	return search->status;
}

static int worst_fit(struct search *search, const struct bb_node *root)
{
	u64 ends = max_t(u64, root->head, root->tail);
	u64 longest = max_t(u64, root->longest, ends);

	/* Alignment may rule out the longest run and still allow a shorter. */
	if (search_runs(search, 0, longest, longest) == -ENOSPC)
		search_runs(search, 0, 0, longest);
	return search->status;
}

static int place(const struct bb_bitmap *map, struct search *search)
{
	const struct bitbloom_request *request = search->request;
	struct bb_span root = bb_root_span(&map->summary);

	if (request->policy == BITBLOOM_BEST_FIT)
		return best_fit(search, bb_node_at(&map->summary, &root));
	if (request->policy == BITBLOOM_WORST_FIT)
		return worst_fit(search, bb_node_at(&map->summary, &root));
	if (request->policy == BITBLOOM_NEXT_FIT &&
	    !(request->flags & BITBLOOM_ALLOC_GOAL))
		return first_fit(search, le64_to_cpu(*map->cursor));
	return first_fit(search, request->goal);
}

const char *bb_request_check(const struct bitbloom_request *request)
{
	bool has_goal = request->flags & BITBLOOM_ALLOC_GOAL;

	if (request->flags & ~BITBLOOM_ALLOC_GOAL)
		return "the request has an unknown flag";
	if (request->policy > BITBLOOM_WORST_FIT)
		return "the policy must be first, next, best or worst";
	if (!request->count)
		return "an extent must have at least 1 block";
	if (request->align & (request->align - 1))
		return "the alignment must be a power of two";
	if (request->goal && !has_goal)
		return "a goal needs BITBLOOM_ALLOC_GOAL";
	if (has_goal && request->policy > BITBLOOM_NEXT_FIT)
		return "a goal is for first and next fit; best and worst fit choose by size";
	return NULL;
}

int bb_alloc(struct bb_bitmap *map, const struct bitbloom_request *request,
	     u64 *start)
{
	struct search search = {
		.summary = &map->summary,
		.request = request,
		.size_class = ANY_CLASS,
		.status = -ENOSPC,
	};
	struct bitbloom_range extent;
	u64 end;
	int err;

	if (request->goal >= map->bits)
		return -ERANGE;
	err = bb_summary_refresh(&map->summary) ?: place(map, &search);
	if (err)
		return err;

	extent = (struct bitbloom_range){ search.start, request->count };
	bb_bitmap_fill(map, &extent, true);
	end = extent.start + extent.count;
	WRITE_ONCE(*map->cursor, cpu_to_le64(end < map->bits ? end : 0));
	*start = extent.start;
	return 0;
}

/* Check that @range is all in use, and comes after @previous. */
static int check_used(const struct bb_bitmap *map,
		      const struct bitbloom_range *range,
		      const struct bitbloom_range *previous, u64 *fault)
{
	int err = bb_bitmap_check_range(map, range);
	u64 end = range->start + range->count;

	if (err) {
		*fault = max_t(u64, range->start, map->bits);
		return err;
	}
	if (range->start < previous->start)
		return -EINVAL;
	*fault = range->start;
	if (range->start < previous->start + previous->count)
		return -EALREADY;
	if (bb_scan_bits(map->words, fault, end, false) || bb_interrupted())
		return -EINTR;
	return *fault < end ? -EALREADY : 0;
}

int bb_free(struct bb_bitmap *map, const struct bitbloom_range *ranges,
	    size_t count, u64 *fault)
{
	static const struct bitbloom_range none;

	for (size_t i = 0; i < count; i++) {
		int err = check_used(map, &ranges[i],
				     i ? &ranges[i - 1] : &none, fault);

		if (err)
			return err;
	}
	for (size_t i = 0; i < count; i++) {
		bb_bitmap_fill(map, &ranges[i], false);
		cond_resched();
	}
	return 0;
}
