// SPDX-License-Identifier: GPL-2.0-only
/*
 * kfuncs for BPF programs. Looking a name up for each packet would cost more
 * than the filter does, so a program's loader holds the object through
 * /dev/bitbloom-bpf, and hands the program a number that stands for it.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/bitbloom.h>
#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/btf_ids.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/rcupdate_trace.h>
#include <linux/uaccess.h>

#include "../compat.h"
#include "bitbloom_bpf.h"

#define SLOTS 256

/* An ID is its slot's index plus a multiple of SLOTS, so a stale one misses. */
struct slot {
	struct bitbloom *hold;
	u32 id;
};

static struct slot __rcu *slots[SLOTS];
static DEFINE_MUTEX(slots_lock);
static u32 generation;

typedef int operation(struct bitbloom *hold, const void *key, size_t size);

/* A program runs under RCU or, if it can sleep, under RCU Tasks Trace. */
static __always_inline int call(operation *function, u32 id, const void *key,
				u32 size)
{
	struct slot *slot =
		rcu_dereference_check(slots[id % SLOTS],
				      rcu_read_lock_any_held() ||
					      rcu_read_lock_trace_held());

	if (!slot || slot->id != id)
		return -ENOENT;
	return key ? function(slot->hold, key, size) : -EINVAL;
}

#define KFUNC(name)                                                \
	__bpf_kfunc int bpf_##name(u32 id, void *key, u32 key__sz) \
	{                                                          \
		return call(name, id, key, key__sz);               \
	}

KFUNC(bitbloom_test)
KFUNC(bitbloom_test_address)
KFUNC(bitbloom_add)
KFUNC(bitbloom_add_address)

/* clang-format off */
BTF_KFUNCS_START(packet_ids)
BTF_ID_FLAGS(func, bpf_bitbloom_test)
BTF_ID_FLAGS(func, bpf_bitbloom_test_address)
BTF_ID_FLAGS(func, bpf_bitbloom_add)
BTF_ID_FLAGS(func, bpf_bitbloom_add_address)
BTF_KFUNCS_END(packet_ids)

/* Tracing programs share these, and may run where no lock can be taken. */
BTF_KFUNCS_START(lsm_ids)
BTF_ID_FLAGS(func, bpf_bitbloom_test)
BTF_ID_FLAGS(func, bpf_bitbloom_test_address)
BTF_KFUNCS_END(lsm_ids)

static const struct btf_kfunc_id_set packet_set = { THIS_MODULE, &packet_ids };
static const struct btf_kfunc_id_set lsm_set = { THIS_MODULE, &lsm_ids };
/* clang-format on */

static int publish(struct file *file, struct slot *slot)
{
	u32 index = 0;
	int err = 0;

	mutex_lock(&slots_lock);
	while (index < SLOTS && rcu_access_pointer(slots[index]))
		index++;
	if (file->private_data) {
		err = -EISCONN;
	} else if (index == SLOTS) {
		err = -ENOSPC;
	} else {
		generation = generation % (INT_MAX / SLOTS) + 1;
		slot->id = generation * SLOTS + index;
		file->private_data = slot;
		rcu_assign_pointer(slots[index], slot);
	}
	mutex_unlock(&slots_lock);
	return err ?: slot->id;
}

static int hold(struct file *file, const char *name, unsigned int flags)
{
	struct slot *slot = kzalloc(sizeof(*slot), GFP_KERNEL);
	int result;

	if (!slot)
		return -ENOMEM;
	slot->hold = bitbloom_get(name, flags);
	result = PTR_ERR_OR_ZERO(slot->hold) ?: publish(file, slot);
	if (result > 0)
		return result;
	if (!IS_ERR(slot->hold))
		bitbloom_put(slot->hold);
	kfree(slot);
	return result;
}

static long slot_ioctl(struct file *file, unsigned int command,
		       unsigned long address)
{
	struct bitbloom_ioc_hold request;
	int err;

	if (command != BITBLOOM_IOC_BPF_HOLD)
		return -ENOTTY;
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (get_user(request.size, (u32 __user *)address))
		return -EFAULT;
	if (request.size < sizeof(request) || request.size > PAGE_SIZE)
		return -EINVAL;
	err = copy_struct_from_user(&request, sizeof(request),
				    (void __user *)address, request.size);
	if (err)
		return err;
	if (!memchr(request.name, '\0', sizeof(request.name)))
		return -EINVAL;
	return hold(file, request.name, request.flags);
}

static int slot_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return nonseekable_open(inode, file);
}

static int slot_release(struct inode *inode, struct file *file)
{
	struct slot *slot = file->private_data;

	if (!slot)
		return 0;
	mutex_lock(&slots_lock);
	RCU_INIT_POINTER(slots[slot->id % SLOTS], NULL);
	mutex_unlock(&slots_lock);
	synchronize_rcu();
	synchronize_rcu_tasks_trace();
	bitbloom_put(slot->hold);
	kfree(slot);
	return 0;
}

static const struct file_operations slot_fops = {
	.owner = THIS_MODULE,
	.open = slot_open,
	.release = slot_release,
	.unlocked_ioctl = slot_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice slot_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "bitbloom-bpf",
	.fops = &slot_fops,
	.mode = 0600,
};

static int __init bitbloom_bpf_init(void)
{
	/* The build fills this in from BTF. Registering would succeed without. */
	if (!READ_ONCE(packet_ids.cnt)) {
		pr_err("built without BTF, so BPF programs could not call it\n");
		return -EOPNOTSUPP;
	}
	return register_btf_kfunc_id_set(BPF_PROG_TYPE_XDP, &packet_set) ?:
		       register_btf_kfunc_id_set(BPF_PROG_TYPE_SCHED_CLS, &packet_set) ?:
		       register_btf_kfunc_id_set(BPF_PROG_TYPE_LSM, &lsm_set) ?:
		       misc_register(&slot_device);
}

static void __exit bitbloom_bpf_exit(void)
{
	misc_deregister(&slot_device);
}

module_init(bitbloom_bpf_init);
module_exit(bitbloom_bpf_exit);

MODULE_DESCRIPTION("bitbloom's kfuncs for XDP, tc and LSM programs");
MODULE_LICENSE("GPL");
