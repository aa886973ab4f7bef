/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Any number of streams of records in one temporary file, so that they need one
 * descriptor. Each is a chain of blocks, written once and then read once. A
 * block that has been read is used again, so the file grows only to what is in it.
 */
#ifndef BB_CHAIN_H
#define BB_CHAIN_H

#include "pages.h"
#include "record.h"
#include "temporary.h"

/**
 * struct bb_chains - the file; starts as zeros
 * @file: of blocks, numbered from 1
 * @spare: the first of the chain of unused blocks, or 0
 * @written: bytes of records so far
 * @read: the same
 */
struct bb_chains {
	struct bb_temporary file;
	u64 spare;
	u64 written, read;
};

/**
 * struct bb_chain - one stream; starts as zeros
 * @first: block that has not been read
 * @last: block, which @buffer will fill
 * @bytes: of records in the file
 * @buffer: records on their way
 * @start: of those in @buffer that have not been read
 * @end: of them
 */
struct bb_chain {
	u64 first, last, bytes;
	struct bb_pages buffer;
	size_t start, end;
};

int bb_chain_write(struct bb_chains *chains, struct bb_chain *chain,
		   const struct bb_record *record);

/* End the writing, and free the buffer. */
int bb_chain_finish(struct bb_chains *chains, struct bb_chain *chain);

/*
 * The next record, or NULL at the end. It and those before it stay valid until
 * this has to read the file, which it does only if !bb_chain_ready().
 */
int bb_chain_read(struct bb_chains *chains, struct bb_chain *chain,
		  const struct bb_record **record);

static inline bool bb_chain_ready(const struct bb_chain *chain)
{
	const struct bb_record *record = chain->buffer.start + chain->start;
	size_t size = chain->end - chain->start;

	return size >= bb_record_bytes(0) &&
	       size >= bb_record_bytes(record->size);
}

/* Free the buffer, and give up what has not been read. */
void bb_chain_drop(struct bb_chains *chains, struct bb_chain *chain);

#endif /* BB_CHAIN_H */
