// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keep an extent of a bitmap for as long as this module is loaded.
 *
 *	bitbloom bitmap create pool --bits 1000
 *	insmod alloc_sample.ko pool=pool blocks=16
 *	bitbloom bitmap dump pool
 */
#include <linux/bitbloom.h>
#include <linux/module.h>

static char *pool = "pool";
module_param(pool, charp, 0444);

static unsigned int blocks = 16;
module_param(blocks, uint, 0444);

static struct bitbloom *bitmap;
static u64 start;

static int __init alloc_sample_init(void)
{
	struct bitbloom_request request = { .count = blocks,
					    .policy = BITBLOOM_BEST_FIT };
	int err;

	bitmap = bitbloom_get(pool, 0);
	if (IS_ERR(bitmap))
		return PTR_ERR(bitmap);
	err = bitbloom_alloc(bitmap, &request, &start);
	if (err)
		bitbloom_put(bitmap);
	return err;
}

static void __exit alloc_sample_exit(void)
{
	int err = bitbloom_free(bitmap, start, blocks);

	if (err)
		pr_info("alloc_sample: cannot free our extent: %pe\n",
			ERR_PTR(err));
	bitbloom_put(bitmap);
}

module_init(alloc_sample_init);
module_exit(alloc_sample_exit);

MODULE_DESCRIPTION("bitbloom sample: a user of the allocator");
MODULE_LICENSE("GPL");
