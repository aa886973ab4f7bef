# SPDX-License-Identifier: GPL-2.0-only
# Tests and lint. Programs are sanitized for the host, and plain for the VM.

TOOLS := build/kernels/tools
TEST_NEEDS := build vm samples labs test fuzz
TEST_FLAGS := -Itests/support -isystem $(TOOLS) -Wno-missing-prototypes \
	-Wno-sign-compare -Wno-missing-field-initializers
programs_in = $(patsubst %.c,$1/%,$(filter-out %.bpf.c,$(wildcard $(2:%=tests/%/*.c))))
HOST_TESTS := $(call programs_in,build/san,core lib) build/san/bin/bitbloom
GUEST_TESTS := $(call programs_in,build,lib selftests net stress)

.PHONY: test test-long test-programs bench bench-programs lint format

build/tests/%: tests/%.c build/lib/libbitbloom.a $(TOOLS)/ready
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) -MMD -MP $< $(word 2,$^) $(PEER_LIBS) $(LIB_LIBS) -o $@

build/san/tests/%: tests/%.c build/san/lib/libbitbloom.a $(TOOLS)/ready
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) $(SANITIZE) -O1 -MMD -MP $< $(word 2,$^) $(PEER_LIBS) $(LIB_LIBS) -o $@

build/vm/%/tests/built: $(wildcard tests/kmod/*) build/vm/%/kmod/bitbloom.ko
	+$(call vm_kbuild,$*,tests/kmod,$(@D),BITBLOOM=$(abspath kmod) \
		KBUILD_EXTRA_SYMBOLS=$(abspath build/vm/$*/kmod/Module.symvers))
	touch $@

# Against the installed header, as a user's module would be.
build/vm/%/samples/built: export PKG_CONFIG_PATH = $(abspath $(@D)-prefix)/lib/pkgconfig
build/vm/%/samples/built: $(wildcard kmod/samples/*) build/vm/%/kmod/bitbloom.ko | all
	$(MAKE) install DESTDIR= PREFIX=$(abspath $(@D)-prefix) KDIR=/nonexistent
	+$(call vm_kbuild,$*,kmod/samples,$(@D),W=1 KCFLAGS=-Werror \
		KBUILD_EXTRA_SYMBOLS=$(abspath build/vm/$*/kmod/Module.symvers))
	touch $@

build/tests/%.bpf.o: tests/%.bpf.c userspace/include/bitbloom_bpf.h
	@mkdir -p $(@D)
	$(BPF_COMPILE) -c $< -o $@

build/tests/net/% build/coverage/tests/net/% build/tests/bench/%: PEER_LIBS := -lbpf
%/memory_test: PEER_LIBS := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realpath,--wrap=asprintf,--wrap=mmap64

build/tests/manual/ioctls: docs/kernel.md
	@mkdir -p $(@D)
	sed -n '/^```c$$/,/^```$$/{/```/!p}' $< | $(CC) -Wall -Werror -Ikmod/include/uapi -x c - -o $@

.PHONY: labs

# Each lab's starter and its solution, so that the VM has nothing to compile.
labs: build/lib/libbitbloom.a vm-$(firstword $(KERNELS))
	@+$(foreach lab,$(notdir $(wildcard labs/[0-9]*)),$(foreach from,. ../solutions/$(lab), \
		$(MAKE) -C labs/$(lab) FROM=$(from) &&)) true

test-programs: build/tests/bench/generate build/tests/manual/ioctls fuzz-programs labs
test-programs: bpf-samples build/tests/net/kfuncs.bpf.o $(KERNELS:%=build/vm/%/samples/built)
test-programs: all $(HOST_TESTS) $(GUEST_TESTS) $(KERNELS:%=vm-%) $(KERNELS:%=build/vm/%/tests/built)

test:
	@$(NEED) $(TEST_NEEDS)
	@+$(SUBMAKE) test-programs
	@tests/run quick

test-long:
	@$(NEED) $(TEST_NEEDS)
	@+$(SUBMAKE) test-programs $(call programs_in,build,long)
	@tests/run long

# Another build of the library, the tool and their tests, under build/$(FLAVOUR).
ifdef FLAVOUR
$(eval $(call userspace_rules,build/$(FLAVOUR)/obj,build/$(FLAVOUR),$(FLAVOUR_FLAGS)))

build/$(FLAVOUR)/tests/%: tests/%.c build/$(FLAVOUR)/lib/libbitbloom.a $(TOOLS)/ready
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) $(FLAVOUR_FLAGS) $(LDFLAGS) -MMD -MP $< $(filter %.o,$^) $(word 2,$^) \
		$(PEER_LIBS) $(LIB_LIBS) -o $@

