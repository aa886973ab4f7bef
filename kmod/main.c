// SPDX-License-Identifier: GPL-2.0-only
/* Block-allocation bitmaps and Bloom filters behind /dev/bitbloom. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "core/version.h"
#include "device.h"
#include "names.h"

static int bb_open(struct inode *inode, struct file *filp)
{
	struct bb_file *file = kzalloc(sizeof(*file), BB_GFP);

	if (!file)
		return -ENOMEM;
	mutex_init(&file->bind_lock);
	filp->private_data = file;
	return nonseekable_open(inode, filp);
}

static int bb_release(struct inode *inode, struct file *filp)
{
	struct bb_file *file = filp->private_data;

	if (file->object)
		bb_object_put(file->object);
	mutex_destroy(&file->bind_lock);
	kfree(file);
	return 0;
}

static const struct file_operations bb_fops = {
	.owner = THIS_MODULE,
	.open = bb_open,
	.release = bb_release,
	.unlocked_ioctl = bb_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = bb_mmap,
};

static struct miscdevice bb_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "bitbloom",
	.fops = &bb_fops,
	.mode = 0600,
};

static int __init bb_init(void)
{
	bb_memory_set_defaults();
	return misc_register(&bb_device);
}

static void __exit bb_exit(void)
{
	misc_deregister(&bb_device);
	bb_names_destroy_all();
	bb_memory_check_empty();
}

module_init(bb_init);
module_exit(bb_exit);

MODULE_DESCRIPTION("Block-allocation bitmaps and Bloom filters");
MODULE_LICENSE("GPL");
MODULE_VERSION(BB_VERSION);
