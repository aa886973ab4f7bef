// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file.h"
#include "format.h"

/* Such a file loads in less time than a process takes to start. */
#define LARGEST_LOADED_AT_ONCE (2 << 20)

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Returns 1 once locked, or 0 if the writer before us has replaced the file. */
static int take_lock(int fd, const char *path, bool wait)
{
	struct stat opened, current;

	if (fstat(fd, &opened))
		return bb_cannot("open", path);
	if (!S_ISREG(opened.st_mode))
		return bb_fail(EINVAL,
			       "cannot change %s: it is not a regular file",
			       path);
	if (flock(fd, wait ? LOCK_EX : LOCK_EX | LOCK_NB))
		return bb_cannot("lock", path);
	return !stat(path, &current) && same_file(&opened, &current);
}

int bb_file_lock(const char *path, bool wait, struct bb_file *file)
{
	int locked = 0;

	file->path = NULL;
	while (!locked) {
		file->fd = open(path, O_RDWR | O_CLOEXEC);
		if (file->fd < 0)
			return bb_cannot("open", path);
		locked = take_lock(file->fd, path, wait);
		if (locked > 0) {
			file->path = realpath(path, NULL);
			if (file->path)
				return 0;
			locked = bb_cannot("open", path);
		}
		close(file->fd);
	}
	return locked;
}

void bb_file_release(struct bb_file *file)
{
	if (file->path && file->fd >= 0) {
		/* Explicitly, since a forked child shares the lock. */
		flock(file->fd, LOCK_UN);
		close(file->fd);
	}
	free(file->path);
	file->path = NULL;
}

int bb_file_load(const char *path, struct bb_image *image, struct bb_file *lock)
{
	int err = bb_file_lock(path, true, lock) ?:
			  bb_format_read(lock->fd, path, image);

	if (err)
		bb_file_release(lock);
	return err;
}

int bb_file_open(const char *path, struct bb_image *image,
		 struct bb_fetcher **fetcher)
{
	int err, fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		return bb_cannot("open", path);
	if (fetcher && !fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    status.st_size > LARGEST_LOADED_AT_ONCE)
		err = bb_fetcher_open(fd, path, status.st_size, image, fetcher);
	else
		err = bb_format_read(fd, path, image);
	close(fd);
	return err;
}

static int write_special(const char *path, const struct bb_image *image)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return bb_cannot("open", path);
	err = bb_format_write(fd, path, image);
	close(fd);
	return err;
}

static int create_once(const char *path, const struct bb_image *image,
		       bool replace, struct bb_file *file)
{
	int err = replace ? bb_file_lock(path, true, file) : -ENOENT;

	if (err == -ENOENT)
		err = bb_plan_new_file(path, file);
	if (!err)
		err = bb_file_rewrite(file, image);
	if (err)
		bb_file_release(file);
	return err;
}

int bb_file_create(const char *path, const struct bb_image *image, bool replace,
		   struct bb_file *lock)
{
	struct bb_file file;
	struct stat status;
	int err;

	if (!stat(path, &status)) {
		if (!replace)
			return bb_exists_already(path);
		if (!lock && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)))
			return write_special(path, image);
	} else if (!lstat(path, &status) && S_ISLNK(status.st_mode)) {
		return bb_fail(ENOENT,
			       "cannot create %s: it is a link to nothing; name the target",
			       path);
	}

	/* If another creator got there first, there is now a file to replace. */
	err = create_once(path, image, replace, &file);
	if (err == -EEXIST && replace)
		err = create_once(path, image, replace, &file);
	if (!err && lock)
		*lock = file;
	else
		bb_file_release(&file);
	return err;
}

int bb_file_exists(const char *path)
{
	if (!access(path, F_OK))
		return 1;
	return errno == ENOENT ? 0 : bb_cannot("open", path);
}

/* So that a slip of the keyboard cannot remove or move some other file. */
static int lock_ours(const char *path, bool wait, struct bb_file *file)
{
	return bb_file_lock(path, wait, file) ?:
		       bb_format_recognise(file->fd, path);
}

static int exchange(const struct bb_file *a, const struct bb_file *b)
{
	if (renameat2(AT_FDCWD, a->path, AT_FDCWD, b->path, RENAME_EXCHANGE))
		return bb_fail(errno,
			       "cannot swap %s and %s atomically: %m; keep both on one local filesystem",
			       a->path, b->path);
	bb_sync_directory(a->path);
	bb_sync_directory(b->path);
	return 0;
}

static bool is_at(const struct bb_file *file, const char *path)
{
	struct stat held, there;

	return !fstat(file->fd, &held) && !stat(path, &there) &&
	       same_file(&held, &there);
}

/* Never wait for one lock while holding another, so that no cycle can form. */
int bb_file_swap(const char *a, const char *b)
{
	int err = -EWOULDBLOCK;

	for (bool flip = false; err == -EWOULDBLOCK; flip = !flip) {
		struct bb_file first = {}, second = {};

		err = lock_ours(flip ? b : a, true, &first);
		if (!err && !is_at(&first, flip ? a : b))
			err = lock_ours(flip ? a : b, false, &second) ?:
				      exchange(&first, &second);
		bb_file_release(&first);
		bb_file_release(&second);
	}
	return err;
}

int bb_file_destroy(const char *path)
{
	struct bb_file file;
	int err = lock_ours(path, true, &file);

	if (!err && unlink(path))
		err = bb_cannot("remove", path);
	bb_file_release(&file);
	return err;
}
