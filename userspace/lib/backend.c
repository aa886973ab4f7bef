// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "backend.h"
#include "error.h"

void *bb_handle_new(size_t size, const struct bb_backend *backend,
		    const char *label, bool writable)
{
	struct bitbloom *object = calloc(1, size + strlen(label) + 1);

	if (!object) {
		bb_explain("out of memory");
		return NULL;
	}
	object->backend = backend;
	object->label = memcpy((char *)object + size, label, strlen(label));
	object->writable = writable;
	object->bits_set = BB_UNCOUNTED;
	return object;
}

int bb_check_writable(const struct bitbloom *object)
{
	if (!object->writable)
		return bb_fail(EBADF, "%s was opened without BITBLOOM_WRITE",
			       object->label);
	return 0;
}

int bb_explain_type(const struct bitbloom *object, enum bitbloom_type type,
		    int err)
{
	if (err == -EMEDIUMTYPE)
		bb_explain("%s is %s", object->label,
			   type == BITBLOOM_TYPE_BITMAP ?
				   "a Bloom filter, not a bitmap" :
				   "a bitmap, not a Bloom filter");
	return err;
}
