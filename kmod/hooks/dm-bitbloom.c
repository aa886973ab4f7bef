// SPDX-License-Identifier: GPL-2.0-only
/*
 * A device-mapper target that passes I/O through and records it in a bitmap:
 *
 *	0 <sectors> bitbloom <device> <bitmap name> used|changes
 *
 * A write sets every block that it touches. A discard clears the blocks that it
 * covers whole or, with "changes", counts as a write.
 *
 * Blocks are marked when a request completes, before its issuer is told. Had a
 * write been marked when it was issued, someone could take the mark and copy the
 * block before the data arrived.
 */
#include <linux/bitbloom.h>
#include <linux/device-mapper.h>
#include <linux/module.h>
#include <linux/slab.h>

#define DM_MSG_PREFIX "bitbloom"

struct tracker {
	struct dm_dev *device;
	struct bitbloom *bitmap;
	unsigned int block_shift; /* in sectors */
	bool changes;
	char name[BITBLOOM_NAME_SIZE];
};

/* A bio has forgotten these by the time it completes. */
struct extent {
	sector_t start;
	sector_t end;
};

static int hold_bitmap(struct dm_target *ti, struct tracker *tracker,
		       const char *name)
{
	const struct bitbloom_shape *shape;

	tracker->bitmap = bitbloom_get(name, BITBLOOM_HOLD_WRITE);
	if (IS_ERR(tracker->bitmap)) {
		ti->error = "Root has no bitmap of this name";
		return PTR_ERR(tracker->bitmap);
	}
	shape = bitbloom_shape(tracker->bitmap);
	if (shape->block_size < SECTOR_SIZE ||
	    shape->blocks * (shape->block_size >> SECTOR_SHIFT) < ti->len) {
		ti->error =
			"The bitmap must cover the device, in blocks of at least 512 bytes";
		bitbloom_put(tracker->bitmap);
		return -EINVAL;
	}
	tracker->block_shift = ilog2(shape->block_size) - SECTOR_SHIFT;
	strscpy(tracker->name, name, sizeof(tracker->name));
	return 0;
}

static int attach(struct dm_target *ti, struct tracker *tracker, char **argv)
{
	int err = hold_bitmap(ti, tracker, argv[1]);

	if (err)
		return err;
	err = dm_get_device(ti, argv[0], dm_table_get_mode(ti->table),
			    &tracker->device);
	if (err) {
		ti->error = "Cannot claim the device";
		bitbloom_put(tracker->bitmap);
	}
	return err;
}

static int tracker_ctr(struct dm_target *ti, unsigned int argc, char **argv)
{
	struct tracker *tracker;
	int err;

	if (argc != 3 || (strcmp(argv[2], "used") && strcmp(argv[2], "changes"))) {
		ti->error = "Expected: <device> <bitmap name> used|changes";
		return -EINVAL;
	}
	if (ti->begin) {
		ti->error = "The target must start at sector 0";
		return -EINVAL;
	}
	tracker = kzalloc(sizeof(*tracker), GFP_KERNEL);
	if (!tracker)
		return -ENOMEM;
	err = attach(ti, tracker, argv);
	if (err) {
		kfree(tracker);
		return err;
	}

	tracker->changes = !strcmp(argv[2], "changes");
	ti->private = tracker;
	ti->per_io_data_size = sizeof(struct extent);
	ti->num_flush_bios = 1;
	ti->num_discard_bios = 1;
	ti->num_secure_erase_bios = 1;
	ti->num_write_zeroes_bios = 1;
	return 0;
}

static void tracker_dtr(struct dm_target *ti)
{
	struct tracker *tracker = ti->private;

	dm_put_device(ti, tracker->device);
	bitbloom_put(tracker->bitmap);
	kfree(tracker);
}

