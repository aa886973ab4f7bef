// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Union, intersection, difference and xor of whole objects. */
#include <inttypes.h>
#include <math.h>

#include "backend.h"
#include "buffer.h"
#include "error.h"
#include "info.h"
#include "simd.h"

/**
 * struct fold - the inputs so far, combined
 * @how: the operator
 * @first: the first input's label
 * @label: the current input's
 * @result: a buffer; its header is NULL before the first input
 * @excluded: keys in the inputs' whitelists
 * @bits_set: in @result, or BB_UNCOUNTED
 * @comparing: only the bits matter
 * @inputs_bits: set in the first input, and in the latest
 * @sum: of the inputs' key counts
 * @least: of those
 * @most: of those
 * @most_bits: bits set in the input that has the most keys
 */
struct fold {
	enum bb_operator how;
	const char *first;
	const char *label;
	struct bb_image result;
	int excluded;
	u64 bits_set;
	bool comparing;
	u64 inputs_bits[2];
	u64 sum;
	u64 least;
	u64 most;
	u64 most_bits;
};

static int differ(const struct fold *fold, const char *what, u64 first, u64 other)
{
	return bb_fail(EMEDIUMTYPE,
		       "%s and %s differ in %s (%" PRIu64 " and %" PRIu64 ")",
		       fold->first, fold->label, what, first, other);
}

static int check_alike(const struct fold *fold, const struct bb_image *input)
{
	struct bitbloom_shape a = bb_shape_of(&fold->result),
			      b = bb_shape_of(input);

	if (a.type != b.type)
		return bb_fail(EMEDIUMTYPE,
			       "%s and %s differ in type: one is a bitmap, the other a Bloom filter",
			       fold->first, fold->label);
	if (a.kind != b.kind && !fold->comparing)
		return bb_fail(EMEDIUMTYPE,
			       "only one of %s and %s has counters, so removing a key from the result could lose others",
			       fold->first, fold->label);
	if (a.key_kind != b.key_kind)
		return bb_fail(EMEDIUMTYPE,
			       "%s and %s differ in their kind of key",
			       fold->first, fold->label);
	if (a.block_size && b.block_size && a.block_size != b.block_size)
		return differ(fold, "block size", a.block_size, b.block_size);
	if (a.bits != b.bits)
		return differ(fold, "size in bits", a.bits, b.bits);
	if (a.capacity != b.capacity)
		return differ(fold, "capacity", a.capacity, b.capacity);
	if (a.error_rate != b.error_rate)
		return bb_fail(EMEDIUMTYPE,
			       "%s and %s differ in error rate (%g and %g)",
			       fold->first, fold->label, a.error_rate,
			       b.error_rate);
	if (a.hashes != b.hashes || a.probes != b.probes)
		return bb_fail(EMEDIUMTYPE,
			       "%s and %s differ in hashes (%u in %u places, and %u in %u)",
			       fold->first, fold->label, a.hashes, a.probes,
			       b.hashes, b.probes);
	return a.seed != b.seed ? differ(fold, "seed", a.seed, b.seed) : 0;
}

static void note_keys(struct fold *fold, const struct bb_image *input)
{
	u64 keys = bb_shape_of(input).keys;

	fold->sum += min_t(u64, keys, U64_MAX - fold->sum);
	fold->least = min_t(u64, fold->least, keys);
	if (keys > fold->most) {
		fold->most = keys;
		fold->most_bits = bb_bits_set(input);
	}
}

/*
 * A chunk at a time, leaving alone those that cannot change: sparse stays so. The
 * others are counted while they are in the cache.
 */
static void combine_bits(struct fold *fold, const struct bb_image *input)
{
	const size_t chunk_words = BB_CHUNK_SIZE / sizeof(long);
	size_t words = BITS_TO_LONGS(input->bits);
	bool counted = true;
	u64 set = 0;

	for (size_t at = 0; at < words; at += chunk_words) {
		size_t count = min_t(size_t, words - at, chunk_words);
		unsigned long *to = fold->result.words + at;
		const unsigned long *from = input->words + at;

		if (memchr_inv(fold->how == BB_INTERSECT ? to : from, 0,
			       count * sizeof(long))) {
			bb_simd->combine(to, from, count, fold->how);
			set += bb_simd->count(to, count);
		} else if (fold->how != BB_INTERSECT) {
			counted = false;
		}
	}
	fold->bits_set = counted ? set : BB_UNCOUNTED;
}

