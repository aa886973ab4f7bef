// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "reader.h"
#include "relay.h"
#include "scan.h"

#define SLOT_BYTES (192 << 10)
/* Besides the longest line: a byte-order mark before it and a CR after. */
#define TRIMMINGS 4
#define LONG_BYTES(longest) ((longest) + TRIMMINGS + SLOT_BYTES)

/* Text with a margin on each side, then as much again for a batch's spare. */
#define AREA_BYTES(size) (2 * (size) + 3 * SCAN_BYTES)

/**
 * struct reader - only the relay's producer touches it, but for @relay
 * @relay: of @slots
 * @cutter: of the text
 * @fd: of the file
 * @at_end: of it
 * @has_nul: a NUL byte follows @end
 * @promising: the last read may have ended a line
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
	bool at_end, has_nul, promising;
	uint64_t bytes;
	char *start, *end, *limit;

	struct {
		struct batch batch;
		char area[AREA_BYTES(SLOT_BYTES)];
	} slots[RELAY_SLOTS];
	char long_area[];
};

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
	reader->promising = !size || layout->record_size ||
			    memrchr(reader->end, layout->separator, size);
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
	move_to(reader, batch, reader->long_area,
		LONG_BYTES(reader->cutter.layout.longest));
}

/* After a cut that gave nothing. False if there is no point in cutting again. */
static bool refill(struct reader *reader, struct batch *batch)
{
	size_t kept = reader->end - reader->start;

	if (reader->has_nul)
		fail_nul(&reader->cutter, batch);
	else if (kept > reader->cutter.layout.longest + TRIMMINGS)
		fail_endless_line(&reader->cutter, batch, reader->start,
				  reader->end);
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
	cut(reader, batch);
	while (!batch->count && !batch->last && refill(reader, batch))
		if (reader->promising)
			cut(reader, batch);
	batch->bytes = reader->bytes;
	return !batch->last;
}

static size_t reader_bytes(size_t longest)
{
	return sizeof(struct reader) + AREA_BYTES(LONG_BYTES(longest));
}

/* Not malloc(), which would keep a long line's pages after the file is closed. */
struct reader *reader_open(int fd, const struct layout *layout)
{
	size_t longest = layout->longest ?: BITBLOOM_MAX_KEY_SIZE;
	struct reader *reader = mmap(NULL, reader_bytes(longest),
				     PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (reader == MAP_FAILED)
		return NULL;
	madvise(reader, reader_bytes(longest), MADV_NOHUGEPAGE);
	reader->relay = (struct relay){ .produce = produce, .data = reader };
	reader->cutter.layout = *layout;
	reader->cutter.layout.longest = longest;
	reader->fd = fd;
	reader->start = reader->slots[0].area;
	reader->end = reader->start;
	return reader;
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
	munmap(reader, reader_bytes(reader->cutter.layout.longest));
}
