/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between the supported kernels is settled here. */
#ifndef BB_COMPAT_H
#define BB_COMPAT_H

#include <linux/btf.h>
#include <linux/btf_ids.h>
#include <linux/mm.h>

/*
 * vm_flags_mod() arrived when vm_flags became const, and stable trees may have
 * either. Being inline, it cannot be tested for, but a macro of that time can.
 */
#ifndef VM_LOCKED_MASK
#define vm_flags_mod(vma, set, clear) \
	((vma)->vm_flags = ((vma)->vm_flags | (set)) & ~(clear))
#endif

#ifndef BTF_KFUNCS_START
#define BTF_KFUNCS_START BTF_SET8_START
#define BTF_KFUNCS_END BTF_SET8_END
#endif

#ifndef __bpf_kfunc
#define __bpf_kfunc __used
#endif

#endif /* BB_COMPAT_H */
