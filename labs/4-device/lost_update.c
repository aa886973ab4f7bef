// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two CPUs each own one bit of the same word. Each sets its bit and clears it again,
 * and counts the times that the bit is not as it left it. Loading prints the count.
 */
#include <linux/module.h>
#include <linux/workqueue.h>

#include <update.h>

static unsigned long word;
static atomic_t lost;

static void flip_for_a_while(struct work_struct *work)
{
	unsigned long end = jiffies + 2 * HZ;
	int bit = raw_smp_processor_id();

	while (time_before(jiffies, end)) {
		take(bit, &word);
		if (!test_bit(bit, &word))
			atomic_inc(&lost);
		give_back(bit, &word);
		if (test_bit(bit, &word))
			atomic_inc(&lost);
	}
}

static DECLARE_WORK(first, flip_for_a_while);
static DECLARE_WORK(second, flip_for_a_while);

static int __init lost_update_init(void)
{
	int here;

	if (!cpu_online(0) || !cpu_online(1))
		return -ENODEV;
	/* Until put_cpu(), the first to start cannot keep us from starting the other. */
	here = get_cpu();
	queue_work_on(!here, system_long_wq, &first);
	queue_work_on(!!here, system_long_wq, &second);
	put_cpu();
	flush_work(&first);
	flush_work(&second);
	pr_info("lost updates: %d\n", atomic_read(&lost));
	return 0;
}

static void __exit lost_update_exit(void)
{
}

module_init(lost_update_init);
module_exit(lost_update_exit);

MODULE_DESCRIPTION("Two CPUs, one word");
MODULE_LICENSE("GPL");
