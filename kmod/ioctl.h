/* SPDX-License-Identifier: GPL-2.0-only */
/* What the dispatcher and the commands share. */
#ifndef BB_IOCTL_H
#define BB_IOCTL_H

#include <linux/uaccess.h>

#include "device.h"

/**
 * struct bb_call - one ioctl
 * @file: the descriptor
 * @object: that it is bound to, or NULL
 * @number: the command
 * @why: the details of a failure, or NULL
 *
 * The unnamed union is a copy of the argument.
 */
struct bb_call {
	struct bb_file *file;
	struct bb_object *object;
	unsigned int number;
	const char *why;
	union {
		struct {
			u32 size;
			u32 flags;
		} head;
		struct bitbloom_ioc_reason reason;
		struct bitbloom_ioc_create create;
		struct bitbloom_ioc_name name;
		struct bitbloom_ioc_swap swap;
		struct bitbloom_ioc_info info;
		struct bitbloom_ioc_save save;
		struct bitbloom_ioc_flush flush;
		struct bitbloom_ioc_bits bits;
		struct bitbloom_ioc_ranges ranges;
		struct bitbloom_ioc_count count;
		struct bitbloom_ioc_runs runs;
		struct bitbloom_ioc_alloc alloc;
		struct bitbloom_ioc_free free;
		struct bitbloom_ioc_keys keys;
	};
};

static inline int bb_invalid(struct bb_call *call, const char *why)
{
	call->why = why;
	return -EINVAL;
}

/* The address of item @index in a user's array. */
#define bb_user_item(address, type, index) \
	((type __user *)u64_to_user_ptr(address) + (index))

/* Deliver a slice's results, if they are wanted, and count it as done. */
static inline int bb_report(u64 results, __u64 *done, const u8 *slice,
			    size_t count)
{
	u8 __user *to = bb_user_item(results, u8, *done);

	*done += count;
	return results && copy_to_user(to, slice, count) ? -EFAULT : 0;
}

/*
 * Run @step on the bound object's store, which must be of @type unless that is
 * 0. BB_WRITE takes the lock, as does BB_HOLD to read one moment's state.
 * BB_READ takes none, and runs again if the store was replaced meanwhile, so
 * its step must be safe to repeat.
 *
 * Batches call this for a slice at a time, so that others get a turn.
 */
enum bb_access {
	BB_READ,
	BB_HOLD,
	BB_WRITE
};
int bb_with_store(struct bb_call *call, enum bb_access access, u32 type,
		  int (*step)(struct bb_call *, struct bb_store *, void *),
		  void *data);

int bb_ioctl_create(struct bb_call *call);
int bb_ioctl_open(struct bb_call *call);
int bb_ioctl_destroy(struct bb_call *call);
int bb_ioctl_list(struct bb_call *call);
int bb_ioctl_swap(struct bb_call *call);
int bb_ioctl_info(struct bb_call *call);
int bb_ioctl_save(struct bb_call *call);
int bb_ioctl_flush(struct bb_call *call);

int bb_ioctl_bits(struct bb_call *call);
int bb_ioctl_ranges(struct bb_call *call);
int bb_ioctl_count(struct bb_call *call);
int bb_ioctl_runs(struct bb_call *call);
int bb_ioctl_alloc(struct bb_call *call);
int bb_ioctl_free(struct bb_call *call);

int bb_ioctl_keys(struct bb_call *call);

#endif /* BB_IOCTL_H */
