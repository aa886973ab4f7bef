// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The calls on Bloom filters. */
#include <inttypes.h>
#include <stdlib.h>

#include "backend.h"
#include "core/hash.h"
#include "error.h"
#include "simd.h"
#include "sizing.h"

/* Keys in one read or one hold of the lock: a retry or a wait stays short. */
#define ROUND_KEYS 8192

static int describe_textbook(const struct bitbloom_bloom_spec *spec,
			     struct bitbloom_header *header)
{
	if (spec->capacity || spec->error_rate)
		return bb_fail(
			EINVAL,
			"give a capacity and a rate, or bits and hashes, not both");
	if (!spec->hashes || spec->hashes > BITBLOOM_MAX_PROBES)
		return bb_fail(EINVAL, "hashes must be from 1 to %u, not %u",
			       BITBLOOM_MAX_PROBES, spec->hashes);
	if (!spec->bits || spec->bits > BITBLOOM_MAX_BITS)
		return bb_fail(EINVAL,
			       "bits must be from 1 to 2^40, not %" PRIu64,
			       spec->bits);

	header->table.bits = cpu_to_le64(spec->bits);
	header->table.probes = cpu_to_le32(spec->hashes);
	header->table.lanes = cpu_to_le32(1);
	return 0;
}

static int describe_sized(const struct bitbloom_bloom_spec *spec,
			  struct bitbloom_header *header)
{
	double rate = spec->error_rate	 ?:
			      spec->keys ? BITBLOOM_DEFAULT_COVER_RATE :
					   BITBLOOM_DEFAULT_ERROR_RATE;

	if (!(rate >= BITBLOOM_MIN_ERROR_RATE && rate < 1))
		return bb_fail(EINVAL,
			       "the error rate must be at least %g and less than 1, not %g",
			       BITBLOOM_MIN_ERROR_RATE, rate);
	if (!spec->capacity)
		return bb_fail(EINVAL, "the capacity must be at least 1");
	header->error_rate = bb_rate_to_field(rate);
	return bb_size_table(spec->capacity, rate, bb_most_digests(spec->keys),
			     &header->table);
}

int bitbloom_bloom_create(const char *where,
			  const struct bitbloom_bloom_spec *spec,
			  unsigned int flags, struct bitbloom **filter)
{
	struct bitbloom_header header = {
		.type = cpu_to_le32(BITBLOOM_TYPE_BLOOM),
		.seed = cpu_to_le32(spec->has_seed ? spec->seed : arc4random()),
		.keys = cpu_to_le32(spec->keys),
	};
	int err = spec->bits || spec->hashes ? describe_textbook(spec, &header) :
					       describe_sized(spec, &header);

	if (spec->keys > BITBLOOM_KEYS_PATH)
		return bb_fail(EINVAL,
			       "a filter's keys must be bytes, ip or path");
	return err ?: bb_create(where, &header, flags, filter);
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

static int explain(struct bitbloom *filter, const struct bb_keys *batch, int err)
{
	struct bitbloom_shape shape;

	if (err == -EMSGSIZE)
		bb_explain("a key must be from 1 byte to 16 MiB long, not %zu bytes",
			   bb_key_at(batch, batch->done).size);
	else if (err == -EILSEQ && !bitbloom_shape(filter, &shape))
		bb_explain("%s", bb_key_check(shape.keys_are, bb_key_at(batch, batch->done).data, bb_key_at(batch, batch->done).size, true) ?: "the filter changed its kind of key");
	else if (err == -ENOSPC && !bitbloom_shape(filter, &shape))
		bb_explain("%s is full: its capacity is %" PRIu64 " key%s",
			   filter->label, shape.capacity,
			   shape.capacity > 1 ? "s" : "");
	return bb_explain_type(filter, BITBLOOM_TYPE_BLOOM, err);
}

static __always_inline int run_batch(struct bitbloom *filter, bool add,
				     struct bb_keys batch, size_t *done)
{
	int err;

	do {
		struct bb_keys round = next_round(&batch);

		if (!round.count && batch.done < batch.count)
			err = -EMSGSIZE;
		else if (add)
			err = bb_check_writable(filter) ?:
				      filter->backend->add(filter, &round);
		else
			err = filter->backend->read(filter, false, test_keys,
						    &round);
		if (add || !err || err == -EILSEQ)
			batch.done += round.done;
	} while (!err && batch.done < batch.count);

	if (done)
		*done = batch.done;
	return err ? explain(filter, &batch, err) : 0;
}

int bitbloom_bloom_test_keys(struct bitbloom *filter,
			     const struct bitbloom_key *keys, size_t count,
			     uint8_t *found, size_t *done)
{
	return run_batch(filter, false,
			 (struct bb_keys){ .list = keys,
					   .count = count,
					   .found = found },
			 done);
}

int bitbloom_bloom_add_keys(struct bitbloom *filter,
			    const struct bitbloom_key *keys, size_t count,
			    uint8_t *found, size_t *done)
{
	return run_batch(filter, true,
			 (struct bb_keys){ .list = keys,
					   .count = count,
					   .found = found },
			 done);
}

int bitbloom_bloom_test_array(struct bitbloom *filter, const void *keys,
			      size_t key_size, size_t count, uint8_t *found,
			      size_t *done)
{
	return run_batch(filter, false,
			 (struct bb_keys){ NULL, keys, key_size, count, found, 0 },
			 done);
}

int bitbloom_bloom_add_array(struct bitbloom *filter, const void *keys,
			     size_t key_size, size_t count, uint8_t *found,
			     size_t *done)
{
	return run_batch(filter, true,
			 (struct bb_keys){ NULL, keys, key_size, count, found, 0 },
			 done);
}

static int test_key(const struct bb_image *image, void *data)
{
	const struct bitbloom_key *key = data;
	u64 digest;
	u8 found;

	if (image->type != BITBLOOM_TYPE_BLOOM ||
	    image->filter.keying.kind != BITBLOOM_KEYS_BYTES ||
	    !bb_key_size_valid(key->size))
		return -EINVAL;
	digest = bb_digest(key->data, key->size, image->filter.keying.seed);
	bb_filter_test(&image->filter, bb_simd->table, &digest, 1, &found);
	return found;
}

int bitbloom_bloom_test(struct bitbloom *filter, const void *key, size_t size)
{
	int result = filter->backend->read(filter, false, test_key,
					   &(struct bitbloom_key){ key, size });
	u8 found = 0;

	/* The batch's path is slower, but knows every kind of key and failure. */
	if (result < 0)
		result = bitbloom_bloom_test_array(filter, key, size, 1, &found, NULL) ?:
				 found;
	return result;
}

int bitbloom_bloom_add(struct bitbloom *filter, const void *key, size_t size)
{
	u8 found = 0;

	return bitbloom_bloom_add_array(filter, key, size, 1, &found, NULL) ?:
		       found;
}
