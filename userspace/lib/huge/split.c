// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Lines dealt into files by the hash of their keys. */
#include <bitbloom.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "../error.h"
#include "core/host.h"

#define PREFIX "part-"
#define NAME_SIZE 16
/* For all parts' buffers together, and the bounds for one. */
#define BUFFER_BYTES (8 << 20)
#define LEAST_BUFFER (4 << 10)
#define MOST_BUFFER (256 << 10)

/**
 * struct bitbloom_split - a job. A part is open only while it is written to, so
 *	their number is not limited by descriptors.
 * @path: of the folder
 * @folder: open
 * @made_folder: it did not exist
 * @parts: how many
 * @made: parts that exist so far
 * @terminator: of each line
 * @failure: after which the parts are incomplete
 * @room: in each part's buffer
 * @buffers: back to back
 * @filled: bytes in each
 */
struct bitbloom_split {
	char *path;
	DIR *folder;
	bool made_folder;
	u32 parts, made;
	char terminator;
	int failure;
	size_t room;
	char *buffers;
	u32 filled[];
};

uint32_t bitbloom_part_of(const void *key, size_t size, uint32_t parts)
{
	return (XXH3_64bits(key, size) >> 32) * parts >> 32;
}

static const char *name_of(u32 part, char name[NAME_SIZE])
{
	snprintf(name, NAME_SIZE, PREFIX "%04u", part);
	return name;
}

static int append(struct bitbloom_split *split, u32 part, int flags,
		  const char *data, size_t size)
{
	char name[NAME_SIZE];
	int fd = openat(dirfd(split->folder), name_of(part, name),
			O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | flags,
			0666);
	int code = fd < 0 ? errno : 0;

	for (ssize_t done; !code && size; data += done, size -= done) {
		done = write(fd, data, size);
		if (done < 0 && errno != EINTR)
			code = errno;
		done = max_t(ssize_t, done, 0);
	}
	if (fd >= 0 && close(fd) && !code)
		code = errno;
	return code ? bb_fail(code, "cannot write %s/%s: %s", split->path, name,
			      strerror(code)) :
		      0;
}

/* Parts of an earlier split would be taken for parts of this one. */
static int open_folder(struct bitbloom_split *split)
{
	struct dirent *entry;

	split->made_folder = !mkdir(split->path, 0777);
	if (!split->made_folder && errno != EEXIST)
		return bb_fail(errno, "cannot make the folder %s: %m",
			       split->path);
	split->folder = opendir(split->path);
	if (!split->folder)
		return bb_fail(errno,
			       "cannot open the folder %s: %m; choose another",
			       split->path);
	while ((entry = readdir(split->folder)))
		if (!strncmp(entry->d_name, PREFIX, strlen(PREFIX)))
			return bb_fail(ENOTEMPTY,
				       "%s has parts already, such as %s; remove them, or choose another folder",
				       split->path, entry->d_name);
	return 0;
}

int bitbloom_split_create(const char *folder, uint32_t parts, char terminator,
			  struct bitbloom_split **result)
{
	struct bitbloom_split *split;
	int err;

	if (!parts || parts > BITBLOOM_MAX_PARTS)
		return bb_fail(EINVAL, "parts must be from 1 to %d, not %u",
			       BITBLOOM_MAX_PARTS, parts);
	split = calloc(1, sizeof(*split) + parts * sizeof(u32));
	if (!split)
		return bb_out_of_memory();
	split->parts = parts;
	split->terminator = terminator;
	split->room = min_t(size_t,
			    max_t(size_t, BUFFER_BYTES / parts, LEAST_BUFFER),
			    MOST_BUFFER);
	split->path = strdup(folder);
	split->buffers = malloc(split->room * parts);
	err = split->path && split->buffers ? open_folder(split) :
					      bb_out_of_memory();
	for (; !err && split->made < parts; split->made += !err)
		err = append(split, split->made, O_CREAT | O_EXCL, NULL, 0);
	if (err)
		bitbloom_split_abandon(split);
	else
		*result = split;
	return err;
}

static int flush(struct bitbloom_split *split, u32 part)
{
	size_t size = split->filled[part];

	split->filled[part] = 0;
	return size ? append(split, part, 0,
			     split->buffers + part * split->room, size) :
		      0;
}

static int add_line(struct bitbloom_split *split, u32 part,
		    struct bitbloom_key line)
{
	char *to = split->buffers + part * split->room;
	int err = 0;

	if (split->filled[part] + line.size >= split->room)
		err = flush(split, part);
	if (line.size >= split->room) {
		err = err ?: append(split, part, 0, line.data, line.size);
		line.size = 0;
	}
	to = mempcpy(to + split->filled[part], line.data, line.size);
	*to = split->terminator;
	split->filled[part] += line.size + 1;
	return err;
}

int bitbloom_split_add(struct bitbloom_split *split,
		       const struct bitbloom_key *keys,
		       const struct bitbloom_key *lines, size_t count)
{
	for (size_t i = 0; !split->failure && i < count; i++)
		split->failure = add_line(split,
					  bitbloom_part_of(keys[i].data,
							   keys[i].size,
							   split->parts),
					  lines[i]);
	return split->failure;
}

static void release(struct bitbloom_split *split)
{
	if (split->folder)
		closedir(split->folder);
	free(split->buffers);
	free(split->path);
	free(split);
}

void bitbloom_split_abandon(struct bitbloom_split *split)
{
	char name[NAME_SIZE];

	for (u32 part = 0; part < split->made; part++)
		unlinkat(dirfd(split->folder), name_of(part, name), 0);
	if (split->made_folder)
		rmdir(split->path);
	release(split);
}

int bitbloom_split_finish(struct bitbloom_split *split)
{
	int err = split->failure;

	for (u32 part = 0; !err && part < split->parts; part++)
		err = flush(split, part);
	if (err)
		bitbloom_split_abandon(split);
	else
		release(split);
	return err;
}