static int tracker_map(struct dm_target *ti, struct bio *bio)
{
	struct extent *extent = dm_per_bio_data(bio, sizeof(*extent));
	struct tracker *tracker = ti->private;

	bio_set_dev(bio, tracker->device->bdev);
	if (bio_sectors(bio))
		bio->bi_iter.bi_sector =
			dm_target_offset(ti, bio->bi_iter.bi_sector);
	*extent = (struct extent){ bio->bi_iter.bi_sector, bio_end_sector(bio) };
	return DM_MAPIO_REMAPPED;
}

static void mark_touched(const struct tracker *tracker,
			 const struct extent *extent)
{
	u64 first = extent->start >> tracker->block_shift;
	u64 last = (extent->end - 1) >> tracker->block_shift;

	bitbloom_mark(tracker->bitmap, first, last - first + 1, true);
}

static void clear_covered(const struct dm_target *ti, const struct extent *extent)
{
	const struct tracker *tracker = ti->private;
	sector_t slack = BIT_ULL(tracker->block_shift) - 1;
	u64 first = (extent->start + slack) >> tracker->block_shift;
	/* The device's last block may be short. */
	u64 end = (extent->end + (extent->end == ti->len ? slack : 0)) >>
		  tracker->block_shift;

	if (first < end)
		bitbloom_mark(tracker->bitmap, first, end - first, false);
}

/* A write that failed may have changed its blocks; a discard may not have. */
static int tracker_end_io(struct dm_target *ti, struct bio *bio,
			  blk_status_t *error)
{
	const struct extent *extent = dm_per_bio_data(bio, sizeof(*extent));
	const struct tracker *tracker = ti->private;
	bool discard = bio_op(bio) == REQ_OP_DISCARD ||
		       bio_op(bio) == REQ_OP_SECURE_ERASE;

	if (!op_is_write(bio_op(bio)) || extent->start == extent->end)
		return DM_ENDIO_DONE;
	if (!discard || tracker->changes)
		mark_touched(tracker, extent);
	else if (!*error)
		clear_covered(ti, extent);
	return DM_ENDIO_DONE;
}

/* So that the block layer never splits a discard in the middle of a block. */
static void tracker_io_hints(struct dm_target *ti, struct queue_limits *limits)
{
	const struct tracker *tracker = ti->private;

	if (limits->max_discard_sectors >> tracker->block_shift &&
	    !tracker->changes)
		limits->discard_granularity =
			max_t(unsigned int, limits->discard_granularity,
			      SECTOR_SIZE << tracker->block_shift);
}

static void tracker_status(struct dm_target *ti, status_type_t type,
			   unsigned int flags, char *result, unsigned int maxlen)
{
	const struct tracker *tracker = ti->private;

	result[0] = '\0';
	if (type == STATUSTYPE_TABLE)
		scnprintf(result, maxlen, "%s %s %s", tracker->device->name,
			  tracker->name, tracker->changes ? "changes" : "used");
}

static int tracker_iterate_devices(struct dm_target *ti,
				   iterate_devices_callout_fn fn, void *data)
{
	const struct tracker *tracker = ti->private;

	return fn(ti, tracker->device, 0, ti->len, data);
}

/* No ioctl pass-through and no DAX: either could write unseen. */
static struct target_type tracker_target = {
	.name = "bitbloom",
	.version = { 1, 0, 0 },
	.features = DM_TARGET_PASSES_INTEGRITY | DM_TARGET_PASSES_CRYPTO |
		    DM_TARGET_NOWAIT,
	.module = THIS_MODULE,
	.ctr = tracker_ctr,
	.dtr = tracker_dtr,
	.map = tracker_map,
	.end_io = tracker_end_io,
	.io_hints = tracker_io_hints,
	.status = tracker_status,
	.iterate_devices = tracker_iterate_devices,
};

module_driver(tracker_target, dm_register_target, dm_unregister_target);

MODULE_DESCRIPTION(
	"Device-mapper target that marks written blocks in a bitbloom bitmap");
MODULE_LICENSE("GPL");
