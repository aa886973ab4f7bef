# SPDX-License-Identifier: GPL-2.0-only
# The module, for this machine's kernel and for the VM's.

KMOD_SOURCES := $(shell find kmod -name Kbuild -o -name '*.[ch]' | grep -v ^kmod/samples/)

# Kbuild writes beside the sources, so it gets a folder of links to them.
# $1 is the kernel's headers, $2 the sources, $3 that folder, $4 more arguments.
define kbuild
	mkdir -p $3 && find $3 -type l -delete && cp -rs $(abspath $2)/. $3
	+$(MAKE) -C $1 M=$(abspath $3) $4 modules
endef

# Each is linked again, since its BTF fits only the very kernel that it was made against.
# Debian's 6.1 headers cannot make BTF, and say so for every module.
define vm_kbuild
	rm -f $3/*.ko
	$(call kbuild,build/kernels/$1/headers,$2,$3,$4 $(if $(filter 6.1,$1),CONFIG_DEBUG_INFO_BTF_MODULES=))
endef

.PHONY: module always

module:
	$(call kbuild,$(KDIR),kmod,build/kmod)

build/kernels/%/ready:
	scripts/unpack-kernel $* $(@D)

# The script leaves it alone unless the machine has a new kernel.
build/kernels/host/ready: always
	scripts/adopt-kernel host $(@D)

build/vm/%/kmod/bitbloom.ko: $(KMOD_SOURCES) build/kernels/%/ready
	+$(call vm_kbuild,$*,kmod,$(@D))
	touch $@

# In the guest's module folder, for modprobe. A link, so that a rebuild inside
# the VM is picked up; depmod runs again only when a module is added.
build/vm/%/installed: kmod/Kbuild tests/vm/build.mk build/kernels/%/ready | build/vm/%/kmod/bitbloom.ko
	rm -rf build/kernels/$*/modules/extra && mkdir build/kernels/$*/modules/extra
	ln -sr $(@D)/kmod build/kernels/$*/modules/extra/bitbloom
	PATH=$$PATH:/usr/sbin:/sbin depmod -b build/kernels/$*/root $$(cat build/kernels/$*/release)
	touch $@

build/vm/%/initramfs: $(addprefix tests/vm/,make-initramfs init guest) build/kernels/%/ready build/kernels/busybox/ready
	mkdir -p $(@D)
	$< build/kernels/$* $@

vm-%: build/bin/bitbloom $(XTABLES) $(addprefix build/vm/%/,kmod/bitbloom.ko installed initramfs)
	@:

# Kernels that are built from source, with kmod/ in their tree.
BUILT_KERNELS := debug builtin kcsan
.PHONY: $(BUILT_KERNELS:%=vm-%)

$(BUILT_KERNELS:%=build/kernels/%/ready): build/kernels/%/ready: $(KMOD_SOURCES) Kconfig \
		scripts/build-kernel $(wildcard tests/vm/config/*) | build/kernels/source/ready
	@$(NEED) debug
	scripts/build-kernel $* $(@D)

# The modules are in the kernel's own build, and others find their symbols there.
$(BUILT_KERNELS:%=build/vm/%/kmod/bitbloom.ko): build/vm/%/kmod/bitbloom.ko: build/kernels/%/ready
	mkdir -p $(@D) && : >$(@D)/Module.symvers && touch $@

$(BUILT_KERNELS:%=vm-%): vm-%: build/bin/bitbloom $(XTABLES) build/vm/%/initramfs

# Its headers need its own compiler and C library, so the module is built in its root.
build/kernels/newest/ready:
	@$(NEED) machines
	scripts/unpack-newest $(@D)

build/vm/newest/kmod/bitbloom.ko: $(KMOD_SOURCES) build/kernels/newest/ready
	scripts/unpack-newest build/kernels/newest --build kmod $(@D)

