/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The parts of a saved file, for those who write, read and fetch them. */
#ifndef BB_STREAM_H
#define BB_STREAM_H

#include <stdio.h>

#include "buffer.h"

#define MAGIC "\211BBLOOM\n"
#define MAGIC_SIZE 8
#define VERSION 1

struct preamble {
	char magic[MAGIC_SIZE];
	__le32 version;
	__le32 reserved;
	__le64 image_size;
	__le64 content;
	__le64 checksum;
};

/**
 * struct stream - a file being read or written
 * @file: buffered; or NULL, to read @fd at @position, which a fork() cannot disturb
 * @fd: see @file
 * @position: see @file
 * @buffer: of @file
 * @label: for messages
 * @preamble: its first bytes
 * @chunks: in the image
 * @stored: one bit for each chunk: set unless it is all zeros
 */
struct stream {
	FILE *file;
	int fd;
	u64 position;
	char *buffer;
	const char *label;
	struct preamble preamble;
	u64 chunks;
	unsigned long *stored;
};

#define for_each_stored(chunk, stream)                                       \
	for (u64 chunk = 0;                                                  \
	     (chunk = bb_find_bit((stream)->stored, chunk, (stream)->chunks, \
				  true)) < (stream)->chunks;                 \
	     chunk++)

static inline size_t map_size(const struct stream *stream)
{
	return DIV_ROUND_UP(stream->chunks, 8);
}

static inline void *chunk_start(const struct bb_image *image, u64 chunk)
{
	return (void *)image->header + chunk * BB_CHUNK_SIZE;
}

static inline size_t chunk_size(const struct stream *stream, u64 chunk)
{
	return bb_chunk_size(le64_to_cpu(stream->preamble.image_size),
			     chunk * BB_CHUNK_SIZE);
}

/* @fd stays the caller's. Closing returns @err, or else its own failure. */
int bb_stream_open(struct stream *stream, int fd, const char *label,
		   const char *mode);
int bb_stream_close(struct stream *stream, int err);

int bb_new_map(struct stream *stream, u64 image_size);
__le64 bb_preamble_checksum(const struct stream *stream);
u64 bb_chunk_hash(const struct stream *stream, u64 chunk, const void *bytes);

/* Each of these reads the stream's next part, and verifies it. */
int bb_get_preamble(struct stream *stream);
int bb_get_chunk(struct stream *stream, u64 chunk, void *bytes);

/* These two make a new buffer: with its first chunk, or with all. */
int bb_get_first_chunk(struct stream *stream, struct bb_image *image,
		       bool sparse);
int bb_get_image(struct stream *stream, struct bb_image *image);

int bb_damaged(const struct stream *stream, const char *how);

#endif /* BB_STREAM_H */