/* Counts add up in a union; what is in both is there at most the fewer times. */
static void combine_counters(struct fold *fold, const struct bb_image *input)
{
	u8 *to = fold->result.filter.counters;

	for (u64 i = 0; i < input->bits / 2; i++) {
		unsigned int pair = 0;

		for (int shift = 0; shift < 8; shift += 4) {
			unsigned int a = to[i] >> shift & 15,
				     b = input->filter.counters[i] >> shift & 15;

			pair |= (fold->how == BB_UNION ? min_t(u32, a + b, 15) :
							 min_t(u32, a, b))
				<< shift;
		}
		to[i] = pair;
	}
}

/* The first input, without its whitelist, which is its last segment. */
static int start_with(struct fold *fold, const struct bb_image *input)
{
	struct bitbloom_header header = *input->header;

	header.whitelist_after = 0;
	return bb_buffer_copy(&fold->result, input, &header);
}

static bool has_covering_entries(const struct bb_image *image)
{
	const __le64(*levels)[3] = image->header->levels;

	if (le32_to_cpu(image->header->keys) == BITBLOOM_KEYS_PATH)
		return levels[0][0] | levels[0][1] | levels[0][2];
	return levels[0][0] | levels[0][1] | levels[1][0] | levels[1][1];
}

/* Refuse what could not keep a filter's promises. */
static int check_combinable(const struct fold *fold, const struct bb_image *input)
{
	u32 kind = le32_to_cpu(input->header->kind);

	if (input->type == BITBLOOM_TYPE_BLOOM && fold->how > BB_INTERSECT)
		return bb_fail(ENOTSUP,
			       "%s is a Bloom filter: keys share bits, so clearing some would lose other keys",
			       fold->label);
	if (kind == BITBLOOM_KIND_GROW || kind == BITBLOOM_KIND_WINDOW)
		return bb_fail(
			EDOM,
			"%s %s, so a key's table depends on when it was added, and tables cannot be matched up without losing keys or the rate; test against each filter instead",
			fold->label,
			kind == BITBLOOM_KIND_GROW ? "grows" : "has a window");
	if (fold->how == BB_INTERSECT && has_covering_entries(input))
		return bb_fail(EDOM,
			       "%s has entries that cover other keys, and an intersection would lose what both cover through different entries; test against each filter instead",
			       fold->label);
	return fold->result.header ? check_alike(fold, input) : 0;
}

static void combine_headers(struct bitbloom_header *to,
			    const struct bitbloom_header *from)
{
	/* A plain bitmap, used as a mask, takes on the others' block size. */
	to->block_size |= from->block_size;
	to->flags |= from->flags;
	bb_or_bytes((u8 *)to->levels, (const u8 *)from->levels,
		    sizeof(to->levels));
}

static int take_input(const struct bb_image *input, void *data)
{
	struct fold *fold = data;
	int err = check_combinable(fold, input);

	if (err)
		return err;
	if (input->type == BITBLOOM_TYPE_BLOOM) {
		note_keys(fold, input);
		fold->excluded += bb_shape_of(input).excluded;
	}
	if (fold->comparing)
		fold->inputs_bits[!!fold->result.header] = bb_bits_set(input);
	if (!fold->result.header)
		return start_with(fold, input);
	combine_headers(fold->result.header, input->header);
	combine_bits(fold, input);
	if (bb_shape_of(input).kind == BITBLOOM_KIND_COUNTING && !fold->comparing)
		combine_counters(fold, input);
	return 0;
}

static int over_capacity(double keys, u64 capacity)
{
	return bb_fail(
		EOVERFLOW,
		"the union would hold about %.0f keys, over the capacity of %" PRIu64,
		keys, capacity);
}

/*
 * The sum is safe where it fits. Otherwise the inputs may overlap, and only the
 * bits can tell: take the fullest input's count, plus what the others added.
 */
