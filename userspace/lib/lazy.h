/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A large file that is only being looked up in. Its image starts empty, and gets
 * the chunks that each lookup is about to read.
 */
#ifndef BB_LAZY_H
#define BB_LAZY_H

#include "backend.h"
#include "fetcher.h"

/* Fetch and check what any reader may look at: whitelist, padding. */
int bb_lazy_begin(struct bb_fetcher *fetcher, const struct bb_image *image);

/*
 * Fetch what a reader of this @reach will read, given its @data. Returns 1 if it
 * can go ahead, 0 if the whole file should be loaded instead, or an error.
 */
int bb_lazy_prepare(struct bb_fetcher *fetcher, const struct bb_image *image,
		    enum bb_reach reach, const void *data);

#endif /* BB_LAZY_H */
