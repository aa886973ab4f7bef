/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Lists of block ranges, read from an input. */
#ifndef RANGES_H
#define RANGES_H

#include "input.h"

/**
 * struct range_list - ranges read so far
 * @ranges: to free()
 * @count: of them
 * @room: at @ranges
 * @object: the bitmap that they are for, in messages
 * @noun: what their numbers count
 * @limit: how many of those it has
 * @addresses: they are IPv4 addresses
 */
struct range_list {
	struct bitbloom_range *ranges;
	size_t count, room;
	const char *object, *noun;
	uint64_t limit;
	bool addresses;
};

bool is_ipv4(const struct bitbloom_prefix *prefix);

void append_range(struct range_list *list, const struct bitbloom_range *range);

/*
 * Append the next batch's ranges, up to the first bad line. Nothing of that
 * line is kept, and it becomes the input's error. False at the end.
 */
bool read_ranges(struct input *input, struct range_list *list);

#endif /* RANGES_H */
