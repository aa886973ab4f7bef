/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Talking to /dev/bitbloom. */
#ifndef BB_DEVICE_H
#define BB_DEVICE_H

#include "core/image.h"
#include "location.h"

#define bb_pointer(pointer) ((u64)(uintptr_t)(pointer))

/* An ioctl about the object called @label. Fills in the struct's size. */
#define bb_ioctl(fd, label, command, argument)   \
	((argument)->size = sizeof(*(argument)), \
	 bb_device_call(fd, label, BITBLOOM_IOC_##command, argument))

int bb_device_call(int fd, const char *label, unsigned long command,
		   void *argument);

/* These two return a bound descriptor. */
int bb_device_open(const struct bb_location *location);
int bb_device_create(const struct bb_location *location,
		     const struct bitbloom_header *image, u64 size, bool replace);

/* Load @image over an object, unless it has changed since its version was read. */
int bb_device_version(const struct bb_location *location, u64 *version);
int bb_device_update(const struct bb_location *location,
		     const struct bb_image *image, u64 if_version);

int bb_device_exists(const struct bb_location *location);
int bb_device_swap(const struct bb_location *a, const struct bb_location *b);
int bb_device_destroy(const struct bb_location *location);

#endif /* BB_DEVICE_H */
