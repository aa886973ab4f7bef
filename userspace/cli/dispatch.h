/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding the verb that was typed, or helping whoever typed none. */
#ifndef DISPATCH_H
#define DISPATCH_H

#include "options.h"

/* @verbs ends with one that has no name. Returns the exit status. */
int dispatch(const struct verb *verbs, int argc, char **argv);

#endif /* DISPATCH_H */
