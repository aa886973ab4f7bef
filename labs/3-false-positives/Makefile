# SPDX-License-Identifier: GPL-2.0-only
all:
include ../lab.mk

all: $(OUT)/rates

$(OUT)/rates: rates.c $(FROM)/hashes.c hashes.h
	$(PROGRAM)
