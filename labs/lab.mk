# SPDX-License-Identifier: GPL-2.0-only
# What the labs' Makefiles share. The student's files are in FROM, and what is built
# goes to out/ there. It works in the VM, and several times faster outside it.

TOP := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))..)
FROM ?= .
OUT := $(FROM)/out
VM_KERNEL ?= $(firstword $(shell $(TOP)/scripts/kernels))

.DELETE_ON_ERROR:
.SECONDARY:

PROGRAM = mkdir -p $(OUT) && $(CC) -O2 -g -Wall -I. -I$(TOP)/userspace/include -I$(TOP)/kmod/include/uapi \
	$(filter %.c,$^) $(TOP)/build/lib/libbitbloom.a -lxxhash -lm -o $@

# A module fits one kernel, so it is built again when the VM gets another.
$(OUT)/for-$(VM_KERNEL): $(TOP)/build/kernels/$(VM_KERNEL)/ready
	@mkdir -p $(OUT) && rm -f $(OUT)/for-* && touch $@

MODULE_NEEDS := $(OUT)/for-$(VM_KERNEL) $(wildcard $(TOP)/kmod/include/*/*.h)

# From the rule's first file.
define MODULE
@ln -sfr $< $(OUT)/
@printf '%s\n' 'obj-m := $(@F:.ko=.o)' 'ccflags-y := -I$(abspath $(FROM))' \
	'include $(TOP)/kmod/include/bitbloom.mk' >$(OUT)/Kbuild
+$(MAKE) -s -C $(TOP)/build/kernels/$(VM_KERNEL)/headers M=$(abspath $(OUT)) CONFIG_DEBUG_INFO_BTF_MODULES= \
	KBUILD_EXTRA_SYMBOLS=$(TOP)/build/vm/$(VM_KERNEL)/kmod/Module.symvers modules
@touch $@
endef
