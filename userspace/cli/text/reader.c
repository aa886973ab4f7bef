// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "reader.h"
#include "relay.h"
#include "scan.h"

#define SLOT_BYTES (192 << 10)
/* Besides the longest line: a byte-order mark before it and a CR after. */
#define TRIMMINGS 4

/* Text with a margin on each side, then as much again for a batch's spare. */
#define AREA_BYTES(size) (2 * (size) + 3 * SCAN_BYTES)

/**
 * struct reader - only the relay's producer touches it, but for @relay
 * @relay: of @slots
 * @cutter: of the text
 * @fd: of the file
 * @at_end: of it
 * @has_nul: a NUL byte follows @end
 * @bytes: read so far
 * @start: of what has been read and not cut, in the latest area
 * @end: of it
 * @limit: of that area
 * @long_area: shared by the slots, for a line that outgrows theirs
 * @slots: a batch and its text
 */
struct reader {
	struct relay relay;
	struct cutter cutter;
	int fd;
	bool at_end, has_nul;
	uint64_t bytes;
	char *start, *end, *limit;
	char *long_area;
	struct {
		struct batch batch;
		char area[AREA_BYTES(SLOT_BYTES)];
	} slots[RELAY_SLOTS];
};

static size_t long_bytes(const struct reader *reader)
{
	return reader->cutter.layout.longest + TRIMMINGS + SLOT_BYTES;
}

static void move_to(struct reader *reader, struct batch *batch, char *area,
		    size_t size)
{
	size_t kept = reader->end - reader->start;

	reader->start = memmove(area + SCAN_BYTES, reader->start, kept);
	reader->end = reader->start + kept;
	reader->limit = reader->start + size;
	batch->spare = reader->limit + SCAN_BYTES;
}

/* No more than a slot's worth, so that what is left over fits in the next. */
static bool read_more(struct reader *reader, struct batch *batch)
{
	const struct layout *layout = &reader->cutter.layout;
	size_t room = reader->limit - reader->end;
	ssize_t size = read(reader->fd, reader->end,
			    room < SLOT_BYTES ? room : SLOT_BYTES);
	char *nul = NULL;

	if (size < 0) {
		if (errno != EINTR)
			batch_fail(batch, 0, "%m");
		return false;
	}
	if (layout->separator && !layout->record_size)
		nul = memchr(reader->end, '\0', size);
	reader->has_nul = nul;
	reader->at_end = !size;
	reader->end = nul ?: reader->end + size;
	reader->bytes += size;
	return true;
}

static void cut_records(struct reader *reader, struct batch *batch)
{
	size_t size = reader->end - reader->start,
	       odd = size % reader->cutter.layout.record_size;

	batch->items[0] = (struct bitbloom_key){ reader->start, size - odd };
	batch->count = size > odd;
	reader->start += size - odd;
	if (reader->at_end && odd)
		batch_fail(batch, 0,
			   "its size is not a multiple of %zu bytes; is it text, or cut short?",
			   reader->cutter.layout.record_size);
}

static void cut(struct reader *reader, struct batch *batch)
{
	if (reader->cutter.layout.record_size)
		cut_records(reader, batch);
	else
		reader->start = (char *)cut_lines(&reader->cutter, batch,
						  reader->start, reader->end,
						  reader->at_end);
}

/* The slot is full, and holds no whole line. */
static void outgrow(struct reader *reader, struct batch *batch)
{
	if (reader->cutter.layout.numbers) {
		const char *before = reader->start;

		reader->start = (char *)cut_piece(&reader->cutter, batch,
						  before, reader->end);
		if (reader->start != before)
			return;
	}
	relay_drain(&reader->relay);
	move_to(reader, batch, reader->long_area, long_bytes(reader));
}

/* After a cut that gave nothing. False if there is no point in cutting again. */
static bool refill(struct reader *reader, struct batch *batch)
{
	size_t kept = reader->end - reader->start;

	if (reader->has_nul)
		fail_nul(&reader->cutter, batch);
	else if (kept > reader->cutter.layout.longest + TRIMMINGS)
		fail_long_line(&reader->cutter, batch, reader->cutter.line + 1);
	else if (reader->at_end)
		batch->last = true;
	else if (reader->end < reader->limit)
		return read_more(reader, batch);
	else if (kept >= SLOT_BYTES)
		outgrow(reader, batch);
	else
		return false;
	return !batch->last && !batch->count && reader->end < reader->limit;
}

static bool produce(void *data, unsigned int slot)
{
	struct reader *reader = data;
	struct batch *batch = &reader->slots[slot].batch;
	size_t kept = reader->end - reader->start;

	batch->count = 0;
	/* Only a signal leaves a long line half read. */
	if (kept <= SLOT_BYTES)
		move_to(reader, batch, reader->slots[slot].area, SLOT_BYTES);
	do
		cut(reader, batch);
	while (!batch->count && !batch->last && refill(reader, batch));
	batch->bytes = reader->bytes;
	return !batch->last;
}

struct reader *reader_open(int fd, const struct layout *layout)
{
	/* Only the pages that are reached are ever touched. */
	struct reader *reader = calloc(1, sizeof(*reader));

	if (!reader)
		return NULL;
	reader->relay = (struct relay){ .produce = produce, .data = reader };
	reader->cutter.layout = *layout;
	reader->cutter.layout.longest = layout->longest ?: BITBLOOM_MAX_KEY_SIZE;
	reader->fd = fd;
	reader->start = reader->slots[0].area;
	reader->end = reader->start;
	reader->long_area = malloc(AREA_BYTES(long_bytes(reader)));
	if (reader->long_area)
		return reader;
	free(reader);
	return NULL;
}

struct batch *reader_next(struct reader *reader)
{
	int slot;

	if (!reader->relay.threaded && reader->bytes > 2 * SLOT_BYTES) {
		/* If it is a pipe, each read then gets more. */
		fcntl(reader->fd, F_SETPIPE_SZ, 1 << 20);
		relay_run_ahead(&reader->relay);
	}
	slot = relay_next(&reader->relay);
	return slot < 0 ? NULL : &reader->slots[slot].batch;
}

void reader_close(struct reader *reader)
{
	relay_stop(&reader->relay);
	free(reader->long_area);
	free(reader);
}
