/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
#ifndef _UAPI_XT_BITBLOOM_H
#define _UAPI_XT_BITBLOOM_H

#include <linux/bitbloom.h>

#define XT_BITBLOOM_DESTINATION (1U << 0)
#define XT_BITBLOOM_INVERT (1U << 1)

struct bitbloom;

/**
 * struct xt_bitbloom_info - a rule's match
 * @name: of one of root's objects
 * @flags: XT_BITBLOOM_*; the default is to match a source that is a member
 * @hold: the kernel's own
 */
struct xt_bitbloom_info {
	char name[BITBLOOM_NAME_SIZE];
	__u32 flags;
	struct bitbloom *hold __attribute__((aligned(8)));
};

#endif /* _UAPI_XT_BITBLOOM_H */
