// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "error.h"
#include "file.h"
#include "format.h"

/* Such a file loads in less time than a process takes to start. */
#define LARGEST_LOADED_AT_ONCE (2 << 20)

static int cannot(const char *verb, const char *path)
{
	return bb_fail(errno, "cannot %s %s: %m", verb, path);
}

static int exists_already(const char *path)
{
	return bb_fail(EEXIST, "%s exists already", path);
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Returns 1 once locked, or 0 if the writer before us has replaced the file. */
static int take_lock(int fd, const char *path, bool wait)
{
	struct stat opened, current;

	if (fstat(fd, &opened))
		return cannot("open", path);
	if (!S_ISREG(opened.st_mode))
		return bb_fail(EINVAL,
			       "cannot change %s: it is not a regular file",
			       path);
	if (flock(fd, wait ? LOCK_EX : LOCK_EX | LOCK_NB))
		return cannot("lock", path);
	return !stat(path, &current) && same_file(&opened, &current);
}

int bb_file_lock(const char *path, bool wait, struct bb_file *file)
{
	int locked = 0;

	file->path = NULL;
	while (!locked) {
		file->fd = open(path, O_RDWR | O_CLOEXEC);
		if (file->fd < 0)
			return cannot("open", path);
		locked = take_lock(file->fd, path, wait);
		if (locked > 0) {
			file->path = realpath(path, NULL);
			if (file->path)
				return 0;
			locked = cannot("open", path);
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
		return cannot("open", path);
	*fetcher = NULL;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    status.st_size > LARGEST_LOADED_AT_ONCE)
		err = bb_fetcher_open(fd, path, status.st_size, image, fetcher);
	else
		err = bb_format_read(fd, path, image);
	close(fd);
	return err;
}

static const char *directory_of(const char *path, char buffer[PATH_MAX])
{
	snprintf(buffer, PATH_MAX, "%s", path);
	return dirname(buffer);
}

/* The change is visible by now, so a failure here cannot be called one. */
static void sync_directory(const char *path)
{
	char buffer[PATH_MAX];
	int fd = open(directory_of(path, buffer),
		      O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

/* With an ACL, the mode's group bits are its mask, and must not go alone. */
static int copy_acl(int from, int to)
{
	static const char name[] = "system.posix_acl_access";
	char acl[XATTR_SIZE_MAX];
	ssize_t size = fgetxattr(from, name, acl, sizeof(acl));

	if (size > 0)
		return fsetxattr(to, name, acl, size, 0);
	/* The new file may have inherited one. */
	fremovexattr(to, name);
	return 0;
}

static int copy_attributes(const struct bb_file *old, int fd)
{
	struct stat status;

	if (fstat(old->fd, &status))
		return cannot("read", old->path);
	/* Only root may give a file away; a member of its group can keep that. */
	if (fchown(fd, status.st_uid, status.st_gid) &&
	    fchown(fd, -1, status.st_gid))
		status.st_mode &= ~0070 | (status.st_mode & 0007) << 3;
	if (copy_acl(old->fd, fd) || fchmod(fd, status.st_mode & ACCESSPERMS))
		return cannot("write", old->path);
	return 0;
}

static int move_into_place(const char *temporary, const struct bb_file *file)
{
	if (!renameat2(AT_FDCWD, temporary, AT_FDCWD, file->path,
		       file->fd < 0 ? RENAME_NOREPLACE : 0))
		return 0;
	/* NFS and 9p lack the flag, but link() never replaces either. */
	if (errno == EINVAL && file->fd < 0 && !link(temporary, file->path)) {
		unlink(temporary);
		return 0;
	}
	return errno == EEXIST ? exists_already(file->path) :
				 cannot("write", file->path);
}

static int give_name(int fd, const char *temporary)
{
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, link, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW);
}

static int fill_and_move(int fd, bool named, const char *temporary,
			 const struct bb_file *file, const struct bb_image *image)
{
	int err = file->fd >= 0 ? copy_attributes(file, fd) : 0;

	if (!err)
		err = bb_format_write(fd, file->path, image);
	/* Locked before it has its name, so that no other writer slips in. */
	if (!err && (fsync(fd) || flock(fd, LOCK_EX) ||
		     (!named && give_name(fd, temporary))))
		err = cannot("write", file->path);
	return err ?: move_into_place(temporary, file);
}

static int write_beside(struct bb_file *file, const struct bb_image *image)
{
	char buffer[PATH_MAX], temporary[PATH_MAX + 32];
	const char *directory = directory_of(file->path, buffer);
	/* Not mkstemp(): a new file's mode should come from the umask. */
	mode_t mode = file->fd < 0 ? 0666 : 0600;
	/* With no name until it is whole, a kill leaves nothing; not all systems can. */
	int fd = access("/proc/self/fd", X_OK) ?
			 -1 :
			 open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	bool named = fd < 0;
	u64 random;
	int err;

	arc4random_buf(&random, sizeof(random));
	snprintf(temporary, sizeof(temporary), "%s/.bitbloom-%016" PRIx64,
		 directory, random);
	if (named)
		fd = open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd < 0)
		return cannot("write", file->path);

	err = fill_and_move(fd, named, temporary, file, image);
	if (err) {
		unlink(temporary);
		close(fd);
		return err;
	}
	sync_directory(file->path);
	if (file->fd >= 0) {
		flock(file->fd, LOCK_UN);
		close(file->fd);
	}
	file->fd = fd;
	return 0;
}

int bb_file_rewrite(struct bb_file *file, const struct bb_image *image)
{
	sigset_t ending, before;
	int err;

	/* Let Ctrl-C wait, rather than leave the temporary file behind. */
	sigemptyset(&ending);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGTERM);
	sigaddset(&ending, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &ending, &before);
	err = write_beside(file, image);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return err;
}

static int write_special(const char *path, const struct bb_image *image)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return cannot("open", path);
	err = bb_format_write(fd, path, image);
	close(fd);
	return err;
}

/* Absolute, so that a later chdir() does not move the commit. */
static int plan_new_file(const char *path, struct bb_file *file)
{
	char buffer[PATH_MAX], directory[PATH_MAX];
	const char *slash = strrchr(path, '/');

	*file = (struct bb_file){ .fd = -1 };
	if (!realpath(directory_of(path, buffer), directory))
		return cannot("create", path);
	if (slash && !slash[1])
		return bb_fail(EISDIR,
			       "cannot create %s: a file's name cannot end in '/'",
			       path);
	if (asprintf(&file->path, "%s/%s", directory,
		     slash ? slash + 1 : path) >= 0)
		return 0;
	file->path = NULL;
	return bb_out_of_memory();
}

static int create_once(const char *path, const struct bb_image *image,
		       bool replace, struct bb_file *file)
{
	int err = replace ? bb_file_lock(path, true, file) : -ENOENT;

	if (err == -ENOENT)
		err = plan_new_file(path, file);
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
			return exists_already(path);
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
	return errno == ENOENT ? 0 : cannot("open", path);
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
	sync_directory(a->path);
	sync_directory(b->path);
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
		err = cannot("remove", path);
	bb_file_release(&file);
	return err;
}
