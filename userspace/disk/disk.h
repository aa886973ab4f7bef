/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Real disks, and experiments on their bitmaps. Failures end the program. */
#ifndef DISK_H
#define DISK_H

#include <bitbloom.h>
#include <stdbool.h>

#include "text/input.h"
#include "text/output.h"

/* Text that lasts to the end of the expression, so that calls can nest. */
struct label {
	char text[32];
};

/* "1.5 GiB" */
struct label format_bytes(uint64_t bytes);
#define human_bytes(bytes) (format_bytes(bytes).text)

/* An amount of a bitmap: in bytes if it has a block size, else in blocks. */
struct label format_blocks(const struct bitbloom_shape *shape, uint64_t blocks);
#define human_blocks(shape, blocks) (format_blocks(shape, blocks).text)

/* Every report on a bitmap that tracks only writes says so. */
#define WRITES_ONLY_NOTE "shows only what was written since tracking began"

/* Whether an ext2, ext3 or ext4 filesystem starts there. */
bool holds_ext(const char *path);

/* Its used blocks, as a bitmap in private memory. */
struct bitbloom *import_ext(const char *path, uint64_t offset);

/**
 * struct tracking - a device to track
 * @name: of the bitmap
 * @device: the path of a block device
 * @block_size: 0 for the filesystem's, or the default
 * @changes: start empty, and count discards as writes
 * @flags: for creating the bitmap
 */
struct tracking {
	const char *name;
	const char *device;
	uint32_t block_size;
	bool changes;
	unsigned int flags;
};

/* Returns the path of the tracked device. */
const char *track_device(const struct tracking *tracking);
void untrack_device(const char *name);

void print_fragmentation(struct bitbloom *bitmap, bool json);

/* Add to a report what a bitmap with @used blocks knows of its disk. */
void describe_disk(struct json_object *report,
		   const struct bitbloom_shape *shape, uint64_t used);

/* @path is a file to write, or "-". */
void draw_map_as_text(struct bitbloom *bitmap, const char *name);
void draw_map_as_json(struct bitbloom *bitmap);
void draw_map_as_svg(struct bitbloom *bitmap, const char *name, const char *path);

#endif /* DISK_H */
