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

/* A call, with its arrays in kernel memory. */
struct job {
	unsigned int command;
	struct bench_call *call;
	struct bitbloom *hold;
	void *data;
	const u64 *items;
	u64 *results;
};

static int time_alloc(const struct job *job)
{
	u64 start = ktime_get_ns(), done;
	int err = 0;

	for (done = 0; done < job->call->count; done++) {
		err = bitbloom_alloc(job->hold,
				     &(struct bitbloom_request){
					     .count = job->items[done] },
				     &job->results[done]);
		if (err)
			break;
	}
	job->call->out_ns = ktime_get_ns() - start;
	while (done--)
		err = bitbloom_free(job->hold, job->results[done], job->items[done]) ?:
			      err;
	if (job->command == BENCH_ALLOC_FREE)
		job->call->out_ns = ktime_get_ns() - start;
	return err;
}

static int time_scan(const struct job *job)
{
	u64 start = ktime_get_ns(), bits = job->call->size * 8;

	for (u64 i = 0; i < job->call->count; i++) {
		job->results[i] = bitmap_find_next_zero_area(job->data, bits, 0,
							     job->items[i], 0);
		if (job->results[i] < bits)
			bitmap_set(job->data, job->results[i], job->items[i]);
		cond_resched();
	}
	job->call->out_ns = ktime_get_ns() - start;
	return 0;
}

static int time_items(const struct job *job)
{
	const void *key = job->data;
	u64 start = ktime_get_ns();

	for (u64 i = 0; i < job->call->count; key += job->items[i++]) {
		int result;

		if (job->command == BENCH_TEST_KEYS)
			result = bitbloom_test(job->hold, key, job->items[i]);
		else if (job->command == BENCH_ADD_KEYS)
			result = bitbloom_add(job->hold, key, job->items[i]);
		else if (job->command == BENCH_TEST_BLOCKS)
			result = bitbloom_test_block(job->hold, job->items[i]);
		else
			result = bitbloom_mark(job->hold, job->items[i], 1, true);
		if (result < 0)
			return result;
		job->results[i] = result;
	}
	job->call->out_ns = ktime_get_ns() - start;
	return 0;
}

static int run_held(struct job *job)
{
	bool writes = job->command == BENCH_MARK ||
		      job->command == BENCH_ADD_KEYS;
	int err;

	job->call->name[sizeof(job->call->name) - 1] = '\0';
	job->hold = bitbloom_get(job->call->name,
				 writes ? BITBLOOM_HOLD_WRITE : 0);
	if (IS_ERR(job->hold))
		return PTR_ERR(job->hold);
	if (job->command == BENCH_ALLOC || job->command == BENCH_ALLOC_FREE)
		err = time_alloc(job);
	else
		err = job->command == BENCH_SCAN ? time_scan(job) :
						   time_items(job);
	bitbloom_put(job->hold);
	return err;
}

static int run(unsigned int command, struct bench_call *call, u64 *items,
	       u64 *results)
{
	struct job job = { command, call, .items = items, .results = results };
	void __user *array = u64_to_user_ptr(call->items);
	size_t size = call->count * sizeof(*items);
	int err;

	if (copy_from_user(items, array, size))
		return -EFAULT;
	job.data = vmemdup_user(u64_to_user_ptr(call->data), call->size);
	if (IS_ERR(job.data))
		return PTR_ERR(job.data);
	err = run_held(&job);
	kvfree(job.data);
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
