// SPDX-License-Identifier: GPL-2.0-only
/* Warns when loaded, to show that the VM runner notices. */
#include <linux/bug.h>
#include <linux/module.h>

static int __init test_warn_init(void)
{
	WARN(true, "this warning is deliberate\n");
	return 0;
}

module_init(test_warn_init);

MODULE_DESCRIPTION("Raise a kernel warning");
MODULE_LICENSE("GPL");
