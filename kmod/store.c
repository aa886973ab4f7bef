// SPDX-License-Identifier: GPL-2.0-only
#include <linux/err.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "store.h"

/* More pages, and a mapping of the old ones followed by them. */
struct bb_extension {
	struct bb_memory memory;
	void *whole;
	struct bb_extension *previous;
};

static struct bb_store *store_new(kuid_t owner,
				  const struct bitbloom_header *header)
{
	struct bb_store *store = kzalloc(sizeof(*store), BB_GFP);
	int err;

	if (!store)
		return ERR_PTR(-ENOMEM);
	/* A page stands for the records of the store, its object and its mapping. */
	err = bb_memory_alloc(&store->memory, owner, bb_memory_size(header), 1);
	if (err) {
		kfree(store);
		return ERR_PTR(err);
	}
	store->start = memcpy(store->memory.start, header,
			      bb_header_size(header));
	bb_image_init(&store->image, store->memory.start);
	spin_lock_init(&store->add_lock);
	kref_init(&store->refs);
	store->unseen = get_completed_synchronize_rcu();
	return store;
}

static void store_release(struct kref *refs)
{
	struct bb_store *store = container_of(refs, struct bb_store, refs);

	cond_synchronize_rcu(store->unseen);
	for (struct bb_extension *last; (last = store->extensions); kfree(last)) {
		store->extensions = last->previous;
		vunmap(last->whole);
		bb_memory_free(&last->memory);
	}
	bb_memory_free(&store->memory);
	kfree(store);
}

void bb_store_put(struct bb_store *store)
{
	kref_put(&store->refs, store_release);
}

/* Each byte is read once: userspace could change it after it was checked. */
static int read_plan(struct bb_plan *plan, const void __user *from, u64 size,
		     const char **reason)
{
	const size_t fixed = sizeof(plan->header);

	if (size >= fixed && copy_from_user(&plan->header, from, fixed))
		return -EFAULT;
	if (size < fixed || size < bb_header_size(&plan->header)) {
		*reason = "image_size must cover the header";
		return -EINVAL;
	}
	if (copy_from_user(plan->more, from + fixed,
			   bb_header_size(&plan->header) - fixed))
		return -EFAULT;
	*reason = bb_header_check(&plan->header);
	if (!*reason && size > bb_image_size(&plan->header))
		*reason = "image_size is more than the header describes";
	return *reason ? -EINVAL : 0;
}

struct bb_store *bb_store_load(kuid_t owner, const void __user *from, u64 size,
			       const char **reason)
{
	struct bb_plan *plan = kmalloc(sizeof(*plan), GFP_KERNEL);
	int err = plan ? read_plan(plan, from, size, reason) : -ENOMEM;
	struct bb_store *store = err ? ERR_PTR(err) :
				       store_new(owner, &plan->header);
	size_t start;

	kfree(plan);
	if (IS_ERR(store))
		return store;
	start = bb_header_size(store->image.header);
	err = bb_copy_in(store->start + start, from + start, size - start);
	if (!err)
		*reason = bb_image_check(&store->image);
	if (err || *reason) {
		bb_store_put(store);
		return ERR_PTR(err ?: -EINVAL);
	}
	return store;
}

static void *map_together(void *first, unsigned long first_pages,
			  const struct bb_memory *second)
{
	unsigned long count = first_pages + second->pages;
	struct page **pages = kvmalloc_array(count, sizeof(*pages), BB_GFP);
	void *whole;

	if (!pages)
		return NULL;
	for (unsigned long i = 0; i < count; i++) {
		pages[i] = vmalloc_to_page(
			i < first_pages ?
				first + i * PAGE_SIZE :
				second->start + (i - first_pages) * PAGE_SIZE);
		cond_resched();
	}
	whole = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	kvfree(pages);
	return whole;
}

/* In pages: its page tables or, where addresses are what runs out, its length. */
static unsigned long alias_cost(u64 size)
{
	return (size >> PAGE_SHIFT) / (BITS_PER_LONG == 32 ? 1 : PTRS_PER_PTE) +
	       1;
}

int bb_store_enlarge(struct bb_store *store, kuid_t owner, u64 size)
{
	size_t present = PAGE_ALIGN(store->image.size);
	struct bb_extension *extension;
	int err;

	if (size <= present)
		return 0;
	extension = kmalloc(sizeof(*extension), BB_GFP);
	err = extension ? bb_memory_alloc(&extension->memory, owner,
					  size - present, alias_cost(size)) :
			  -ENOMEM;
	if (!err) {
		extension->whole = map_together(store->start, present / PAGE_SIZE,
						&extension->memory);
		if (!extension->whole) {
			bb_memory_free(&extension->memory);
			err = -ENOMEM;
		}
	}
	if (err) {
		kfree(extension);
		return err;
	}
	extension->previous = store->extensions;
	store->extensions = extension;
	/* Before the image's size grows; pairs with image_pages(). */
	smp_store_mb(store->start, extension->whole);
	return 0;
}

void bb_store_close(struct bb_store *store, bool closed)
{
	spin_lock_irq(&store->add_lock);
	store->closed = closed;
	spin_unlock_irq(&store->add_lock);
}

void bb_store_header(const struct bb_store *store, struct bitbloom_header *header)
{
	const struct bitbloom_header *live = store->image.header;

	/* Levels only gain bits; the other fields that change are read whole. */
	*header = data_race(*live);
	header->sequence = 0;
	header->cursor = READ_ONCE(live->cursor);
	header->table.count = READ_ONCE(live->table.count);
}

struct bitbloom_shape bb_store_shape(const struct bb_store *store)
{
	u32 block_size = le32_to_cpu(store->image.header->block_size);

	return (struct bitbloom_shape){
		.type = store->image.type,
		.keys = le32_to_cpu(store->image.header->keys),
		.block_size = block_size,
		.blocks = block_size ? store->image.bits : 0,
	};
}

int bb_store_save(const struct bb_store *store, void __user *to, bool skip_zeros)
{
	struct bitbloom_header header;
	size_t size;

	bb_store_header(store, &header);
	if (copy_to_user(to, &header, sizeof(header)))
		return -EFAULT;

	for (size_t at = sizeof(header); at < store->image.size; at += size) {
		const void *from = store->start + at;

		size = min_t(size_t, store->image.size - at,
			     PAGE_SIZE - offset_in_page(at));
		/* Hooks may be setting bits, and either value of each will do. */
		if (data_race((!skip_zeros || memchr_inv(from, 0, size)) &&
			      copy_to_user(to + at, from, size)))
			return -EFAULT;
		if (bb_interrupted())
			return -EINTR;
	}
	return 0;
}
