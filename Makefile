# SPDX-License-Identifier: GPL-2.0-only
#
#   make            the tool, the library, and the module if headers are present
#   make install    those, under PREFIX and DESTDIR; make uninstall to undo
#   make deb        Debian packages, in build/deb
#   make demo       boot a VM, load the module, and run the main job
#   make shell      a root shell in that VM
#   make test       every quick test; docs/testing.md has the slow ones
#   make lint       formatting, style and static checks; make format to mend
#   make bench      timings beside the peers
#   make samples    the BPF samples, in build/samples
#
# Goals other than the first two install the Debian packages that they lack.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

ifneq ($(words $(CURDIR)),1)
$(error The kernel's build cannot bear a blank in a path; move this folder to one that has none)
endif

KERNELS := $(shell scripts/kernels)
KERNEL ?= $(firstword $(KERNELS))
XTABLES := build/lib/xtables/libxt_bitbloom.so
KDIR ?= /lib/modules/$(shell uname -r)/build
HAVE_HEADERS := $(wildcard $(KDIR)/Makefile)

# Packages must be there before make looks at what to build, hence a second one.
NEED := scripts/need-packages
SUBMAKE := $(MAKE) -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all demo shell clean distclean

all: build/bin/bitbloom build/lib/libbitbloom.a build/lib/libbitbloom.so $(XTABLES) \
	build/man/bitbloom.1.in $(if $(HAVE_HEADERS),module)

demo:
	@$(NEED) build vm demo
	@mkdir -p build && { find /usr 2>/dev/null || true; } >build/usr-paths
	@tests/vm/run --kernel '$(KERNEL)' -- tests/demo build/usr-paths </dev/null

shell:
	@$(NEED) build vm labs
	@tests/vm/run --kernel '$(KERNEL)' --writable . --timeout 0 -- bash

# The unpacked kernels and the peers took a download, so only distclean removes them.
clean:
	rm -rf $(filter-out build/kernels build/peers build/roots,$(wildcard build/*)) labs/*/out labs/solutions/*/out

distclean: clean
	rm -rf build

include userspace/build.mk
include install.mk
include tests/vm/build.mk
include tests/build.mk

-include $(shell find $(addprefix build/,obj san tests lint/obj) -name '*.d' 2>/dev/null)
