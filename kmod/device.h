/* SPDX-License-Identifier: GPL-2.0-only */
/* The character device: what an open descriptor holds, and its operations. */
#ifndef BB_DEVICE_H
#define BB_DEVICE_H

#include <linux/fs.h>

#include "object.h"

/**
 * struct bb_file - an open descriptor
 * @object: NULL until it is bound; then referenced, and fixed
 * @bind_lock: held while binding
 * @reason: static text for BITBLOOM_IOC_REASON, or NULL
 */
struct bb_file {
	struct bb_object *object;
	struct mutex bind_lock;
	const char *reason;
};

static inline struct bb_object *bb_file_object(struct bb_file *file)
{
	/* Pairs with the release in bind_file(). */
	return smp_load_acquire(&file->object);
}

long bb_ioctl(struct file *filp, unsigned int number, unsigned long address);
int bb_mmap(struct file *filp, struct vm_area_struct *vma);

#endif /* BB_DEVICE_H */
