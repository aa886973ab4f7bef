# SPDX-License-Identifier: GPL-2.0-only
all:
include ../lab.mk

all: $(OUT)/replay

$(OUT)/replay: replay.c $(FROM)/policy.c policy.h
	$(PROGRAM)
