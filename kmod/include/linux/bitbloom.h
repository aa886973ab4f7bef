/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * bitbloom's objects, for other modules. Userspace creates and fills an object;
 * a module holds it by name, and sees a swap or a load at once.
 */
#ifndef _LINUX_BITBLOOM_H
#define _LINUX_BITBLOOM_H

#include <linux/err.h>
#include <uapi/linux/bitbloom.h>

struct bitbloom;

#define BITBLOOM_MAX_LOOKUP_SIZE 4096

/**
 * struct bitbloom_shape - what a swap or a load cannot change while it is held
 * @type: enum bitbloom_type
 * @keys: enum bitbloom_keys
 * @block_size: of a bitmap, in bytes; 0 if it has none
 * @blocks: of a bitmap with a block size; otherwise 0
 */
struct bitbloom_shape {
	u32 type;
	u32 keys;
	u32 block_size;
	u64 blocks;
};

/**
 * bitbloom_get() - hold one of root's objects
 * @name: its name
 * @flags: 0 or BITBLOOM_HOLD_WRITE
 *
 * Until bitbloom_put(), the object cannot be destroyed.
 *
 * Context: process; may sleep. Only a hold that writes waits for other writers.
 * Return: the hold, or an ERR_PTR() of -ENOENT, -EINVAL, -ENOMEM or -EINTR.
 */
struct bitbloom *bitbloom_get(const char *name, unsigned int flags);

/**
 * bitbloom_put() - let go of an object
 * @hold: that no other call is still using
 *
 * Context: process; may sleep, but does not wait for the object's other users.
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
 * bitbloom_test() - look a key up in a filter, without taking a lock
 * @hold: the filter
 * @key: bytes, a path or a struct bitbloom_prefix, as the filter's keys are
 * @size: 1 to BITBLOOM_MAX_LOOKUP_SIZE
 *
 * A hit may be false, and keys can be chosen to cause one, so never grant
 * anything on a hit alone.
 *
 * Context: any.
 * Return: 1 if the key may be present, 0 if not, -EMEDIUMTYPE, -EMSGSIZE or
 * -EILSEQ.
 */
int bitbloom_test(struct bitbloom *hold, const void *key, size_t size);

/**
 * bitbloom_add() - test and add a key
 * @hold: a filter, taken with BITBLOOM_HOLD_WRITE
 * @key: as for bitbloom_test()
 * @size: as for bitbloom_test()
 *
 * A worker prepares a growing filter's next table, and a window's, ahead of need.
 *
 * Context: wherever a spinlock_t may be taken, softirq included.
 * Return: 1 if this very entry may have been added before, whatever covers it,
 * and 0 if not; an error of bitbloom_test(); -ENOSPC if it is full or starved;
 * -EAGAIN if the worker is behind, or during a flush, or a save of any but a
 * plain filter with no whitelist; or -EBADF for the wrong hold.
 */
int bitbloom_add(struct bitbloom *hold, const void *key, size_t size);

/**
 * bitbloom_test_address() - bitbloom_test() for an address out of a packet
 * @hold: a filter of BITBLOOM_KEYS_IP or a bitmap of BITBLOOM_KEYS_IPV4
 * @address: in network order
 * @size: 4 or 16
 *
 * Context: any.
 * Return: as bitbloom_test(); a bitmap's answer is exact.
 */
int bitbloom_test_address(struct bitbloom *hold, const void *address,
			  size_t size);

/**
 * bitbloom_add_address() - bitbloom_add() for an address out of a packet
 * @hold: as for bitbloom_test_address(), taken with BITBLOOM_HOLD_WRITE
 * @address: in network order
 * @size: 4 or 16
 *
 * Context: as for bitbloom_add().
 * Return: as bitbloom_add(), or -ERANGE for an IPv6 address and a bitmap. With
 * a bitmap, two racing callers may both get 0.
 */
int bitbloom_add_address(struct bitbloom *hold, const void *address, size_t size);

/**
 * bitbloom_test_block() - read a bit of a bitmap, without taking a lock
 * @hold: the bitmap
 * @block: its number
 *
 * Context: any.
 * Return: 1, 0, -ERANGE or -EMEDIUMTYPE.
 */
int bitbloom_test_block(struct bitbloom *hold, u64 block);

/**
 * bitbloom_mark() - set or clear blocks of a bitmap, without taking a lock
 * @hold: taken with BITBLOOM_HOLD_WRITE
 * @start: the first block
 * @count: of blocks; the call's time grows with it
 * @used: the value to give them
 *
 * Context: any, hard interrupts included.
 * Return: 0, -ERANGE, -EMEDIUMTYPE, -EINVAL for no blocks, or -EBADF for the
 * wrong hold.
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
