# SPDX-License-Identifier: GPL-2.0-only
#
# Include this in the Kbuild of a module that uses <linux/bitbloom.h>. It finds the
# headers beside itself, and the symbols where "make install" or DKMS put them.

ccflags-y += -I$(dir $(lastword $(MAKEFILE_LIST)))

KBUILD_EXTRA_SYMBOLS += $(firstword $(wildcard \
	/lib/modules/$(KERNELRELEASE)/extra/bitbloom/Module.symvers \
	/var/lib/dkms/bitbloom/kernel-$(KERNELRELEASE)-*/module/Module.symvers))
