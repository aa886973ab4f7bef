/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * bitbloom's objects, for other modules. Userspace creates and fills an object;
 * a module holds it by name, and sees a swap or a load at once.
 */
#ifndef _LINUX_BITBLOOM_H
#define _LINUX_BITBLOOM_H

#include <linux/bits.h>
#include <uapi/linux/bitbloom.h>

struct bitbloom;

/* The holder will call bitbloom_mark(). Meanwhile the allocator is off. */
#define BITBLOOM_HOLD_MARKS BIT(0)

/**
 * struct bitbloom_shape - what a swap or a load cannot change while it is held
 * @type: enum bitbloom_type
 * @block_size: of a bitmap, in bytes; 0 if it has none
 * @blocks: of a bitmap with a block size; otherwise 0
 */
struct bitbloom_shape {
	u32 type;
	u32 block_size;
	u64 blocks;
};

/**
 * bitbloom_get() - hold one of root's objects
 * @name: its name
 * @flags: 0 or BITBLOOM_HOLD_MARKS
 *
 * Until bitbloom_put(), the object cannot be destroyed.
 *
 * Context: process; may sleep.
 * Return: the hold, or an ERR_PTR() of -ENOENT, -EINVAL, -ENOMEM or -EINTR.
 */
struct bitbloom *bitbloom_get(const char *name, unsigned int flags);

/**
 * bitbloom_put() - let go of an object
 * @hold: that no other call is still using
 *
 * Context: process; may sleep.
 */
void bitbloom_put(struct bitbloom *hold);

/**
 * bitbloom_shape() - describe a held object
 * @hold: the object
 *
 * Context: any.
 * Return: the description, valid until bitbloom_put().
 */
const struct bitbloom_shape *bitbloom_shape(const struct bitbloom *hold);

/**
 * bitbloom_mark() - set or clear blocks of a bitmap, without taking a lock
 * @hold: taken with BITBLOOM_HOLD_MARKS
 * @start: the first block
 * @count: of blocks; the call's time grows with it
 * @used: the value to give them
 *
 * Context: any, hard interrupts included.
 * Return: 0, -ERANGE, -EMEDIUMTYPE, or -EINVAL for no blocks or the wrong hold.
 */
int bitbloom_mark(struct bitbloom *hold, u64 start, u64 count, bool used);

/**
 * bitbloom_alloc() - find a free extent in a bitmap, and mark it used
 * @hold: the bitmap
 * @request: what to look for
 * @start: gets the extent's first block
 *
 * Context: process; may sleep.
 * Return: 0, or an errno as for BITBLOOM_IOC_ALLOC.
 */
int bitbloom_alloc(struct bitbloom *hold,
		   const struct bitbloom_request *request, u64 *start);

/**
 * bitbloom_free() - give an extent back
 * @hold: the bitmap
 * @start: its first block
 * @count: of blocks, which must all be in use
 *
 * Context: process; may sleep.
 * Return: 0, or an errno as for BITBLOOM_IOC_FREE.
 */
int bitbloom_free(struct bitbloom *hold, u64 start, u64 count);

#endif /* _LINUX_BITBLOOM_H */
