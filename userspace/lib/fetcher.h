/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A file from which chunks are read and verified only as they are needed. */
#ifndef BB_FETCHER_H
#define BB_FETCHER_H

#include "core/image.h"

struct bb_fetcher;

/* The new @image has its header and no more. @fd stays the caller's. */
int bb_fetcher_open(int fd, const char *label, u64 file_size,
		    struct bb_image *image, struct bb_fetcher **fetcher);

/* Make these bytes of that image valid. */
int bb_fetch(struct bb_fetcher *fetcher, const void *start, size_t size);

/* bb_image_check(), once what that reads has been fetched. */
int bb_fetcher_check(struct bb_fetcher *fetcher, const struct bb_image *image);

/* Whether so many more fetches would still cost less than bb_fetcher_load(). */
bool bb_worth_fetching(const struct bb_fetcher *fetcher, size_t count);

/* All of it, into a new buffer. */
int bb_fetcher_load(struct bb_fetcher *fetcher, struct bb_image *image);
void bb_fetcher_close(struct bb_fetcher *fetcher);

#endif /* BB_FETCHER_H */
