// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "filter.h"

bool bb_filter_covers(const struct bb_filter *filter, const void *key, size_t size)
{
	struct bb_cover cover = bb_cover_of(&filter->keying, key, size);
	u64 digest;

	while (bb_cover_next(&cover, &digest))
		if (bb_filter_has(filter, digest))
			return true;
	return false;
}

void bb_filter_test(const struct bb_filter *filter,
		    const struct bb_table_ops *ops, const u64 *digests,
		    size_t count, u8 *found)
{
	ops->test(&filter->table, digests, count, found);
}

size_t bb_filter_add(struct bb_filter *filter, const struct bb_table_ops *ops,
		     const u64 *digests, size_t count, u8 *found)
{
	u64 capacity = le64_to_cpu(filter->shape->capacity) ?: U64_MAX;
	u64 keys = le64_to_cpu(filter->shape->count);
	size_t done = 0;

	/* Each round takes as many keys as would fit if all were new. */
	while (done < count && keys < capacity) {
		size_t round = min_t(u64, count - done, capacity - keys);

		keys += ops->add(&filter->table, digests + done, round,
				 found + done);
		done += round;
	}
	WRITE_ONCE(filter->shape->count, cpu_to_le64(keys));

	if (done < count)
		bb_filter_test(filter, ops, digests + done, count - done,
			       found + done);
	while (done < count && found[done])
		done++;
	return done;
}
