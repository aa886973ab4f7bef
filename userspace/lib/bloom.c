// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The calls on Bloom filters. */
#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "backend.h"
#include "core/hash.h"
#include "error.h"
#include "plan.h"
#include "simd.h"

/* Keys in one read or one hold of the lock: a retry or a wait stays short. */
#define ROUND_KEYS 8192

int bitbloom_bloom_create(const char *where,
			  const struct bitbloom_bloom_spec *spec,
			  unsigned int flags, struct bitbloom **filter)
{
	struct bb_plan plan;

	return bb_plan_filter(spec, &plan) ?:
		       bb_create(where, &plan.header, flags, filter);
}

static int test_keys(const struct bb_image *image, void *keys)
{
	if (image->type != BITBLOOM_TYPE_BLOOM)
		return -EMEDIUMTYPE;
	return bb_test_keys(&image->filter, keys);
}

/* The next part of @batch, up to any key that is too short or too long. */
static struct bb_keys next_round(const struct bb_keys *batch)
{
	size_t most = min_t(size_t, batch->count - batch->done, ROUND_KEYS);
	struct bb_keys round = {
		.size = batch->size,
		.found = batch->found ? batch->found + batch->done : NULL,
	};

	if (batch->list) {
		round.list = batch->list + batch->done;
		while (round.count < most &&
		       bb_key_size_valid(round.list[round.count].size))
			round.count++;
	} else if (most && bb_key_size_valid(batch->size)) {
		round.array = batch->array + batch->done * batch->size;
		round.count = most;
	}
	return round;
}

static void explain_full(const char *label, enum bb_key_action action,
			 const struct bitbloom_shape *shape)
{
	if (action == BB_EXCLUDE)
		bb_explain("the whitelist of %s is full: it holds %d keys and 239 KiB; make the filter again with a lower rate",
			   label, BITBLOOM_MAX_EXCLUDED);
	else
		bb_explain("%s is full: its capacity is %" PRIu64 " key%s%s",
			   label, shape->capacity, shape->capacity > 1 ? "s" : "",
			   shape->kind == BITBLOOM_KIND_WINDOW ?
				   " in each window" :
				   "");
}

static int explain(struct bitbloom *filter, enum bb_key_action action,
		   const struct bb_keys *batch, int err)
{
	struct bb_key key = batch->done < batch->count ?
				    bb_key_at(batch, batch->done) :
				    (struct bb_key){};
	struct bitbloom_shape shape;

	if (err == -EMSGSIZE)
		bb_explain("a key must be from 1 byte to %s long, not %zu bytes",
			   action == BB_EXCLUDE ? "4 KiB" : "16 MiB", key.size);
	else if (err == -ENOTSUP && action == BB_REMOVE)
		bb_explain("%s keeps no counters, so it cannot tell which bits a key alone has set",
			   filter->label);
	else if (err == -ENOTSUP)
		bb_explain("the keys of %s are not plain bytes, and only those can be excluded",
			   filter->label);
	else if (err == -EILSEQ && !bitbloom_shape(filter, &shape))
		bb_explain("%s",
			   bb_key_check(shape.key_kind, key.data, key.size, true) ?:
				   "the filter changed its kind of key");
	else if (err == -ENOSPC && !bitbloom_shape(filter, &shape))
		explain_full(filter->label, action, &shape);
	return bb_explain_type(filter, BITBLOOM_TYPE_BLOOM, err);
}

static __always_inline int run_batch(struct bitbloom *filter,
				     enum bb_key_action action,
				     struct bb_keys batch, size_t *done)
{
	int err;

	do {
		struct bb_keys round = next_round(&batch);

		if (!round.count && batch.done < batch.count)
			err = -EMSGSIZE;
		else if (action != BB_LOOK_UP)
			err = bb_check_writable(filter) ?:
				      filter->backend->keys(filter, action,
							    &round);
		else
			err = filter->backend->read(filter, BB_REACH_KEYS,
						    test_keys, &round);
		if (action != BB_LOOK_UP || !err || err == -EILSEQ)
			batch.done += round.done;
	} while (!err && batch.done < batch.count);

	if (done)
		*done = batch.done;
	return err ? explain(filter, action, &batch, err) : 0;
}

static_assert(sizeof(struct bitbloom_key) == sizeof(struct bb_key) &&
		      offsetof(struct bitbloom_key, size) ==
			      offsetof(struct bb_key, size),
	      "a caller's list is used in place");

static struct bb_keys list_of(const struct bitbloom_key *keys, size_t count,
			      u8 *found)
{
	return (struct bb_keys){ .list = (const struct bb_key *)keys,
				 .count = count,
				 .found = found };
}

int bitbloom_bloom_test_keys(struct bitbloom *filter,
			     const struct bitbloom_key *keys, size_t count,
			     uint8_t *found, size_t *done)
{
	return run_batch(filter, BB_LOOK_UP, list_of(keys, count, found), done);
}

int bitbloom_bloom_add_keys(struct bitbloom *filter,
			    const struct bitbloom_key *keys, size_t count,
			    uint8_t *found, size_t *done)
{
	return run_batch(filter, BB_ADD, list_of(keys, count, found), done);
}

int bitbloom_bloom_remove_keys(struct bitbloom *filter,
			       const struct bitbloom_key *keys, size_t count,
			       uint8_t *found, size_t *done)
{
	return run_batch(filter, BB_REMOVE, list_of(keys, count, found), done);
}

int bitbloom_bloom_exclude_keys(struct bitbloom *filter,
				const struct bitbloom_key *keys, size_t count,
				uint8_t *found, size_t *done)
{
	return run_batch(filter, BB_EXCLUDE, list_of(keys, count, found), done);
}

int bitbloom_bloom_test_array(struct bitbloom *filter, const void *keys,
			      size_t key_size, size_t count, uint8_t *found,
			      size_t *done)
{
	return run_batch(filter, BB_LOOK_UP,
			 (struct bb_keys){ NULL, keys, key_size, count, found, 0 },
			 done);
}

int bitbloom_bloom_add_array(struct bitbloom *filter, const void *keys,
			     size_t key_size, size_t count, uint8_t *found,
			     size_t *done)
{
	return run_batch(filter, BB_ADD,
			 (struct bb_keys){ NULL, keys, key_size, count, found, 0 },
			 done);
}

/* The batch's path knows every kind of filter, key and failure. */
static __attribute__((noinline)) int run_one(struct bitbloom *filter,
					     enum bb_key_action action,
					     const void *key, size_t size)
{
	u8 found = 0;

	return run_batch(filter, action, (struct bb_keys){ NULL, key, size, 1, &found, 0 }, NULL) ?:
		       found;
}

int bitbloom_bloom_test(struct bitbloom *filter, const void *key, size_t size)
{
	/* These barriers pair with those of whoever changes it. */
	const struct bb_filter *simple = smp_load_acquire(&filter->simple);

	if (simple && bb_key_size_valid(size)) {
		int found = bb_simd->test_key(simple, key, size);

		/* It is read again after the bits. */
		smp_rmb();
		if (READ_ONCE(filter->simple) == simple)
			return found;
	}
	return run_one(filter, BB_LOOK_UP, key, size);
}

int bitbloom_bloom_add(struct bitbloom *filter, const void *key, size_t size)
{
	int found = -EAGAIN;

	if (READ_ONCE(filter->simple) && filter->writable &&
	    bb_key_size_valid(size))
		found = filter->backend->add_key(filter, key, size);
	return found < 0 ? run_one(filter, BB_ADD, key, size) : found;
}
