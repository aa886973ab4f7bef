// SPDX-License-Identifier: GPL-2.0-only
/* Read-only mappings of an image. Each keeps its store alive, and charged. */
#include <linux/vmalloc.h>

#include "compat.h"
#include "device.h"

static unsigned long image_pages(const struct bb_store *store)
{
	/* It may be growing, and either size will do. */
	unsigned long pages = DIV_ROUND_UP_ULL(data_race(store->image.size),
					       PAGE_SIZE);

	/* The start that is read next covers them; pairs with bb_store_enlarge(). */
	smp_rmb();
	return pages;
}

static void mapping_open(struct vm_area_struct *vma)
{
	struct bb_store *store = vma->vm_private_data;

	kref_get(&store->refs);
}

static void mapping_close(struct vm_area_struct *vma)
{
	bb_store_put(vma->vm_private_data);
}

/* On demand, so that one lookup in a huge object maps only what it reads. */
static vm_fault_t mapping_fault(struct vm_fault *vmf)
{
	struct bb_store *store = vmf->vma->vm_private_data;

	if (vmf->pgoff >= image_pages(store))
		return VM_FAULT_SIGBUS;
	vmf->page = vmalloc_to_page(READ_ONCE(store->start) +
				    (vmf->pgoff << PAGE_SHIFT));
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct mapping_ops = {
	.open = mapping_open,
	.close = mapping_close,
	.fault = mapping_fault,
};

int bb_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct bb_object *object = bb_file_object(filp->private_data);
	struct bb_view view;
	unsigned long pages;
	int err;

	if (!object)
		return -EBADFD;
	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EACCES;
	err = bb_view_begin(object, 0, &view);
	if (err)
		return err;

	pages = image_pages(view.store);
	if (vma->vm_pgoff > pages || vma_pages(vma) > pages - vma->vm_pgoff) {
		bb_store_put(view.store);
		return -EINVAL;
	}
	/* Without the MAY flags, mprotect() cannot undo this. */
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE | VM_MAYEXEC);
	vma->vm_private_data = view.store;
	vma->vm_ops = &mapping_ops;
	return 0;
}
