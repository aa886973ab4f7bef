// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "error.h"
#include "stream.h"

#define STREAM_BUFFER_SIZE (256 << 10)

int bb_stream_open(struct stream *stream, int fd, const char *label,
		   const char *mode)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	*stream = (struct stream){ .label = label,
				   .file = copy < 0 ? NULL : fdopen(copy, mode) };
	if (!stream->file) {
		int err = bb_fail(errno, "%s: %m", label);

		close(copy);
		return err;
	}
	stream->buffer = malloc(STREAM_BUFFER_SIZE);
	setvbuf(stream->file, stream->buffer, _IOFBF, STREAM_BUFFER_SIZE);
	return 0;
}

int bb_stream_close(struct stream *stream, int err)
{
	if (fclose(stream->file) && !err)
		err = bb_fail(errno, "cannot write %s: %m", stream->label);
	free(stream->buffer);
	free(stream->stored);
	return err;
}

int bb_new_map(struct stream *stream, u64 image_size)
{
	stream->chunks = DIV_ROUND_UP(image_size, BB_CHUNK_SIZE);
	stream->stored = calloc(BITS_TO_LONGS(stream->chunks), sizeof(long));
	return stream->stored ? 0 : bb_out_of_memory();
}

__le64 bb_preamble_checksum(const struct stream *stream)
{
	u64 seed = XXH3_64bits(&stream->preamble,
			       offsetof(struct preamble, checksum));

	return cpu_to_le64(
		XXH3_64bits_withSeed(stream->stored, map_size(stream), seed));
}

/* Adding the number makes a chunk invalid in any other place. */
u64 bb_chunk_hash(const struct stream *stream, u64 chunk, const void *bytes)
{
	return XXH3_64bits(bytes, chunk_size(stream, chunk)) + chunk;
}