static int count_union(const struct fold *fold, u64 *count)
{
	struct bitbloom_shape shape = bb_shape_of(&fold->result);
	u64 bits_set;
	double keys;

	*count = fold->sum;
	if (!shape.capacity || fold->sum <= shape.capacity)
		return 0;

	bits_set = bb_bits_set(&fold->result);
	keys = fold->most + bb_estimate_keys(&shape, bits_set) -
	       bb_estimate_keys(&shape, fold->most_bits);
	*count = fmin(ceil(keys), shape.capacity);
	if (bits_set == fold->most_bits)
		*count = fold->most;
	else if (keys > shape.capacity +
				 3 * bb_estimate_deviation(&shape,
							   shape.capacity) ||
		 bb_table_rate(&fold->result.filter, 0) *
				 bb_most_digests(shape.key_kind) >
			 shape.error_rate)
		return over_capacity(keys, shape.capacity);
	return 0;
}

static int count_counting(const struct fold *fold, u64 *count)
{
	struct bitbloom_shape shape = bb_shape_of(&fold->result);
	const struct bitbloom_table *table = &fold->result.header->table;

	/* The last key that goes in may take a filter this far past the mark. */
	*count = bb_bits_set(&fold->result);
	if (*count < le64_to_cpu(table->full_at) + shape.hashes)
		return 0;
	return over_capacity(bb_estimate_keys(&shape, *count), shape.capacity);
}

static int finish(struct fold *fold)
{
	struct bitbloom_header *header = fold->result.header;
	u64 count = fold->result.type == BITBLOOM_TYPE_BLOOM ? fold->least : 0;
	int err = 0;

	if (le32_to_cpu(header->kind) == BITBLOOM_KIND_COUNTING)
		err = count_counting(fold, &count);
	else if (fold->how == BB_UNION)
		err = count_union(fold, &count);
	header->cursor = 0;
	header->table.count = cpu_to_le64(count);
	return err;
}

/* Leaves a result to free only if it succeeds. */
static int fold_all(struct fold *fold, struct bitbloom *const *inputs,
		    size_t count)
{
	int err = 0;

	fold->first = inputs[0]->label;
	for (size_t i = 0; !err && i < count; i++) {
		fold->label = inputs[i]->label;
		err = inputs[i]->backend->hold(inputs[i], take_input, fold);
	}
	if (!err && !fold->comparing)
		err = finish(fold);
	if (err && fold->result.header)
		bb_buffer_free(&fold->result);
	return err;
}

static u64 set_size(const struct bitbloom_shape *shape, u64 bits_set)
{
	return shape->type == BITBLOOM_TYPE_BITMAP ?
		       bits_set :
		       (u64)round(bb_estimate_keys(shape, bits_set));
}

int bitbloom_compare(struct bitbloom *a, struct bitbloom *b,
		     struct bitbloom_comparison *sizes)
{
	struct fold fold = { .how = BB_UNION, .comparing = true };
	int err = fold_all(&fold, (struct bitbloom *[]){ a, b }, 2);
	struct bitbloom_shape shape;

	if (err)
		return err;
	shape = bb_shape_of(&fold.result);
	sizes->a = set_size(&shape, fold.inputs_bits[0]);
	sizes->b = set_size(&shape, fold.inputs_bits[1]);
	sizes->either = min_t(u64, set_size(&shape, bb_bits_set(&fold.result)),
			      sizes->a + sizes->b);
	sizes->both = sizes->a + sizes->b - sizes->either;
	sizes->only_a = sizes->a - sizes->both;
	sizes->only_b = sizes->b - sizes->both;
	bb_buffer_free(&fold.result);
	return 0;
}

int bitbloom_combine(enum bitbloom_operator how, struct bitbloom *const *inputs,
		     size_t count, struct bitbloom **result)
{
	static const enum bb_operator operators[] = {
		[BITBLOOM_UNION] = BB_UNION,
		[BITBLOOM_INTERSECT] = BB_INTERSECT,
		[BITBLOOM_SUBTRACT] = BB_SUBTRACT,
		[BITBLOOM_XOR] = BB_XOR,
	};
	struct fold fold = { .bits_set = BB_UNCOUNTED, .least = U64_MAX };
	int err;

	if (!count || how >= ARRAY_SIZE(operators))
		return bb_fail(
			EINVAL,
			"combining needs a known operator and at least one input");
	fold.how = operators[how];
	err = fold_all(&fold, inputs, count) ?:
		      bb_local_adopt(&fold.result, NULL, "the result", true,
				     result);
	if (err)
		return err;
	(*result)->bits_set = fold.bits_set;
	return fold.excluded;
}
