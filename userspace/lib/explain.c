// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A lookup taken apart, and an object's raw bits, for those who learn from them. */
#include <stdlib.h>

#include "backend.h"
#include "error.h"

/* The batch comes first, since that is what BB_REACH_KEYS looks at. */
struct query {
	struct bb_keys keys;
	struct bitbloom_explanation *result;
	size_t room;
};

/* Count the bits that @like's digest has in its table, and list those that fit. */
static void list_table(struct query *query, const struct bb_filter *filter,
		       struct bitbloom_probe like)
{
	struct bitbloom_explanation *result = query->result;
	const struct bb_table *table = &filter->tables[like.table];
	u64 state = like.digest ^ table->salt;
	bool all_set = true;

	for (u32 i = 0; i < table->probes; i++) {
		struct bb_probe probe = bb_next_probe(table, &state);

		for (u32 lane = 0; lane < table->lanes; lane++, result->count++) {
			like.bit = bb_probe_bit(bb_lanes_of(table), probe, lane);
			like.set = bb_test_bit(table->words, like.bit);
			all_set &= like.set;
			if (result->count < query->room)
				result->probes[result->count] = like;
		}
	}
	result->found |= all_set;
}

static void list_digest(struct query *query, const struct bb_filter *filter,
			u64 digest, int level)
{
	for (u64 live = bb_live_tables(filter); live; live &= live - 1)
		list_table(query, filter,
			   (struct bitbloom_probe){ .digest = digest,
						    .level = level,
						    .table = __ffs(live) });
}

static int explain_key(const struct bb_image *image, void *data)
{
	const struct bb_filter *filter = &image->filter;
	struct query *query = data;
	struct bitbloom_explanation *result = query->result;
	struct bb_key key = bb_key_at(&query->keys, 0);
	struct bb_cover cover = bb_cover_of(&filter->keying, key.data, key.size);
	const char *why;
	u64 digest;

	if (image->type != BITBLOOM_TYPE_BLOOM)
		return -EMEDIUMTYPE;
	why = bb_key_check(filter->keying.kind, key.data, key.size, false);
	if (why)
		return bb_fail(bb_key_size_valid(key.size) ? EILSEQ : EMSGSIZE,
			       "%s", why);

	*result = (struct bitbloom_explanation){ .probes = result->probes };
	if (filter->keying.kind != BITBLOOM_KEYS_BYTES) {
		while (bb_cover_next(&cover, &digest))
			list_digest(query, filter, digest,
				    bb_cover_level(&cover));
		return 0;
	}
	digest = bb_digest(key.data, key.size, filter->keying.seed);
	list_digest(query, filter, digest, -1);
	result->excluded = bb_is_excluded(filter, digest, key.data, key.size);
	result->found &= !result->excluded;
	return 0;
}

int bitbloom_bloom_explain(struct bitbloom *filter, const void *key,
			   size_t size, struct bitbloom_explanation *result)
{
	struct query query = { .keys = { .array = key, .size = size, .count = 1 },
			       .result = result };
	int err;

	*result = (struct bitbloom_explanation){};
	/* The first pass only counts, and the filter may grow after any. */
	do {
		free(result->probes);
		query.room = result->count;
		result->probes = calloc(query.room + 1, sizeof(*result->probes));
		err = result->probes ?
			      filter->backend->read(filter, BB_REACH_KEYS,
						    explain_key, &query) :
			      bb_out_of_memory();
	} while (!err && result->count > query.room);
	if (err) {
		free(result->probes);
		*result = (struct bitbloom_explanation){};
	}
	return bb_explain_type(filter, BITBLOOM_TYPE_BLOOM, err);
}

struct peek {
	u32 table;
	void *bytes;
	size_t size;
	u64 *bits;
};

static int copy_table(const struct bb_image *image, void *data)
{
	const struct peek *peek = data;
	bool filter = image->type == BITBLOOM_TYPE_BLOOM;

	if (peek->table >= (filter ? image->filter.allocated : 1))
		return bb_fail(ERANGE, "there is no table %u", peek->table);
	*peek->bits = le64_to_cpu(bb_shapes(image->header)[peek->table].bits);
	memcpy(peek->bytes,
	       filter ? image->filter.tables[peek->table].words : image->words,
	       min_t(u64, peek->size, DIV_ROUND_UP(*peek->bits, 8)));
	return 0;
}

int bitbloom_peek(struct bitbloom *object, uint32_t table, void *bytes,
		  size_t size, uint64_t *bits)
{
	return object->backend->read(object, BB_REACH_SOME, copy_table,
				     &(struct peek){ table, bytes, size, bits });
}
