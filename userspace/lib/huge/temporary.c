// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../error.h"
#include "temporary.h"

static const char *folder(void)
{
	const char *chosen = secure_getenv("TMPDIR");

	return chosen && *chosen ? chosen : "/tmp";
}

static int fail(int code, const char *verb)
{
	return bb_fail(code,
		       "cannot %s a temporary file in %s: %s; set TMPDIR to a folder with room, or allow more memory",
		       verb, folder(), strerror(code));
}

static int create(struct bb_temporary *file)
{
	char path[PATH_MAX];

	file->fd = open(folder(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	/* On NFS and the like, it must have a name for a moment. */
	if (file->fd < 0 && errno == EOPNOTSUPP) {
		snprintf(path, sizeof(path), "%s/bitbloom-XXXXXX", folder());
		file->fd = mkostemp(path, O_CLOEXEC);
		if (file->fd >= 0)
			unlink(path);
	}
	file->open = file->fd >= 0;
	return file->open ? 0 : fail(errno, "make");
}

static int transfer(int fd, void *data, size_t size, u64 offset, bool write)
{
	while (size) {
		ssize_t done = write ? pwrite(fd, data, size, offset) :
				       pread(fd, data, size, offset);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			return fail(done ? errno : EIO, write ? "write" : "read");
		data += done;
		size -= done;
		offset += done;
	}
	return 0;
}

int bb_temporary_write(struct bb_temporary *file, const void *data, size_t size,
		       u64 offset)
{
	int err = file->open ? 0 : create(file);

	return err ?: transfer(file->fd, (void *)data, size, offset, true);
}

int bb_temporary_read(struct bb_temporary *file, void *data, size_t size,
		      u64 offset)
{
	return transfer(file->fd, data, size, offset, false);
}

void bb_temporary_close(struct bb_temporary *file)
{
	if (file->open)
		close(file->fd);
	*file = (struct bb_temporary){};
}
