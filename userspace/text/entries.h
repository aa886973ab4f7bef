/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A batch of input lines as a filter's keys. A line of addresses may be none, or many. */
#ifndef ENTRIES_H
#define ENTRIES_H

#include "input.h"

/**
 * struct entries - the keys of one batch
 * @kind: of the filter's keys
 * @keys: all of them
 * @count: of @keys
 * @found: room for a result for each
 * @ends: for each item of the input, where its keys end
 * @items: that have been converted; fewer than all if one could not be read
 * @prefixes: what @keys point to, for addresses
 * @own_keys: @keys, for addresses
 * @room: in those two and in @found
 */
struct entries {
	enum bitbloom_keys kind;
	const struct bitbloom_key *keys;
	size_t count;
	uint8_t *found;
	size_t ends[INPUT_BATCH], items;
	struct bitbloom_prefix *prefixes;
	struct bitbloom_key *own_keys;
	size_t room;
};

/* Read the next batch. Comments are dropped from the input's items. */
bool next_entries(struct input *input, struct entries *entries);

/*
 * Leave in @found one result for each item: whether all its keys were found.
 * Returns how many items the first @done keys make up.
 */
size_t fold_results(struct entries *entries, size_t done);

/* How many keys a line makes, if it is valid. */
size_t entries_in(enum bitbloom_keys kind, const struct bitbloom_key *line);

void free_entries(struct entries *entries);

#endif /* ENTRIES_H */
