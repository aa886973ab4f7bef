/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A private file in TMPDIR. It has no name, so not even a kill leaves it behind. */
#ifndef BB_TEMPORARY_H
#define BB_TEMPORARY_H

#include "core/host.h"

/* Starts as zeros, and is made by the first write. */
struct bb_temporary {
	bool open;
	int fd;
	u64 size;
};

/* The offset of @size more bytes. They take disk space only once written. */
static inline u64 bb_temporary_reserve(struct bb_temporary *file, u64 size)
{
	file->size += size;
	return file->size - size;
}

/* All of it, or an error. */
int bb_temporary_write(struct bb_temporary *file, const void *data, size_t size,
		       u64 offset);
int bb_temporary_read(struct bb_temporary *file, void *data, size_t size,
		      u64 offset);
void bb_temporary_close(struct bb_temporary *file);

#endif /* BB_TEMPORARY_H */
