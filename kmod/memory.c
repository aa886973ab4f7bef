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

/* What one user holds, or one cgroup. It lasts while anything is charged to it. */
struct bb_account {
	struct list_head link;
	u64 id;
	unsigned long pages;
};

/* Guards everything below, and the accounts. */
static DEFINE_MUTEX(accounts_lock);
static LIST_HEAD(owners);
static LIST_HEAD(cgroups);
static unsigned long root_pages;
static unsigned long user_pages;
/* Charged, but perhaps still counted among the machine's available pages. */
static atomic_long_t pages_on_order;

void bb_memory_set_defaults(void)
{
	unsigned long pages = totalram_pages();

	/* On 32 bits, vmalloc's addresses run out first, and others need them too. */
	pages = min_t(unsigned long, pages,
		      (VMALLOC_END - VMALLOC_START) >> PAGE_SHIFT);
	if (!limit_mb)
		limit_mb = (pages >> MB_SHIFT) / 4 * 3;
	if (!user_limit_mb)
		user_limit_mb = limit_mb / 4;
}

void bb_memory_check_empty(void)
{
	WARN_ON(!list_empty(&owners) || !list_empty(&cgroups));
}

static struct bb_account *find_account(struct list_head *accounts, u64 id)
{
	struct bb_account *account;

	list_for_each_entry(account, accounts, link)
		if (account->id == id)
			return account;

	account = kzalloc(sizeof(*account), GFP_KERNEL);
	if (account) {
		account->id = id;
		list_add(&account->link, accounts);
	}
	return account;
}

static bool is_root(const struct bb_account *owner)
{
	return owner->id == __kuid_val(GLOBAL_ROOT_UID);
}

static void adjust_account(struct bb_account *account, long pages)
{
	account->pages += pages;
	if (!account->pages) {
		list_del(&account->link);
		kfree(account);
	}
}

static void adjust(struct bb_memory *memory, long pages)
{
	if (memory->owner) {
		*(is_root(memory->owner) ? &root_pages : &user_pages) += pages;
		adjust_account(memory->owner, pages);
	}
	if (memory->cgroup)
		adjust_account(memory->cgroup, pages);
}

static bool within_limits(const struct bb_account *owner, u64 pages)
{
	u64 limit = (u64)READ_ONCE(limit_mb) << MB_SHIFT;
	u64 user_limit = (u64)READ_ONCE(user_limit_mb) << MB_SHIFT;

	if (root_pages + user_pages + pages > limit)
		return false;
	return is_root(owner) || (user_pages + pages <= limit / 2 &&
				  owner->pages + pages <= user_limit);
}

/* The tightest limit of the caller's cgroup and of those above it, and whose it is. */
static unsigned long cgroup_limit(u64 *id)
{
	unsigned long pages = ULONG_MAX;
#ifdef CONFIG_MEMCG
	struct mem_cgroup *own = get_mem_cgroup_from_mm(current->mm);

	for (struct mem_cgroup *group = own; group;
	     group = parent_mem_cgroup(group)) {
		if (READ_ONCE(group->memory.max) <= pages) {
			pages = READ_ONCE(group->memory.max);
			*id = cgroup_id(group->css.cgroup);
		}
	}
	mem_cgroup_put(own);
#endif
	return pages;
}

/*
 * An allocation that fails does so at the last free page, and until it has let
 * go, a neighbour's page fault calls the OOM killer. So do not start one; nor let
 * many small ones add up to the same.
 */
static bool leaves_room(const struct bb_account *cgroup, unsigned long limit,
			u64 pages)
{
	u64 reserve = totalram_pages() / 64 + atomic_long_read(&pages_on_order);

	return pages + reserve < (unsigned long)si_mem_available() / 8 * 7 &&
	       cgroup->pages + pages < limit / 8 * 7;
}

static int charge(struct bb_memory *memory, kuid_t owner, u64 pages)
{
	u64 cgroup = 0;
	unsigned long limit = cgroup_limit(&cgroup);
	int err = -ENOMEM;

	mutex_lock(&accounts_lock);
	memory->owner = find_account(&owners, __kuid_val(owner));
	memory->cgroup = find_account(&cgroups, cgroup);
	if (memory->owner && !within_limits(memory->owner, pages))
		err = -EDQUOT;
	else if (memory->owner && memory->cgroup &&
		 leaves_room(memory->cgroup, limit, pages))
		err = 0;
	memory->charged = err ? 0 : pages;
	adjust(memory, memory->charged);
	atomic_long_add(memory->charged, &pages_on_order);
	mutex_unlock(&accounts_lock);
	return err;
}

int bb_memory_alloc(struct bb_memory *memory, kuid_t owner, u64 size,
		    unsigned long overhead)
{
	bool huge = size >= HUGE_FROM_PMDS * (u64)PMD_SIZE;
	int err;

	size = ALIGN(size, huge ? PMD_SIZE : PAGE_SIZE);
	err = charge(memory, owner, (size >> PAGE_SHIFT) + overhead);
	if (err)
		return err;

	memory->pages = size >> PAGE_SHIFT;
	memory->start = NULL;
	if (size <= SIZE_MAX / 2)
		memory->start = huge ? vmalloc_huge(size, BB_GFP | __GFP_ZERO) :
				       __vmalloc(size, BB_GFP | __GFP_ZERO);
	atomic_long_sub(memory->charged, &pages_on_order);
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
	adjust(memory, -memory->charged);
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
