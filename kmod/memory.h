/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory that is charged to its owner's limit and to the caller's cgroup. */
#ifndef BB_MEMORY_H
#define BB_MEMORY_H

#include <linux/gfp.h>
#include <linux/uidgid.h>

/* Charge the caller's cgroup, and fail rather than call on the OOM killer. */
#define BB_GFP (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

struct bb_account;

/**
 * struct bb_memory - an allocation
 * @start: page-aligned and zeroed
 * @pages: its length
 * @charged: pages, with what else it costs
 * @owner: the user's account
 * @cgroup: the account of the cgroup whose limit is the tightest
 */
struct bb_memory {
	void *start;
	unsigned long pages;
	unsigned long charged;
	struct bb_account *owner, *cgroup;
};

void bb_memory_set_defaults(void);

/* Warn if anything is still charged. */
void bb_memory_check_empty(void);

/*
 * Also charges for @overhead pages. Returns 0, -EDQUOT or -ENOMEM, and does not
 * call the OOM killer.
 */
int bb_memory_alloc(struct bb_memory *memory, kuid_t owner, u64 size,
		    unsigned long overhead);
void bb_memory_free(struct bb_memory *memory);

/* copy_from_user() for any size. Returns 0, -EFAULT or -EINTR. */
int bb_copy_in(void *to, const void __user *from, size_t size);

#endif /* BB_MEMORY_H */
