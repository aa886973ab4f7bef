/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Running a batch of keys against a filter in this process, on vectors. */
#ifndef BB_KEYS_H
#define BB_KEYS_H

#include "core/batch.h"

/* For both, the batch's @found may be NULL. */

/* From the first key. Returns 0 or -EILSEQ. */
int bb_test_keys(const struct bb_filter *filter, struct bb_keys *keys);

/* From the key at @done. Returns -EILSEQ, or as bb_keys_write() does. */
int bb_change_keys(struct bb_filter *filter, enum bb_key_action action,
		   struct bb_keys *keys);

#endif /* BB_KEYS_H */
