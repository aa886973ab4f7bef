# SPDX-License-Identifier: GPL-2.0-only
all:
include ../lab.mk

all: $(OUT)/bits

$(OUT)/bits: main.c $(FROM)/bits.c bits.h
	$(PROGRAM) -fsanitize=undefined -fno-sanitize-recover
