# SPDX-License-Identifier: GPL-2.0-only
all:
include ../lab.mk

all: $(OUT)/gate.ko

$(OUT)/gate.ko: $(FROM)/gate.c $(MODULE_NEEDS)
	$(MODULE)
