/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of named objects. Objects come back referenced, or as ERR_PTR(). */
#ifndef BB_NAMES_H
#define BB_NAMES_H

#include "object.h"

/* -ENOENT if there is none. */
struct bb_object *bb_names_get(const struct bb_name *name);

/*
 * Give @name a new object on @store. If it has one, fail with -EEXIST or, if
 * told to @replace, give that object the store.
 */
struct bb_object *bb_names_create(const struct bb_name *name,
				  struct bb_store *store, bool replace);

/* Give @store to the object of this name, if that is at @if_version. */
struct bb_object *bb_names_update(const struct bb_name *name,
				  struct bb_store *store, u64 if_version);

int bb_names_destroy(const struct bb_name *name);

/* Step @name to the next one, by owner and then by text. False at the end. */
bool bb_names_next(struct bb_name *name);

/* For unloading, when no descriptor is open. */
void bb_names_destroy_all(void);

#endif /* BB_NAMES_H */
