// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "error.h"
#include "fetcher.h"
#include "simd.h"
#include "stream.h"

/**
 * struct bb_fetcher - an open file, and the image that it is filling
 * @stream: of the file
 * @start: of the image
 * @fetched: one bit for each chunk
 * @fetches: so far
 * @label: of @stream
 */
struct bb_fetcher {
	struct stream stream;
	void *start;
	unsigned long *fetched;
	u64 fetches;
	char label[];
};

/* Where the chunk is in the file, if it is stored; or with @chunks, the file's end. */
static u64 position_of(const struct stream *stream, u64 chunk)
{
	u64 words = chunk / BITS_PER_LONG,
	    before = bb_simd->count(stream->stored, words);
	u64 last = stream->chunks - 1, position;

	for (u64 bit = words * BITS_PER_LONG; bit < chunk; bit++)
		before += bb_test_bit(stream->stored, bit);
	position = sizeof(struct preamble) + map_size(stream) +
		   before * (BB_CHUNK_SIZE + sizeof(__le64));
	if (chunk > last && bb_test_bit(stream->stored, last))
		position -= BB_CHUNK_SIZE - chunk_size(stream, last);
	return position;
}

static int begin_fetching(struct bb_fetcher *fetcher, u64 file_size,
			  struct bb_image *image)
{
	struct stream *stream = &fetcher->stream;
	int err = bb_get_preamble(stream);
	u64 end;

	if (err)
		return err;
	end = position_of(stream, stream->chunks);
	if (file_size != end)
		return bb_damaged(stream, file_size < end ?
						  "it is cut short" :
						  "it has bytes after its end");
	fetcher->fetched = calloc(BITS_TO_LONGS(stream->chunks), sizeof(long));
	if (!fetcher->fetched)
		return bb_out_of_memory();
	bb_set_bit(fetcher->fetched, 0);
	return bb_get_first_chunk(stream, image, true);
}

int bb_fetcher_open(int fd, const char *label, u64 file_size,
		    struct bb_image *image, struct bb_fetcher **result)
{
	struct bb_fetcher *fetcher =
		calloc(1, sizeof(*fetcher) + strlen(label) + 1);
	int err;

	if (!fetcher)
		return bb_out_of_memory();
	fetcher->stream.label = strcpy(fetcher->label, label);
	fetcher->stream.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	err = fetcher->stream.fd < 0 ?
		      bb_fail(errno, "cannot open %s: %m", label) :
		      begin_fetching(fetcher, file_size, image);
	if (err) {
		bb_fetcher_close(fetcher);
		return err;
	}
	fetcher->start = image->header;
	*result = fetcher;
	return 0;
}

int bb_fetch(struct bb_fetcher *fetcher, const void *start, size_t size)
{
	struct stream *stream = &fetcher->stream;
	u64 offset = start - fetcher->start;

	for (u64 chunk = offset / BB_CHUNK_SIZE;
	     chunk * BB_CHUNK_SIZE < offset + size; chunk++) {
		int err;

		fetcher->fetches++;
		if (bb_test_bit(fetcher->fetched, chunk) ||
		    !bb_test_bit(stream->stored, chunk))
			continue;
		stream->position = position_of(stream, chunk);
		err = bb_get_chunk(stream, chunk,
				   fetcher->start + chunk * BB_CHUNK_SIZE);
		if (err)
			return err;
		bb_set_bit(fetcher->fetched, chunk);
	}
	return 0;
}

int bb_fetcher_check(struct bb_fetcher *fetcher, const struct bb_image *image)
{
	const char *why = bb_image_check(image);

	return why ? bb_damaged(&fetcher->stream, why) : 0;
}

/* A fetch costs several times a chunk's share of a load. */
bool bb_worth_fetching(const struct bb_fetcher *fetcher, size_t count)
{
	return fetcher->fetches + count < fetcher->stream.chunks / 8;
}

/* Under the first preamble, so chunks that were overwritten since are refused. */
int bb_fetcher_load(struct bb_fetcher *fetcher, struct bb_image *image)
{
	fetcher->stream.position = position_of(&fetcher->stream, 0);
	return bb_get_image(&fetcher->stream, image);
}

void bb_fetcher_close(struct bb_fetcher *fetcher)
{
	if (!fetcher)
		return;
	close(fetcher->stream.fd);
	free(fetcher->stream.stored);
	free(fetcher->fetched);
	free(fetcher);
}
