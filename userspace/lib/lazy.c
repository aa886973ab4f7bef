// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lazy.h"

static int fetch_bit(struct bb_fetcher *fetcher, const unsigned long *words,
		     u64 bit)
{
	return bb_fetch(fetcher, (const u8 *)words + bit / 8, 1);
}

int bb_lazy_begin(struct bb_fetcher *fetcher, const struct bb_image *image)
{
	int err = image->bits % BITBLOOM_LINE_BITS ?
			  fetch_bit(fetcher, image->words, image->bits) :
			  0;

	if (!err && image->type == BITBLOOM_TYPE_BLOOM && image->filter.whitelist)
		err = bb_fetch(fetcher, image->filter.whitelist,
			       BB_WHITELIST_SIZE);
	return err ?: bb_fetcher_check(fetcher, image);
}

/* In every table, since the clock may change which are live. A line is in one chunk. */
static int fetch_digest(struct bb_fetcher *fetcher,
			const struct bb_filter *filter, u64 digest)
{
	int err = 0;

	for (const struct bb_table *table = filter->tables;
	     table < filter->tables + filter->allocated; table++) {
		struct bb_lanes lanes = bb_lanes_of(table);
		u64 state = digest ^ table->salt;

		for (u32 i = 0; !err && i < table->probes; i++)
			err = fetch_bit(
				fetcher, table->words,
				bb_line_start(lanes,
					      bb_next_probe(table, &state).line));
	}
	return err;
}

static int fetch_key(struct bb_fetcher *fetcher, const struct bb_filter *filter,
		     struct bb_key key)
{
	struct bb_cover cover = bb_cover_of(&filter->keying, key.data, key.size);
	u64 digest;
	int err = 0;

	/* The lookup will refuse it too, without reading. */
	if (bb_key_check(filter->keying.kind, key.data, key.size, false))
		return 0;
	if (filter->keying.kind == BITBLOOM_KEYS_BYTES)
		return fetch_digest(fetcher, filter,
				    bb_entry_digest(&filter->keying, key.data,
						    key.size));
	while (!err && bb_cover_next(&cover, &digest))
		err = fetch_digest(fetcher, filter, digest);
	return err;
}

static int fetch_keys(struct bb_fetcher *fetcher,
		      const struct bb_filter *filter, const struct bb_keys *keys)
{
	int err = 0;

	if (!bb_worth_fetching(fetcher, keys->count))
		return 0;
	for (size_t i = 0; !err && i < keys->count; i++)
		err = fetch_key(fetcher, filter, bb_key_at(keys, i));
	return err ?: 1;
}

static int fetch_bits(struct bb_fetcher *fetcher, const struct bb_image *image,
		      const struct bb_bit_query *query)
{
	int err = 0;

	if (!bb_worth_fetching(fetcher, query->count))
		return 0;
	for (size_t i = 0;
	     !err && i < query->count && query->bits[i] < image->bits; i++)
		err = fetch_bit(fetcher, image->words, query->bits[i]);
	return err ?: 1;
}

int bb_lazy_prepare(struct bb_fetcher *fetcher, const struct bb_image *image,
		    enum bb_reach reach, const void *data)
{
	if (reach == BB_REACH_KEYS && image->type == BITBLOOM_TYPE_BLOOM)
		return fetch_keys(fetcher, &image->filter, data);
	if (reach == BB_REACH_BITS && image->type == BITBLOOM_TYPE_BITMAP)
		return fetch_bits(fetcher, image, data);
	return reach == BB_REACH_HEADER;
}
