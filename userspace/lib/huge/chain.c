// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "chain.h"

/* A block is records, which may run on into the next, and the next one's number. */
#define BLOCK_BYTES (32 << 10)
#define PAYLOAD (BLOCK_BYTES - sizeof(u64))

static u64 offset_of(u64 block)
{
	return (block - 1) * BLOCK_BYTES;
}

static int take_block(struct bb_chains *chains, u64 *block)
{
	*block = chains->spare;
	if (*block)
		return bb_temporary_read(&chains->file, &chains->spare,
					 sizeof(u64),
					 offset_of(*block) + PAYLOAD);
	*block = bb_temporary_reserve(&chains->file, BLOCK_BYTES) / BLOCK_BYTES +
		 1;
	return 0;
}

static int give_block(struct bb_chains *chains, u64 block)
{
	u64 next = chains->spare;

	chains->spare = block;
	return bb_temporary_write(&chains->file, &next, sizeof(next),
				  offset_of(block) + PAYLOAD);
}

static int write_block(struct bb_chains *chains, struct bb_chain *chain, bool more)
{
	u64 *next = chain->buffer.start + PAYLOAD;
	int err = 0;

	if (!chain->first) {
		err = take_block(chains, &chain->first);
		chain->last = chain->first;
	}
	if (!err && more)
		err = take_block(chains, next);
	if (!err)
		err = bb_temporary_write(&chains->file, chain->buffer.start,
					 BLOCK_BYTES, offset_of(chain->last));
	chain->last = *next;
	chain->bytes += chain->end;
	chains->written += chain->end;
	chain->end = 0;
	return err;
}

int bb_chain_write(struct bb_chains *chains, struct bb_chain *chain,
		   const struct bb_record *record)
{
	size_t left = bb_record_bytes(record->size), size;
	int err = bb_pages_grow(&chain->buffer, BLOCK_BYTES);

	for (const void *from = record; !err && left; from += size, left -= size) {
		if (chain->end == PAYLOAD)
			err = write_block(chains, chain, true);
		size = min_t(size_t, left, PAYLOAD - chain->end);
		memcpy(chain->buffer.start + chain->end, from, size);
		chain->end += size;
	}
	return err;
}

int bb_chain_finish(struct bb_chains *chains, struct bb_chain *chain)
{
	int err = chain->end ? write_block(chains, chain, false) : 0;

	bb_pages_free(&chain->buffer);
	return err;
}

static int read_block(struct bb_chains *chains, struct bb_chain *chain)
{
	size_t kept = chain->end - chain->start,
	       size = min_t(u64, chain->bytes, PAYLOAD);
	int err = bb_pages_grow(&chain->buffer,
				round_up(kept + BLOCK_BYTES, 2 * BLOCK_BYTES));
	void *buffer = chain->buffer.start;

	if (err)
		return err;
	if (chain->start)
		memmove(buffer, buffer + chain->start, kept);
	err = bb_temporary_read(&chains->file, buffer + kept, BLOCK_BYTES, offset_of(chain->first)) ?:
		      give_block(chains, chain->first);
	chain->first = *(u64 *)(buffer + kept + PAYLOAD);
	chain->bytes -= size;
	chains->read += size;
	chain->start = 0;
	chain->end = kept + size;
	return err;
}

int bb_chain_read(struct bb_chains *chains, struct bb_chain *chain,
		  const struct bb_record **record)
{
	*record = NULL;
	while (!bb_chain_ready(chain)) {
		int err;

		if (!chain->bytes)
			return 0;
		err = read_block(chains, chain);
		if (err)
			return err;
	}
	*record = chain->buffer.start + chain->start;
	chain->start += bb_record_bytes((*record)->size);
	return 0;
}

void bb_chain_drop(struct bb_chains *chains, struct bb_chain *chain)
{
	chains->read += chain->bytes;
	bb_pages_free(&chain->buffer);
	*chain = (struct bb_chain){};
}
