// SPDX-License-Identifier: GPL-2.0-only
#include <linux/list.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "core/host.h"
#include "memory.h"

#define MB_SHIFT (20 - PAGE_SHIFT)

/* Fail rather than call on the OOM killer. */
#define BB_GFP \
	(GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* Huge pages spare each probe a TLB miss. From here, rounding up to them is cheap. */
#define HUGE_FROM_PMDS 32

static unsigned int limit_mb;
module_param(limit_mb, uint, 0644);
MODULE_PARM_DESC(
	limit_mb,
	"MiB for all objects; users other than root share half (default: 3/4 of RAM)");

static unsigned int user_limit_mb;
module_param(user_limit_mb, uint, 0644);
MODULE_PARM_DESC(user_limit_mb,
		 "MiB for each user other than root (default: 1/4 of limit_mb)");

struct bb_account {
	struct list_head link;
	kuid_t owner;
	unsigned long pages;
};

/* Guards everything below, and the accounts. */
static DEFINE_MUTEX(accounts_lock);
static LIST_HEAD(accounts);
static unsigned long root_pages;
static unsigned long user_pages;

void bb_memory_set_defaults(void)
{
	if (!limit_mb)
		limit_mb = (totalram_pages() >> MB_SHIFT) / 4 * 3;
	if (!user_limit_mb)
		user_limit_mb = limit_mb / 4;
}

static bool is_root(const struct bb_account *account)
{
	return uid_eq(account->owner, GLOBAL_ROOT_UID);
}

static struct bb_account *find_account(kuid_t owner)
{
	struct bb_account *account;

	list_for_each_entry(account, &accounts, link)
		if (uid_eq(account->owner, owner))
			return account;

	account = kzalloc(sizeof(*account), GFP_KERNEL);
	if (account) {
		account->owner = owner;
		list_add(&account->link, &accounts);
	}
	return account;
}

static bool within_limits(const struct bb_account *account, u64 pages)
{
	u64 limit = (u64)READ_ONCE(limit_mb) << MB_SHIFT;
	u64 user_limit = (u64)READ_ONCE(user_limit_mb) << MB_SHIFT;

	if (root_pages + user_pages + pages > limit)
		return false;
	return is_root(account) || (user_pages + pages <= limit / 2 &&
				    account->pages + pages <= user_limit);
}

/* An account lasts while anything is charged to it. */
static void adjust(struct bb_account *account, long pages)
{
	*(is_root(account) ? &root_pages : &user_pages) += pages;
	account->pages += pages;
	if (!account->pages) {
		list_del(&account->link);
		kfree(account);
	}
}

static int charge(struct bb_memory *memory, kuid_t owner, u64 pages)
{
	int err = -ENOMEM;

	mutex_lock(&accounts_lock);
	memory->account = find_account(owner);
	if (memory->account) {
		err = within_limits(memory->account, pages) ? 0 : -EDQUOT;
		memory->pages = err ? 0 : pages;
		adjust(memory->account, memory->pages);
	}
	mutex_unlock(&accounts_lock);
	return err;
}

/* The tightest limit of the caller's cgroup and of those above it. */
static unsigned long cgroup_pages(void)
{
	unsigned long pages = ULONG_MAX;
#ifdef CONFIG_MEMCG
	struct mem_cgroup *own = get_mem_cgroup_from_mm(current->mm);

	for (struct mem_cgroup *group = own; group;
	     group = parent_mem_cgroup(group))
		pages = min(pages, READ_ONCE(group->memory.max));
	mem_cgroup_put(own);
#endif
	return pages;
}

/*
 * An allocation that fails does so at the last free page, and until it has let
 * go, a neighbour's page fault calls the OOM killer. So do not start one.
 */
static bool leaves_room(unsigned long pages)
{
	return pages <
	       min_t(unsigned long, si_mem_available(), cgroup_pages()) / 8 * 7;
}

int bb_memory_alloc(struct bb_memory *memory, kuid_t owner, u64 size)
{
	bool huge = size >= HUGE_FROM_PMDS * (u64)PMD_SIZE;
	int err;

	size = ALIGN(size, huge ? PMD_SIZE : PAGE_SIZE);
	err = charge(memory, owner, size >> PAGE_SHIFT);
	if (err)
		return err;

	memory->start = NULL;
	if (size <= SIZE_MAX / 2 && leaves_room(memory->pages))
		memory->start = huge ? vmalloc_huge(size, BB_GFP) :
				       __vmalloc(size, BB_GFP);
	if (!memory->start) {
		bb_memory_free(memory);
		return -ENOMEM;
	}
	return 0;
}

void bb_memory_free(struct bb_memory *memory)
{
	vfree(memory->start);
	mutex_lock(&accounts_lock);
	adjust(memory->account, -memory->pages);
	mutex_unlock(&accounts_lock);
}

int bb_copy_in(void *to, const void __user *from, size_t size)
{
	for (size_t at = 0; at < size; at += SZ_256K) {
		if (copy_from_user(to + at, from + at,
				   min_t(size_t, size - at, SZ_256K)))
			return -EFAULT;
		if (bb_interrupted())
			return -EINTR;
	}
	return 0;
}
