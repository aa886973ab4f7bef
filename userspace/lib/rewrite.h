/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writing a file beside its place, and moving it there whole. */
#ifndef BB_REWRITE_H
#define BB_REWRITE_H

#include "core/image.h"
#include "error.h"

/**
 * struct bb_file - a file that this process is the writer of
 * @path: with links resolved; NULL if there is no file
 * @fd: holds the lock; -1 until the file exists
 */
struct bb_file {
	char *path;
	int fd;
};

static inline int bb_cannot(const char *verb, const char *path)
{
	return bb_fail(errno, "cannot %s %s: %m", verb, path);
}

static inline int bb_exists_already(const char *path)
{
	return bb_fail(EEXIST, "%s exists already", path);
}

/* A @file whose first rewrite creates it. */
int bb_plan_new_file(const char *path, struct bb_file *file);

/* The lock moves to the new file. */
int bb_file_rewrite(struct bb_file *file, const struct bb_image *image);

void bb_sync_directory(const char *path);

#endif /* BB_REWRITE_H */
