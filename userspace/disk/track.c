// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Putting the dm-bitbloom target in front of a device, with libdevmapper. */
#include <blkid/blkid.h>
#include <errno.h>
#include <fcntl.h>
#include <libdevmapper.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "text/units.h"
#include "disk.h"

#define SECTOR_SIZE 512
#define DEFAULT_BLOCK_SIZE 4096
#define RUNS 1024

static char mapper_error[256];

/* libdevmapper would print these itself. The first is the cause. */
static void __attribute__((format(printf, 5, 6)))
keep_first_error(int level, const char *file, int line, int code,
		 const char *format, ...)
{
	va_list arguments;

	if (level % 8 > 3 || mapper_error[0])
		return;
	va_start(arguments, format);
	vsnprintf(mapper_error, sizeof(mapper_error), format, arguments);
	va_end(arguments);
}

static const char *mapper_name(const char *name)
{
	static char text[BITBLOOM_NAME_SIZE + 16];
	int found;

	if (strpbrk(name, "/.:"))
		die("a disk is tracked by a bitmap in the kernel, so give a plain name, not '%s'",
		    name);
	found = bitbloom_exists(name);
	if (found == -ENODEV && access("/sys/module/bitbloom", F_OK))
		die("tracking needs the module: run 'sudo modprobe bitbloom'");
	check(found);
	if (geteuid())
		die("only root may track a disk; use sudo");
	snprintf(text, sizeof(text), "bitbloom-%s", name);
	return text;
}

static struct dm_task *new_task(int type, const char *name)
{
	struct dm_task *task;

	dm_log_with_errno_init(keep_first_error);
	task = dm_task_create(type);
	if (!task || !dm_task_set_name(task, name))
		die("cannot reach the device mapper: %s; try 'modprobe dm-mod'",
		    mapper_error);
	return task;
}

/* Run it, and wait for udev to update /dev; where there is none, do that too. */
static bool finish_task(struct dm_task *task)
{
	uint32_t cookie = 0;
	bool done = dm_task_set_cookie(task, &cookie, 0) && dm_task_run(task);

	dm_udev_wait(cookie);
	dm_task_destroy(task);
	return done;
}

static bool mapping_exists(const char *name)
{
	struct dm_task *task = new_task(DM_DEVICE_INFO, name);
	struct dm_info info;

	if (!dm_task_run(task) || !dm_task_get_info(task, &info))
		die("cannot ask the device mapper about %s: %s", name,
		    mapper_error);
	dm_task_destroy(task);
	return info.exists;
}

/* While we hold it, nobody can mount it. */
static int claim(const char *device, dev_t *number)
{
	struct stat status;
	int fd;

	if (stat(device, &status))
		die("cannot open %s: %m", device);
	if (!S_ISBLK(status.st_mode))
		die("%s is not a block device; attach an image with 'losetup --find --show'",
		    device);
	*number = status.st_rdev;
	fd = open(device, O_RDONLY | O_EXCL);
	if (fd < 0 && errno == EBUSY)
		die("%s is in use; unmount or release it, and then use the tracked device in its place",
		    device);
	if (fd < 0)
		die("cannot open %s: %m", device);
	return fd;
}

/* Set every block of @to that holds part of a used block of @from. */
static void copy_used(struct bitbloom *to, uint64_t to_size,
		      struct bitbloom *from, uint64_t from_size)
{
	struct bitbloom_range runs[RUNS];
	uint64_t next = 0;
	size_t count;

	do {
		check(bitbloom_bitmap_runs(from, 0, next, runs, RUNS, &count));
		for (size_t i = 0; i < count; i++) {
			next = runs[i].start + runs[i].count;
			runs[i] = units_touched(runs[i], from_size, to_size);
		}
		check(bitbloom_bitmap_set_ranges(to, runs, count, NULL));
	} while (count == RUNS);
}

static struct bitbloom *first_state(const struct tracking *tracking,
				    uint64_t bytes)
{
	struct bitbloom_shape shape = { .block_size = DEFAULT_BLOCK_SIZE };
	struct bitbloom *used = NULL, *bitmap;
	uint32_t block_size;

	if (!tracking->changes && holds_ext(tracking->device)) {
		used = import_ext(tracking->device, 0);
		check(bitbloom_shape(used, &shape));
	}
	block_size = tracking->block_size ?: shape.block_size;
	check(bitbloom_disk_create(NULL, (bytes + block_size - 1) / block_size,
				   block_size, used ? 0 : BITBLOOM_WRITES_ONLY,
				   &bitmap));
	if (used)
		copy_used(bitmap, block_size, used, shape.block_size);
	bitbloom_close(used);
	return bitmap;
}

static bool create_mapping(const struct tracking *tracking, const char *name,
			   dev_t device, uint64_t bytes)
{
	struct dm_task *task = new_task(DM_DEVICE_CREATE, name);
	char table[128];

	snprintf(table, sizeof(table), "%u:%u %s %s", major(device),
		 minor(device), tracking->name,
		 tracking->changes ? "changes" : "used");
	return dm_task_add_target(task, 0, bytes / SECTOR_SIZE, "bitbloom",
				  table) &&
	       finish_task(task);
}

/* A copy of what is about to be replaced, or NULL if there is nothing. */
static struct bitbloom *back_up(const char *name)
{
	struct bitbloom *object, *copy;

	if (bitbloom_open(name, 0, &object))
		return NULL;
	check(bitbloom_clone(object, &copy));
	bitbloom_close(object);
	return copy;
}

const char *track_device(const struct tracking *tracking)
{
	const char *name = mapper_name(tracking->name);
	struct bitbloom *bitmap, *replaced;
	static char path[128];
	uint64_t bytes;
	dev_t device;
	int fd;

	if (mapping_exists(name))
		die("%s is tracking a device already; run 'bitbloom disk untrack %s' first",
		    tracking->name, tracking->name);
	fd = claim(tracking->device, &device);
	bytes = blkid_get_dev_size(fd);
	if (!bytes)
		die("%s is empty", tracking->device);
	bitmap = first_state(tracking, bytes);
	replaced = back_up(tracking->name);
	check(bitbloom_save(bitmap, tracking->name, tracking->flags));
	close(fd);

	if (!create_mapping(tracking, name, device, bytes)) {
		check(replaced ? bitbloom_save(replaced, tracking->name,
					       BITBLOOM_REPLACE) :
				 bitbloom_destroy(tracking->name));
		die("cannot set up the tracked device: %s; load the module dm-bitbloom, and see dmesg",
		    mapper_error);
	}
	bitbloom_close(replaced);
	bitbloom_close(bitmap);
	snprintf(path, sizeof(path), "%s/%s", dm_dir(), name);
	return path;
}

void untrack_device(const char *bitmap)
{
	const char *name = mapper_name(bitmap);
	struct dm_task *task;

	if (!mapping_exists(name))
		die("%s is not tracking a device; 'dmsetup ls --target bitbloom' lists those that are",
		    bitmap);
	task = new_task(DM_DEVICE_REMOVE, name);
	/* udev may have it open for a moment. */
	dm_task_retry_remove(task);
	if (!finish_task(task))
		die("cannot remove %s/%s while it is in use; unmount it first",
		    dm_dir(), name);
}
