/* SPDX-License-Identifier: GPL-2.0-only */
/* What objects look like when saved. */
#ifndef SAVED_H
#define SAVED_H

#include <bitbloom.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct saved {
	unsigned char *bytes;
	size_t size;
};

static inline struct saved save_bytes(struct bitbloom *object)
{
	int fd = memfd_create("saved", 0);
	struct saved saved;

	if (bitbloom_write_stream(object, fd))
		abort();
	saved.size = lseek(fd, 0, SEEK_END);
	saved.bytes = malloc(saved.size);
	if (pread(fd, saved.bytes, saved.size, 0) != (ssize_t)saved.size)
		abort();
	close(fd);
	return saved;
}

static inline int load_bytes(const void *bytes, size_t size,
			     struct bitbloom **object)
{
	int fd = memfd_create("saved", 0), err;

	if (pwrite(fd, bytes, size, 0) != (ssize_t)size)
		abort();
	err = bitbloom_read_stream(fd, object);
	close(fd);
	return err;
}

static inline bool save_alike(struct bitbloom *one, struct bitbloom *other)
{
	struct saved a = save_bytes(one), b = save_bytes(other);
	bool alike = a.size == b.size && !memcmp(a.bytes, b.bytes, a.size);

	free(a.bytes);
	free(b.bytes);
	return alike;
}

#endif /* SAVED_H */
