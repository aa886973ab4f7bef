/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory that is charged to its owner's limit and to the caller's cgroup. */
#ifndef BB_MEMORY_H
#define BB_MEMORY_H

#include <linux/uidgid.h>

struct bb_account;

/**
 * struct bb_memory - an allocation
 * @start: page-aligned and zeroed
 * @pages: its length
 * @account: that it is charged to
 */
struct bb_memory {
	void *start;
	unsigned long pages;
	struct bb_account *account;
};

void bb_memory_set_defaults(void);

/* Returns 0, -EDQUOT or -ENOMEM. Does not call the OOM killer. */
int bb_memory_alloc(struct bb_memory *memory, kuid_t owner, u64 size);
void bb_memory_free(struct bb_memory *memory);

/* copy_from_user() for any size. Returns 0, -EFAULT or -EINTR. */
int bb_copy_in(void *to, const void __user *from, size_t size);

#endif /* BB_MEMORY_H */
