// SPDX-License-Identifier: GPL-2.0-only
/* Times in-kernel calls for the benchmarks. Only they load it. */
#include <linux/bitbloom.h>
#include <linux/bitmap.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "bench_calls.h"

static int time_alloc(struct bench_call *call, const u64 *items, u64 *results)
{
	struct bitbloom *hold = bitbloom_get(call->name, 0);
	u64 start = ktime_get_ns(), done;
	int err = PTR_ERR_OR_ZERO(hold);

	if (err)
		return err;
	for (done = 0; done < call->count; done++) {
		err = bitbloom_alloc(hold,
				     &(struct bitbloom_request){
					     .count = items[done] },
				     &results[done]);
		if (err)
			break;
	}
	call->out_ns = ktime_get_ns() - start;
	while (done--)
		err = bitbloom_free(hold, results[done], items[done]) ?: err;
	bitbloom_put(hold);
	return err;
}

static int time_scan(struct bench_call *call, const u64 *items, u64 *results)
{
	unsigned long *map = vmemdup_user(u64_to_user_ptr(call->bitmap),
					  call->bits / 8);
	u64 start = ktime_get_ns();

	if (IS_ERR(map))
		return PTR_ERR(map);
	for (u64 i = 0; i < call->count; i++) {
		results[i] = bitmap_find_next_zero_area(map, call->bits, 0,
							items[i], 0);
		if (results[i] < call->bits)
			bitmap_set(map, results[i], items[i]);
		cond_resched();
	}
	call->out_ns = ktime_get_ns() - start;
	kvfree(map);
	return 0;
}

static int run(unsigned int command, struct bench_call *call, u64 *items,
	       u64 *results)
{
	void __user *array = u64_to_user_ptr(call->items);
	size_t size = call->count * sizeof(*items);
	int err;

	if (copy_from_user(items, array, size))
		return -EFAULT;
	call->name[sizeof(call->name) - 1] = '\0';
	err = (command == BENCH_ALLOC ? time_alloc : time_scan)(call, items,
								results);
	return err ?: copy_to_user(array, results, size) ? -EFAULT : 0;
}

static long bench_ioctl(struct file *file, unsigned int command,
			unsigned long address)
{
	struct bench_call call;
	u64 *items;
	int err;

	if (copy_from_user(&call, (void __user *)address, sizeof(call)))
		return -EFAULT;
	items = kvcalloc(call.count, 2 * sizeof(*items), GFP_KERNEL);
	if (!items)
		return -ENOMEM;
	err = run(command, &call, items, items + call.count);
	kvfree(items);
	return err ?:
		       copy_to_user((void __user *)address, &call, sizeof(call)) ?
		       -EFAULT :
		       0;
}

static const struct file_operations bench_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = bench_ioctl,
};

static struct miscdevice bench_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "bitbloom-bench",
	.fops = &bench_fops,
};
module_misc_device(bench_device);

MODULE_DESCRIPTION("Time bitbloom's in-kernel calls");
MODULE_LICENSE("GPL");
