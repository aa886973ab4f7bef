/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Files are never changed in place. A writer locks the file, writes a new one
 * beside it and renames that over it, so readers need no lock and a crash
 * leaves the old content or the new.
 */
#ifndef BB_FILE_H
#define BB_FILE_H

#include "fetcher.h"
#include "rewrite.h"

/* Become a file's writer; without @wait, -EWOULDBLOCK if it has one. */
int bb_file_lock(const char *path, bool wait, struct bb_file *lock);

/* Load a file to read. If it is large and @fetcher is not NULL, set that instead. */
int bb_file_open(const char *path, struct bb_image *image,
		 struct bb_fetcher **fetcher);

/* Wait to become a file's writer, and load it. */
int bb_file_load(const char *path, struct bb_image *image, struct bb_file *lock);

/* Make a file, and stay its writer if given a @lock to fill in. */
int bb_file_create(const char *path, const struct bb_image *image, bool replace,
		   struct bb_file *lock);

void bb_file_release(struct bb_file *file);

int bb_file_exists(const char *path);
int bb_file_swap(const char *a, const char *b);
int bb_file_destroy(const char *path);

#endif /* BB_FILE_H */
