# SPDX-License-Identifier: GPL-2.0-only
all:
include ../lab.mk

all: $(OUT)/device $(OUT)/lost_update.ko

$(OUT)/device: $(FROM)/device.c
	$(PROGRAM)

$(OUT)/lost_update.ko: lost_update.c $(FROM)/update.h $(MODULE_NEEDS)
	$(MODULE)
