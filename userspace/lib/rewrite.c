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

#include "format.h"
#include "rewrite.h"

static const char *directory_of(const char *path, char buffer[PATH_MAX])
{
	snprintf(buffer, PATH_MAX, "%s", path);
	return dirname(buffer);
}

/* The change is visible by now, so a failure here cannot be called one. */
void bb_sync_directory(const char *path)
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
		return bb_cannot("read", old->path);
	/* Only root may give a file away; a member of its group can keep that. */
	if (fchown(fd, status.st_uid, status.st_gid) &&
	    fchown(fd, -1, status.st_gid))
		status.st_mode &= ~0070 | (status.st_mode & 0007) << 3;
	if (copy_acl(old->fd, fd) || fchmod(fd, status.st_mode & ACCESSPERMS))
		return bb_cannot("write", old->path);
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
	return errno == EEXIST ? bb_exists_already(file->path) :
				 bb_cannot("write", file->path);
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
		err = bb_cannot("write", file->path);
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
		return bb_cannot("write", file->path);

	err = fill_and_move(fd, named, temporary, file, image);
	if (err) {
		unlink(temporary);
		close(fd);
		return err;
	}
	bb_sync_directory(file->path);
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

/* Absolute, so that a later chdir() does not move the commit. */
int bb_plan_new_file(const char *path, struct bb_file *file)
{
	char buffer[PATH_MAX], directory[PATH_MAX];
	const char *slash = strrchr(path, '/');

	*file = (struct bb_file){ .fd = -1 };
	if (!realpath(directory_of(path, buffer), directory))
		return bb_cannot("create", path);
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
