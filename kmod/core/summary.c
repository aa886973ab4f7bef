// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "summary.h"

/* Fill in where each level starts, and return the number of nodes. */
static u32 lay_out(struct bb_summary *summary, u64 bits)
{
	u32 nodes = 0;

	for (summary->top = 0;; summary->top++) {
		u32 width = ((bits - 1) >> bb_level_shift(summary->top)) + 1;

		summary->level_start[summary->top] = nodes;
		nodes += width;
		if (width == 1)
			return nodes;
	}
}

u64 bb_summary_size(u64 bits)
{
	struct bb_summary summary;
	u64 nodes = lay_out(&summary, bits);

	return nodes * sizeof(struct bb_node) + round_up(nodes, 64) / 8;
}

void bb_summary_init(struct bb_summary *summary, const unsigned long *words,
		     u64 bits, void *memory)
{
	summary->words = words;
	summary->bits = bits;
	summary->nodes = memory;
	summary->fresh =
		(unsigned long *)(summary->nodes + lay_out(summary, bits));
}

void bb_summary_stale(struct bb_summary *summary, u64 from, u64 end)
{
	for (u32 level = 0; level <= summary->top; level++) {
		u32 first = bb_node_number(summary, level, from);
		u32 last = bb_node_number(summary, level, end - 1);

		/* If all of these are stale, so is everything above them. */
		if (bb_find_bit(summary->fresh, first, last + 1, true) > last)
			return;
		bb_fill_bits(summary->fresh, first, last + 1, false);
	}
}

/* Record the free run [@start, @end) in the node of @span. */
static inline void add_run(struct bb_node *node, const struct bb_span *span,
			   u64 start, u64 end)
{
	u64 length = end - start;
	u32 size_class = bb_class_of(length);

	if (start == span->start)
		node->head = length;
	if (end == span->end)
		node->tail = length;
	if (start == span->start || end == span->end)
		return;
	node->longest = max_t(u64, node->longest, length);
	node->classes[size_class / 64] |= BIT_ULL(size_class % 64);
}

static void describe_leaf(const struct bb_summary *summary,
			  const struct bb_span *span, struct bb_node *node)
{
	u64 start = span->start;

	while (start < span->end) {
		u64 end = bb_find_bit(summary->words, start, span->end, true);

		add_run(node, span, start, end);
		start = bb_find_bit(summary->words, end, span->end, false);
	}
}

/* A run that crosses children is one's tail, any free ones, and one's head. */
static void describe_parent(const struct bb_summary *summary,
			    const struct bb_span *span, struct bb_node *node)
{
	u64 start = span->start;

	bb_for_each_child(child, span) {
		const struct bb_node *part = bb_node_at(summary, &child);

		if (part->head == child.end - child.start)
			continue;
		add_run(node, span, start, child.start + part->head);
		start = child.end - part->tail;
		node->longest = max_t(u64, node->longest, part->longest);
		node->classes[0] |= part->classes[0];
		node->classes[1] |= part->classes[1];
	}
	add_run(node, span, start, span->end);
}

static bool is_fresh(const struct bb_summary *summary, const struct bb_span *span)
{
	return bb_test_bit(summary->fresh,
			   bb_node_number(summary, span->level, span->start));
}

static int refresh(struct bb_summary *summary, const struct bb_span *span)
{
	u32 number = bb_node_number(summary, span->level, span->start);
	struct bb_node node = {};

	if (span->level) {
		bb_for_each_child(child, span)
			if (!is_fresh(summary, &child) && refresh(summary, &child))
				return -EINTR;
		if (span->level == 2 && bb_interrupted())
			return -EINTR;
		describe_parent(summary, span, &node);
	} else {
		describe_leaf(summary, span, &node);
	}
	summary->nodes[number] = node;
	bb_set_bit(summary->fresh, number);
	return 0;
}

int bb_summary_refresh(struct bb_summary *summary)
{
	struct bb_span root = bb_root_span(summary);

	return is_fresh(summary, &root) ? 0 : refresh(summary, &root);
}
