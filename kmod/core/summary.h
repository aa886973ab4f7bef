/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A tree over a bitmap that says where the free runs are, so that a search can
 * skip the parts that cannot satisfy it.
 *
 * Writing bits only marks the nodes above them stale; the next search brings
 * those up to date. Zeroed memory is a tree with every node stale, so a bitmap
 * that never allocates pays almost nothing.
 */
#ifndef BB_SUMMARY_H
#define BB_SUMMARY_H

#include "bits.h"

#define BB_LEAF_SHIFT 13
#define BB_FANOUT_SHIFT 3
#define BB_LEVELS 10 /* enough for BITBLOOM_MAX_BITS; also bounds recursion */

/* Run lengths fall into classes: one each below 64, then eight an octave. */
#define BB_CLASSES 128

/**
 * struct bb_node - the free runs of an aligned span of blocks
 * @head: free blocks at its start; its whole length if all are free
 * @tail: free blocks at its end
 * @longest: the longest inner run, which is one that touches neither end
 * @classes: one bit for each class that an inner run is in
 */
struct bb_node {
	u64 head;
	u64 tail;
	u64 longest;
	u64 classes[BB_CLASSES / 64];
};

/**
 * struct bb_summary - the tree
 * @words: the bitmap that it describes
 * @bits: the bitmap's length
 * @nodes: leaves first, then each level above
 * @fresh: one bit for each node. The parent of a stale node is stale.
 * @level_start: where each level begins in @nodes
 * @top: the root's level
 */
struct bb_summary {
	const unsigned long *words;
	u64 bits;
	struct bb_node *nodes;
	unsigned long *fresh;
	u32 level_start[BB_LEVELS];
	u32 top;
};

/* A node's place in the tree: its level, and its blocks [start, end). */
struct bb_span {
	u32 level;
	u64 start;
	u64 end;
};

static inline u32 bb_level_shift(u32 level)
{
	return BB_LEAF_SHIFT + level * BB_FANOUT_SHIFT;
}

static inline struct bb_span bb_root_span(const struct bb_summary *summary)
{
	return (struct bb_span){ summary->top, 0, summary->bits };
}

/* The child of @parent that begins at @start. */
static inline struct bb_span bb_child_span(const struct bb_span *parent, u64 start)
{
	u64 end = start + BIT_ULL(bb_level_shift(parent->level - 1));

	return (struct bb_span){ parent->level - 1, start,
				 min_t(u64, end, parent->end) };
}

#define bb_for_each_child(child, parent)                                    \
	for (struct bb_span child = bb_child_span(parent, (parent)->start); \
	     child.start < child.end; child = bb_child_span(parent, child.end))

static inline u32 bb_node_number(const struct bb_summary *summary, u32 level,
				 u64 block)
{
	return summary->level_start[level] + (block >> bb_level_shift(level));
}

static inline struct bb_node *bb_node_at(const struct bb_summary *summary,
					 const struct bb_span *span)
{
	return &summary->nodes[bb_node_number(summary, span->level, span->start)];
}

static inline u32 bb_class_of(u64 length)
{
	u32 octave;

	if (length < 64)
		return length;
	octave = ilog2(length) - 6;
	return min_t(u32, 56 + 8 * octave + (length >> (octave + 3)),
		     BB_CLASSES - 1);
}

/* The shortest length in a class. */
static inline u64 bb_class_floor(u32 size_class)
{
	return size_class < 64 ? size_class :
				 (8ULL + size_class % 8) << (size_class / 8 - 5);
}

static inline bool bb_has_class(const struct bb_node *node, u32 size_class)
{
	return node->classes[size_class / 64] & BIT_ULL(size_class % 64);
}

/* Bytes of zeroed memory that the tree needs: 4.5% of the bitmap's. */
u64 bb_summary_size(u64 bits);
void bb_summary_init(struct bb_summary *summary, const unsigned long *words,
		     u64 bits, void *memory);

/* Call after changing blocks in [@from, @end). */
void bb_summary_stale(struct bb_summary *summary, u64 from, u64 end);

/* Make every node true. May sleep. Returns 0 or -EINTR. */
int bb_summary_refresh(struct bb_summary *summary);

#endif /* BB_SUMMARY_H */
