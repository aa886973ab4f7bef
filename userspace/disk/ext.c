// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The block bitmap of an ext2, ext3 or ext4 filesystem, read with libext2fs. */
#include <blkid/blkid.h>
#include <ext2fs/ext2fs.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "disk.h"

#define SECTOR_SIZE 512

static blkid_probe identify(const char *path, uint64_t offset)
{
	blkid_probe probe = check_memory(blkid_new_probe());
	int fd = open(path, O_RDONLY | O_NONBLOCK);

	if (fd < 0)
		die("cannot open %s: %m", path);
	if (offset && offset >= (uint64_t)blkid_get_dev_size(fd))
		die("--offset %" PRIu64 " is past the end of %s", offset, path);
	if (blkid_probe_set_device(probe, fd, offset, 0))
		die("%s is neither a disk image nor a block device", path);
	blkid_probe_enable_partitions(probe, true);
	blkid_do_fullprobe(probe);
	return probe;
}

static void forget(blkid_probe probe)
{
	close(blkid_probe_get_fd(probe));
	blkid_free_probe(probe);
}

static const char *found(blkid_probe probe, const char *what)
{
	const char *value = NULL;

	blkid_probe_lookup_value(probe, what, &value, NULL);
	return value;
}

static bool is_ext(blkid_probe probe)
{
	return !strncmp(found(probe, "TYPE") ?: "", "ext", 3);
}

bool holds_ext(const char *path)
{
	blkid_probe probe = identify(path, 0);
	bool holds = is_ext(probe);

	forget(probe);
	return holds;
}

static void refuse_whole_disk(blkid_probe probe, const char *path, uint64_t offset)
{
	blkid_partlist list = blkid_probe_get_partitions(probe);
	int count = list ? blkid_partlist_numof_partitions(list) : 0;

	complain("%s is a whole disk with a partition table; name a partition, or give its start with --offset BYTES",
		 path);
	for (int i = 0; i < count; i++) {
		blkid_partition partition = blkid_partlist_get_partition(list, i);

		complain("partition %d, %s: --offset %" PRIu64,
			 blkid_partition_get_partno(partition),
			 human_bytes(blkid_partition_get_size(partition) *
				     SECTOR_SIZE),
			 offset + blkid_partition_get_start(partition) *
					  SECTOR_SIZE);
	}
	forget(probe);
	exit(EXIT_ERROR);
}

/* Say what is there instead, if that is known. Returns the bytes that are. */
static uint64_t refuse_other_content(const char *path, uint64_t offset)
{
	blkid_probe probe = identify(path, offset);
	uint64_t size = blkid_probe_get_size(probe);

	if (!is_ext(probe) && found(probe, "TYPE"))
		die("%s holds %s, and only ext2, ext3 and ext4 filesystems can be imported",
		    path, found(probe, "TYPE"));
	if (!is_ext(probe) && found(probe, "PTTYPE"))
		refuse_whole_disk(probe, path, offset);
	forget(probe);
	return size;
}

static ext2_filsys open_filesystem(const char *path, uint64_t offset, int flags)
{
	ext2_filsys fs;
	char options[32];
	errcode_t err;

	snprintf(options, sizeof(options), "offset=%" PRIu64, offset);
	err = ext2fs_open2(path, options, EXT2_FLAG_64BITS | flags, 0, 0,
			   unix_io_manager, &fs);
	if (err == EXT2_ET_BAD_MAGIC)
		die("%s holds no ext2, ext3 or ext4 filesystem at offset %" PRIu64,
		    path, offset);
	if (err == EXT2_ET_SHORT_READ)
		die("%s is truncated, or is no filesystem: it ends before its superblock does",
		    path);
	if (err)
		die("cannot read the filesystem in %s: %s; check it with e2fsck",
		    path, error_message(err));
	return fs;
}

static void check_superblock(ext2_filsys fs, const char *path, uint64_t size)
{
	struct ext2_super_block *super = fs->super;
	uint64_t blocks = ext2fs_blocks_count(super);

	if (blocks > size / fs->blocksize)
		die("%s is truncated: its filesystem has %s, and only %s are there; copy it again",
		    path, human_bytes(blocks * fs->blocksize), human_bytes(size));
	if (ext2fs_has_feature_journal_needs_recovery(super))
		die("the journal of %s needs replay, so its bitmap may be stale; unmount it, or run 'e2fsck -E journal_only' on it or on a copy",
		    path);
	if (!(super->s_state & EXT2_VALID_FS) || super->s_state & EXT2_ERROR_FS)
		die("%s is mounted, was not cleanly unmounted or has errors, so its bitmap may be stale; unmount it, or run e2fsck on it or on a copy",
		    path);
}

static void read_bitmap(ext2_filsys fs, const char *path)
{
	errcode_t err;

	/* A descriptor says where its bitmap is, or that it was never written. */
	for (dgrp_t group = 0; group < fs->group_desc_count; group++)
		if (!ext2fs_group_desc_csum_verify(fs, group))
			die("the descriptor of group %u in %s has a bad checksum; repair it with e2fsck",
			    group, path);
	err = ext2fs_check_desc(fs) ?: ext2fs_read_block_bitmap(fs);
	if (err == EXT2_ET_BLOCK_BITMAP_CSUM_INVALID)
		die("a block bitmap in %s has a bad checksum; repair it with e2fsck",
		    path);
	if (err)
		die("cannot read the block bitmap of %s: %s; check it with e2fsck",
		    path, error_message(err));
}

static void mark_used(struct bitbloom *bitmap, uint64_t start, uint64_t end)
{
	if (start < end)
		check(bitbloom_bitmap_set_ranges(
			bitmap, &(struct bitbloom_range){ start, end - start },
			1, NULL));
}

/* libext2fs counts in blocks here, even when its bits are clusters. */
static struct bitbloom *convert(ext2_filsys fs)
{
	blk64_t blocks = ext2fs_blocks_count(fs->super);
	blk64_t start, end = fs->super->s_first_data_block;
	struct bitbloom *bitmap;

	check(bitbloom_disk_create(NULL, blocks, fs->blocksize, 0, &bitmap));
	/* With 1 KiB blocks, the boot block is outside the filesystem's bitmap. */
	mark_used(bitmap, 0, end);
	while (end < blocks &&
	       !ext2fs_find_first_set_block_bitmap2(fs->block_map, end,
						    blocks - 1, &start)) {
		if (ext2fs_find_first_zero_block_bitmap2(fs->block_map, start,
							 blocks - 1, &end))
			end = blocks;
		mark_used(bitmap, start, end);
	}
	return bitmap;
}

struct bitbloom *import_ext(const char *path, uint64_t offset)
{
	uint64_t size = refuse_other_content(path, offset);
	struct bitbloom *bitmap;
	ext2_filsys fs;

	add_error_table(&et_ext2_error_table);
	/* The superblock first: it sizes everything else that is read. */
	fs = open_filesystem(path, offset, EXT2_FLAG_SUPER_ONLY);
	check_superblock(fs, path, size);
	ext2fs_close_free(&fs);

	fs = open_filesystem(path, offset, 0);
	fs->default_bitmap_type = EXT2FS_BMAP64_BITARRAY;
	read_bitmap(fs, path);
	bitmap = convert(fs);
	ext2fs_close_free(&fs);
	return bitmap;
}
