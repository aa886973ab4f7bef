/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef BLOOM_H
#define BLOOM_H

#include "verbs.h"

/**
 * struct tally - what an add has done
 * @keys: of the input that are now in the filter
 * @fresh: those that were not before; printed if @print
 * @print: see @fresh
 * @refuse_prefixes: the keys are bytes only because nobody said otherwise
 */
struct tally {
	uint64_t keys;
	struct listing fresh;
	bool print, refuse_prefixes;
};

/* The command's arguments after the object, or standard input. */
struct input *open_keys(const struct command *command);

/* Make the library's failure at this @item the input's error. */
void blame(struct input *input, size_t item, int err, const char *remedy);

/* Add every key. One that is refused becomes the input's error. */
void add_keys(struct bitbloom *filter, struct input *input, struct tally *tally);

#endif /* BLOOM_H */
