# SPDX-License-Identifier: GPL-2.0-only
# The library and the tool, plain in build/obj and sanitized in build/san.

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wmissing-prototypes -Wvla
INCLUDES := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-Iuserspace/include -Ikmod/include/uapi -iquote kmod -iquote userspace
# The core is kernel code, and follows the kernel's aliasing rules.
COMPILE = $(CC) -std=gnu11 -fno-strict-aliasing -fPIC -fvisibility=hidden \
	$(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(MORE_CFLAGS)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

LIB_SOURCES := $(wildcard kmod/core/*.c userspace/lib/*.c userspace/lib/huge/*.c)
CLI_SOURCES := $(wildcard userspace/cli/*.c userspace/disk/*.c userspace/text/*.c)
LIB_LIBS := -lxxhash -lm -pthread
CLI_LIBS := -ljson-c -lext2fs -lcom_err -lblkid -ldevmapper $(LIB_LIBS)
SONAME := libbitbloom.so.0

VECTOR_TARGETS := portable
# The wider ones shuffle vectors as only gcc can.
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
ifeq ($(findstring clang,$(shell $(CC) --version)),)
VECTOR_TARGETS += avx2 avx512
INCLUDES += -DBB_X86_VECTORS
endif
endif
VECTOR_FLAGS_avx2 := -march=x86-64-v3
VECTOR_FLAGS_avx512 := -march=x86-64-v4
vector_flags = -O3 -Wno-psabi -DTARGET=$1 -DTARGET_$1 $(VECTOR_FLAGS_$1)

# $1 is the folder for objects; $2 is where the results go; $3 adds flags.
define userspace_rules
$1/%.o: %.c userspace/build.mk
	@mkdir -p $$(@D)
	$$(COMPILE) $3 -MMD -MP -c $$< -o $$@

$(VECTOR_TARGETS:%=$1/vector/%.o): $1/vector/%.o: userspace/lib/vector/loops.c userspace/build.mk
	@mkdir -p $$(@D)
	$$(COMPILE) $$(call vector_flags,$$*) $3 -MMD -MP -c $$< -o $$@

$2/lib/libbitbloom.a: $(LIB_SOURCES:%.c=$1/%.o) $(VECTOR_TARGETS:%=$1/vector/%.o)
	@mkdir -p $$(@D)
	rm -f $$@ && $$(AR) rcs $$@ $$^

$2/bin/bitbloom: $(CLI_SOURCES:%.c=$1/%.o) $2/lib/libbitbloom.a
	@mkdir -p $$(@D)
	$$(CC) $$(LDFLAGS) $3 $$^ $$(CLI_LIBS) -o $$@
endef

$(eval $(call userspace_rules,build/obj,build,))
$(eval $(call userspace_rules,build/san/obj,build/san,$$(SANITIZE) -O1))

build/lib/libbitbloom.so: build/lib/libbitbloom.a userspace/lib/libbitbloom.map
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script,$(word 2,$^) \
		-Wl,--whole-archive $< -Wl,--no-whole-archive $(LIB_LIBS) -o $(@D)/$(SONAME)
	ln -sf $(SONAME) $@

$(XTABLES): build/obj/userspace/iptables/libxt_bitbloom.o build/lib/libbitbloom.a
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,--exclude-libs,ALL $^ -lxtables $(LIB_LIBS) -o $@

BPF_SAMPLES := $(addprefix build/samples/,xdp_filter path_guard)
BPF_COMPILE = clang -target bpf -O2 -g -Wall -Werror -Iuserspace/include \
	-idirafter /usr/include/$(shell $(CC) -print-multiarch)

.PHONY: samples bpf-samples

samples:
	@$(NEED) build samples
	@+$(SUBMAKE) bpf-samples

bpf-samples: $(BPF_SAMPLES) $(BPF_SAMPLES:=.bpf.o)

build/samples/%.bpf.o: userspace/samples/%.bpf.c userspace/include/bitbloom_bpf.h
	@mkdir -p $(@D)
	$(BPF_COMPILE) -c $< -o $@

$(BPF_SAMPLES): build/samples/%: build/obj/userspace/samples/%.o build/lib/libbitbloom.a
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ -lbpf $(LIB_LIBS) -o $@
