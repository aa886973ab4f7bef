/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between the supported kernels is settled here. */
#ifndef BB_COMPAT_H
#define BB_COMPAT_H

#include <linux/mm.h>

/*
 * vm_flags_mod() arrived when vm_flags became const, and stable trees may have
 * either. Being inline, it cannot be tested for, but a macro of that time can.
 */
#ifndef VM_LOCKED_MASK
#define vm_flags_mod(vma, set, clear) \
	((vma)->vm_flags = ((vma)->vm_flags | (set)) & ~(clear))
#endif

#endif /* BB_COMPAT_H */
