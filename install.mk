# SPDX-License-Identifier: GPL-2.0-only
# make install, make uninstall and make deb.

VERSION := $(shell sed -n 's/.*BB_VERSION "\(.*\)"/\1/p' kmod/core/version.h)

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
LIBEXECDIR ?= $(PREFIX)/libexec
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
UNITDIR ?= $(PREFIX)/lib/systemd/system

# iptables and modprobe each look in one place. Any other prefix is kept to.
SYSTEM_WIDE := $(filter /usr /usr/local,$(PREFIX:/=))
ifneq ($(SYSTEM_WIDE),)
XTLIBDIR ?= $(shell pkg-config --variable=xtlibdir xtables)
endif
XTLIBDIR ?= $(LIBDIR)/xtables

RELEASE = $(if $(HAVE_HEADERS),$(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' '$(KDIR)/include/generated/utsrelease.h'))

SETTINGS := DESTDIR VERSION PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR LIBEXECDIR XTLIBDIR UDEVDIR UNITDIR \
	SYSTEM_WIDE RELEASE

.PHONY: install uninstall deb

install: all
install uninstall:
	@$(foreach name,$(SETTINGS),$(name)='$($(name))') scripts/install $@

build/man/bitbloom.1.in: userspace/man/bitbloom.1.in userspace/man/commands build/bin/bitbloom
	@mkdir -p $(@D)
	userspace/man/commands build/bin/bitbloom $< >$@

# In a copy, since debhelper writes all over the tree.
deb:
	@$(NEED) build deb
	rm -rf build/deb && mkdir -p build/deb/source
	cp -r $(filter-out build,$(wildcard *)) build/deb/source
	cd build/deb/source && MAKEFLAGS= DEB_BUILD_OPTIONS=noautodbgsym \
		dpkg-buildpackage --build=binary --no-sign >../log 2>&1 || { cat ../log; false; }
	lintian --profile debian --fail-on error --allow-root build/deb/*.changes
	@ls build/deb/*.deb
