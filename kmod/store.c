// SPDX-License-Identifier: GPL-2.0-only
#include <linux/err.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "store.h"

static struct bb_store *store_new(kuid_t owner,
				  const struct bitbloom_header *header)
{
	struct bb_store *store = kzalloc(sizeof(*store), GFP_KERNEL_ACCOUNT);
	int err;

	if (!store)
		return ERR_PTR(-ENOMEM);
	err = bb_memory_alloc(&store->memory, owner, bb_memory_size(header));
	if (err) {
		kfree(store);
		return ERR_PTR(err);
	}
	memcpy(store->memory.start, header, sizeof(*header));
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
	bb_memory_free(&store->memory);
	kfree(store);
}

void bb_store_put(struct bb_store *store)
{
	kref_put(&store->refs, store_release);
}

struct bb_store *bb_store_load(kuid_t owner, const void __user *from, u64 size,
			       const char **reason)
{
	struct bitbloom_header header;
	struct bb_store *store;
	int err;

	if (size < sizeof(header)) {
		*reason = "image_size must cover the header";
		return ERR_PTR(-EINVAL);
	}
	if (copy_from_user(&header, from, sizeof(header)))
		return ERR_PTR(-EFAULT);
	*reason = bb_header_check(&header);
	if (!*reason && size > bb_image_size(&header))
		*reason = "image_size is more than the header describes";
	if (*reason)
		return ERR_PTR(-EINVAL);

	store = store_new(owner, &header);
	if (IS_ERR(store))
		return store;
	/* The header is not read again: userspace could have changed it. */
	err = bb_copy_in(store->image.words, from + sizeof(header),
			 size - sizeof(header));
	if (!err)
		*reason = bb_image_check(&store->image);
	if (err || *reason) {
		bb_store_put(store);
		return ERR_PTR(err ?: -EINVAL);
	}
	return store;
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
		const void *from = store->memory.start + at;

		size = min_t(size_t, store->image.size - at,
			     PAGE_SIZE - offset_in_page(at));
		if ((!skip_zeros || memchr_inv(from, 0, size)) &&
		    copy_to_user(to + at, from, size))
			return -EFAULT;
		if (bb_interrupted())
			return -EINTR;
	}
	return 0;
}
