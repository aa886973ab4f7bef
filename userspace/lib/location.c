// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <stdlib.h>

#include "core/name.h"
#include "error.h"
#include "location.h"

static int parse_name(const char *where, struct bitbloom_name *name)
{
	const char *text = where;
	char *end;
	u64 owner = strtoull(where, &end, 10);

	if (isdigit((u8)*where) && *end == ':' && owner < UINT32_MAX) {
		name->flags = BITBLOOM_NAME_OWNER;
		name->owner = owner;
		text = end + 1;
	}
	if (!bb_name_valid(text))
		return bb_fail(EINVAL,
			       "'%s' is neither a name (1 to 31 of A-Z a-z 0-9 _ -) nor a file (which has a '/' or a '.')",
			       where);
	memcpy(name->text, text, strlen(text));
	return 0;
}

int bb_locate(const char *where, unsigned int flags, unsigned int allowed,
	      struct bb_location *location)
{
	*location = (struct bb_location){ .kind = BB_IN_KERNEL, .text = where };

	if (flags & ~allowed)
		return bb_fail(EINVAL, "flag %#x does not apply to this call",
			       flags & ~allowed);
	if (where && flags & BITBLOOM_ANONYMOUS)
		return bb_fail(EINVAL,
			       "an anonymous object has no location; pass NULL");
	if (!where && !(allowed & BITBLOOM_ANONYMOUS))
		return bb_fail(EINVAL,
			       "this call needs a name or a file, not NULL");

	if (flags & BITBLOOM_ANONYMOUS) {
		location->text = "the anonymous object";
	} else if (!where) {
		location->kind = BB_IN_MEMORY;
		location->text = "the object";
	} else if (strpbrk(where, "/.")) {
		location->kind = BB_IN_FILE;
	} else {
		return parse_name(where, &location->name);
	}
	return 0;
}
