// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <xxhash.h>

#include "error.h"
#include "format.h"
#include "stream.h"

static int put(struct stream *stream, const void *bytes, size_t size)
{
	if (fwrite_unlocked(bytes, 1, size, stream->file) != size)
		return bb_fail(errno, "cannot write %s: %m", stream->label);
	return 0;
}

/* Find the chunks to store, and fill in the preamble. */
static void survey(struct stream *stream, const struct bb_image *image,
		   __le64 *hashes)
{
	struct preamble *preamble = &stream->preamble;
	size_t count = 0;

	memcpy(preamble->magic, MAGIC, MAGIC_SIZE);
	preamble->version = cpu_to_le32(VERSION);
	preamble->image_size = cpu_to_le64(image->size);
	for (u64 chunk = 0; chunk < stream->chunks; chunk++) {
		const void *bytes = chunk_start(image, chunk);

		if (memchr_inv(bytes, 0, chunk_size(stream, chunk))) {
			bb_set_bit(stream->stored, chunk);
			hashes[count++] = cpu_to_le64(
				bb_chunk_hash(stream, chunk, bytes));
		}
	}
	preamble->content =
		cpu_to_le64(XXH3_64bits(hashes, count * sizeof(*hashes)));
	preamble->checksum = bb_preamble_checksum(stream);
}

static int put_image(struct stream *stream, const struct bb_image *image,
		     const __le64 *hashes)
{
	int err = put(stream, &stream->preamble, sizeof(stream->preamble)) ?:
			  put(stream, stream->stored, map_size(stream));

	for_each_stored(chunk, stream) {
		/* Mixing in the content makes it invalid in any other file. */
		__le64 checksum = *hashes++ ^ stream->preamble.content;

		if (err)
			break;
		err = put(stream, chunk_start(image, chunk), chunk_size(stream, chunk)) ?:
			      put(stream, &checksum, sizeof(checksum));
	}
	return err;
}

static int write_image(struct stream *stream, const struct bb_image *image)
{
	__le64 *hashes;
	int err = bb_new_map(stream, image->size);

	if (err)
		return err;
	hashes = calloc(stream->chunks, sizeof(*hashes));
	if (!hashes)
		return bb_out_of_memory();
	bb_buffer_use_huge_pages(image);
	survey(stream, image, hashes);
	err = put_image(stream, image, hashes);
	free(hashes);
	return err;
}

int bb_format_write(int fd, const char *label, const struct bb_image *image)
{
	struct stream stream;

	return bb_stream_open(&stream, fd, label, "w") ?:
		       bb_stream_close(&stream, write_image(&stream, image));
}