build/fuzz/tests/fuzz/text: $(patsubst %.c,build/fuzz/obj/%.o,userspace/disk/trace.c \
	$(wildcard userspace/text/*.c))
build/fuzz/tests/fuzz/%: PEER_LIBS := -fsanitize=fuzzer -ljson-c
-include $(shell find build/$(FLAVOUR) -name '*.d' 2>/dev/null)
endif

.PHONY: fuzz-programs debug-programs test-debug test-stress test-fuzz test-machines test-packages coverage

fuzz-programs: $(TOOLS)/ready
	@+$(MAKE) FLAVOUR=fuzz CC=clang CFLAGS='-O1 -g -w' FLAVOUR_FLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
		$(call programs_in,build/fuzz,fuzz)

debug-programs: test-programs $(call programs_in,build,debug) vm-debug \
	$(addprefix build/vm/debug/,tests/built samples/built)

test-debug:
	@$(NEED) $(TEST_NEEDS) debug
	@+$(SUBMAKE) debug-programs
	@+$(SUBMAKE) vm-builtin $(addprefix build/vm/builtin/,tests/built samples/built)
	@+$(SUBMAKE) vm-kcsan build/vm/kcsan/tests/built
	@tests/run debug

test-stress test-fuzz: test-%:
	@$(NEED) $(TEST_NEEDS) debug
	@+$(SUBMAKE) debug-programs
	@tests/run $*

# Headers to build modules against; they are used with this machine's build tools.
ROOT_PACKAGES_arm64 := linux-headers-arm64
ROOT_PACKAGES_i386 := linux-headers-686-pae libxxhash-dev libjson-c-dev libext2fs-dev libblkid-dev libdevmapper-dev

build/roots/%/ready: build/kernels/6.1/ready
	scripts/unpack-root bookworm $* $(@D) $(ROOT_PACKAGES_$*)
	rm -r $(@D)/usr/lib/linux-kbuild-6.1
	ln -sr build/kernels/6.1/root/usr/lib/linux-kbuild-6.1 $(@D)/usr/lib/
	sed -i 's|/usr/src|$(abspath $(@D))/usr/src|' $(@D)/usr/src/linux-headers-*[!n]/Makefile
	find $(@D)/usr/lib -type l -lname '/*' -exec sh -c 'ln -sfn "$(abspath $(@D))$$(readlink "$$0")" "$$0"' {} \;
	touch $@

I386 := $(abspath build/roots/i386)
STATIC_XXHASH := CPPFLAGS='-DXXH_INLINE_ALL= -idirafter /usr/include' LIB_LIBS='-lm -pthread' LDFLAGS=-static

test-machines:
	@$(NEED) $(TEST_NEEDS) machines
	@+$(SUBMAKE) test-programs vm-newest build/roots/arm64/ready build/roots/i386/ready
	@+$(foreach machine,aarch64 s390x,$(SUBMAKE) FLAVOUR=$(machine) CC=$(machine)-linux-gnu-gcc \
		$(STATIC_XXHASH) $(call programs_in,build/$(machine),core lib) &&) true
	@+$(SUBMAKE) FLAVOUR=i386 CC='i686-linux-gnu-gcc --sysroot=$(I386)' FLAVOUR_FLAGS='-msse2 -mfpmath=sse' \
		LDFLAGS='-L$(I386)/usr/lib/i386-linux-gnu -Wl,--disable-new-dtags,-rpath,$(I386)/usr/lib/i386-linux-gnu,-I$(I386)/lib/i386-linux-gnu/ld-linux.so.2' \
		build/i386/bin/bitbloom $(call programs_in,build/i386,lib) $(addprefix build/i386/tests/selftests/,abi_test batch_test)
	@tests/run machines

test-packages:
	@$(NEED) $(TEST_NEEDS) packages
	@+$(SUBMAKE) deb vm-$(KERNEL)
	@KERNEL=$(KERNEL) tests/run packages

coverage:
	@$(NEED) $(TEST_NEEDS) coverage
	@+$(SUBMAKE) test-programs
	@+$(SUBMAKE) FLAVOUR=coverage FLAVOUR_FLAGS='--coverage -O1 -DCOVERAGE' build/coverage/bin/bitbloom \
		$(call programs_in,build/coverage,core lib) build/coverage/tests/net/kfuncs_test
	@tests/coverage

# Boost.Bloom and CRoaring come from conda-forge, and are left out without it.
PEERS := build/peers
PEER_FLAGS := -O3 -march=native -isystem $(PEERS)/include
HAVE_PEERS := $(wildcard $(PEERS)/ready)
BENCHES := $(filter-out $(if $(HAVE_PEERS),,%/roaring),$(call programs_in,build,bench))

build/tests/bench/boost.o: tests/bench/boost.cpp tests/bench/boost.h
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -DNDEBUG $(PEER_FLAGS) -Wall -Wextra $(INCLUDES) -c $< -o $@

build/tests/bench/library: $(if $(HAVE_PEERS),build/tests/bench/boost.o)
build/tests/bench/library: PEER_LIBS := -lbloom $(if $(HAVE_PEERS),build/tests/bench/boost.o -lstdc++)
build/tests/bench/roaring: PEER_LIBS := $(PEER_FLAGS) $(abspath $(PEERS))/lib/libroaring.so \
	-Wl,-rpath,$(abspath $(PEERS))/lib

bench-programs: all $(BENCHES) build/vm/6.12/tests/built build/tests/net/kfuncs.bpf.o

bench:
	@$(NEED) build vm samples bench
	@[ -e $(PEERS)/ready ] || { micromamba create -qy -p $(abspath $(PEERS)) --override-channels \
		-c conda-forge libboost-headers=1.91 croaring && touch $(PEERS)/ready; } || \
		echo "Boost.Bloom and CRoaring are missing: they are installed with micromamba" >&2
	@+$(SUBMAKE) bench-programs
	@tests/bench/run '$(BENCH)'

LINT_KERNELS := $(KERNELS:%=lint-kmod-%)
.PHONY: lint-style $(LINT_KERNELS)

lint:
	@$(NEED) build vm samples lint
	@+$(SUBMAKE) lint-style $(LINT_KERNELS) build/lint/bin/bitbloom \
		$(patsubst %.c,build/lint/obj/%.o,$(filter-out %.bpf.c,$(wildcard userspace/iptables/*.c userspace/samples/*.c)))

lint-style: $(TOOLS)/ready
	scripts/lint

$(eval $(call userspace_rules,build/lint/obj,build/lint,-Werror))

$(LINT_KERNELS): lint-kmod-%: build/kernels/%/ready
	+$(call vm_kbuild,$*,kmod,build/lint/$*,W=1 KCFLAGS=-Werror C=2 CF=-Wsparse-error)

format:
	@$(NEED) lint
	@scripts/lint --format
