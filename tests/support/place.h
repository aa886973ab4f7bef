/* SPDX-License-Identifier: GPL-2.0-only */
/* A fixture that runs each test on every back end of the library. */
#ifndef PLACE_H
#define PLACE_H

#include <bitbloom.h>
#include <limits.h>
#include <sanitizer/lsan_interface.h>

#include "harness.h"

#define ASSERT_OK(call) ASSERT_EQ(0, call) TH_LOG("%s", bitbloom_last_error())

FIXTURE(place)
{
	char directory[PATH_MAX];
	const char *where, *other;
	struct bitbloom *object;
};

FIXTURE_VARIANT(place)
{
	const char *where, *other;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(place, memory) { NULL, NULL };
FIXTURE_VARIANT_ADD(place, file) { "one.bb", "other.bb" };
FIXTURE_VARIANT_ADD(place, kernel) { "one", "other" };
/* clang-format on */

FIXTURE_SETUP(place)
{
	snprintf(self->directory, PATH_MAX, "%s/bitbloom-XXXXXX",
		 getenv("TMPDIR") ?: "/tmp");
	ASSERT_NE(NULL, mkdtemp(self->directory));
	ASSERT_EQ(0, chdir(self->directory));
	self->where = variant->where;
	self->other = variant->other;
}

FIXTURE_TEARDOWN(place)
{
	EXPECT_EQ(0, bitbloom_close(self->object));
	if (self->where) {
		bitbloom_destroy(self->where);
		bitbloom_destroy(self->other);
	}
	/* This fails if a temporary file was left. */
	EXPECT_EQ(0, rmdir(self->directory));
#ifdef __SANITIZE_ADDRESS__
	EXPECT_EQ(0, __lsan_do_recoverable_leak_check());
#endif
}

/* Close and open again, where the object outlives its handle. */
static inline int reopen(FIXTURE_DATA(place) * self)
{
	if (!self->where)
		return 0;
	return bitbloom_close(self->object) ?:
		       bitbloom_open(self->where, BITBLOOM_WRITE, &self->object);
}

#endif /* PLACE_H */
