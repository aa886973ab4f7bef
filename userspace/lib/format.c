// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "buffer.h"
#include "error.h"
#include "format.h"
#include "simd.h"

#define MAGIC "\211BBLOOM\n"
#define MAGIC_SIZE 8
#define VERSION 1
#define STREAM_BUFFER_SIZE (256 << 10)
#define MAX_IMAGE_SIZE \
	(sizeof(struct bb_plan) + 5 * BITBLOOM_MAX_BITS / 8 + BB_WHITELIST_SIZE)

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

static int stream_open(struct stream *stream, int fd, const char *label,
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

static int stream_close(struct stream *stream, int err)
{
	if (fclose(stream->file) && !err)
		err = bb_fail(errno, "cannot write %s: %m", stream->label);
	free(stream->buffer);
	free(stream->stored);
	return err;
}

static int new_map(struct stream *stream, u64 image_size)
{
	stream->chunks = DIV_ROUND_UP(image_size, BB_CHUNK_SIZE);
	stream->stored = calloc(BITS_TO_LONGS(stream->chunks), sizeof(long));
	return stream->stored ? 0 : bb_out_of_memory();
}

static size_t map_size(const struct stream *stream)
{
	return DIV_ROUND_UP(stream->chunks, 8);
}

static __le64 preamble_checksum(const struct stream *stream)
{
	u64 seed = XXH3_64bits(&stream->preamble,
			       offsetof(struct preamble, checksum));

	return cpu_to_le64(
		XXH3_64bits_withSeed(stream->stored, map_size(stream), seed));
}

static void *chunk_start(const struct bb_image *image, u64 chunk)
{
	return (void *)image->header + chunk * BB_CHUNK_SIZE;
}

static size_t chunk_size(const struct stream *stream, u64 chunk)
{
	return bb_chunk_size(le64_to_cpu(stream->preamble.image_size),
			     chunk * BB_CHUNK_SIZE);
}

/* Adding the number makes a chunk invalid in any other place. */
static u64 chunk_hash(const struct stream *stream, u64 chunk, const void *bytes)
{
	return XXH3_64bits(bytes, chunk_size(stream, chunk)) + chunk;
}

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
			hashes[count++] =
				cpu_to_le64(chunk_hash(stream, chunk, bytes));
		}
	}
	preamble->content =
		cpu_to_le64(XXH3_64bits(hashes, count * sizeof(*hashes)));
	preamble->checksum = preamble_checksum(stream);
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
	int err = new_map(stream, image->size);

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

	return stream_open(&stream, fd, label, "w") ?:
		       stream_close(&stream, write_image(&stream, image));
}

static int damaged(const struct stream *stream, const char *how)
{
	return bb_fail(EBADMSG,
		       "%s is damaged: %s; restore it from a copy or make it again",
		       stream->label, how);
}

static int foreign(const char *label)
{
	return bb_fail(EBADMSG, "%s is not a bitbloom file", label);
}

/* Returns how many bytes it got, which is fewer only at the end; or an error. */
static ssize_t get_some(struct stream *stream, void *bytes, size_t size)
{
	ssize_t got;

	if (stream->file) {
		got = fread_unlocked(bytes, 1, size, stream->file);
		got = ferror(stream->file) ? -1 : got;
	} else {
		got = pread(stream->fd, bytes, size, stream->position);
		stream->position += got;
	}
	return got < 0 ? bb_fail(errno, "cannot read %s: %m", stream->label) :
			 got;
}

static int get(struct stream *stream, void *bytes, size_t size)
{
	ssize_t got = get_some(stream, bytes, size);

	return got < 0		  ? got :
	       (size_t)got < size ? damaged(stream, "it is cut short") :
				    0;
}

static int get_preamble(struct stream *stream)
{
	struct preamble *preamble = &stream->preamble;
	int err = get(stream, preamble, sizeof(*preamble));
	u64 image_size = le64_to_cpu(preamble->image_size);

	if ((!err || err == -EBADMSG) &&
	    memcmp(preamble->magic, MAGIC, MAGIC_SIZE))
		return foreign(stream->label);
	if (err)
		return err;
	if (le32_to_cpu(preamble->version) != VERSION)
		return bb_fail(
			EBADMSG,
			"%s has format version %u, and this bitbloom reads %u; upgrade it",
			stream->label, le32_to_cpu(preamble->version), VERSION);
	if (preamble->reserved || image_size <= sizeof(struct bitbloom_header) ||
	    image_size > MAX_IMAGE_SIZE)
		return damaged(stream, "its preamble is not valid");

	err = new_map(stream, image_size) ?:
		      get(stream, stream->stored, map_size(stream));
	if (!err && (preamble->checksum != preamble_checksum(stream) ||
		     !bb_test_bit(stream->stored, 0)))
		return damaged(stream, "the preamble's checksum is wrong");
	return err;
}

static int get_chunk(struct stream *stream, u64 chunk, void *bytes)
{
	__le64 checksum;
	int err = get(stream, bytes, chunk_size(stream, chunk)) ?:
			  get(stream, &checksum, sizeof(checksum));

	if (!err && le64_to_cpu(checksum ^ stream->preamble.content) !=
			    chunk_hash(stream, chunk, bytes))
		return damaged(stream, "a checksum is wrong");
	return err;
}

/* The first chunk holds the header, which is checked before memory is taken. */
static int get_first_chunk(struct stream *stream, struct bb_image *image,
			   bool sparse)
{
	union {
		struct bitbloom_header header;
		u8 bytes[BB_CHUNK_SIZE];
	} first = { .bytes = {} };
	const char *why;
	int err = get_chunk(stream, 0, &first);

	if (err)
		return err;
	why = bb_header_check(&first.header);
	if (why)
		return damaged(stream, why);
	if (bb_image_size(&first.header) !=
	    le64_to_cpu(stream->preamble.image_size))
		return damaged(stream, "its header and its size disagree");

	err = (sparse ? bb_buffer_new_sparse : bb_buffer_new)(image,
							      &first.header);
	if (!err)
		memcpy(image->header, &first, chunk_size(stream, 0));
	return err;
}

static int get_other_chunks(struct stream *stream, struct bb_image *image)
{
	const char *why;

	if (bb_count_words(stream->stored, BITS_TO_LONGS(stream->chunks)) >
	    stream->chunks / 2)
		bb_buffer_use_huge_pages(image);
	for_each_stored(chunk, stream) {
		int err = chunk ? get_chunk(stream, chunk,
					    chunk_start(image, chunk)) :
				  0;

		if (err)
			return err;
	}
	why = get_some(stream, &(char){ 0 }, 1) > 0 ?
		      "it has bytes after its end" :
		      bb_image_check(image);
	return why ? damaged(stream, why) : 0;
}

static int get_image(struct stream *stream, struct bb_image *image)
{
	int err = get_first_chunk(stream, image, false);

	if (err)
		return err;
	err = get_other_chunks(stream, image);
	if (err)
		bb_buffer_free(image);
	return err;
}

int bb_format_read(int fd, const char *label, struct bb_image *image)
{
	struct stream stream;

	return stream_open(&stream, fd, label, "r") ?:
		       stream_close(&stream, get_preamble(&stream) ?:
						     get_image(&stream, image));
}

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
	int err = get_preamble(stream);
	u64 end;

	if (err)
		return err;
	end = position_of(stream, stream->chunks);
	if (file_size != end)
		return damaged(stream, file_size < end ?
					       "it is cut short" :
					       "it has bytes after its end");
	fetcher->fetched = calloc(BITS_TO_LONGS(stream->chunks), sizeof(long));
	if (!fetcher->fetched)
		return bb_out_of_memory();
	bb_set_bit(fetcher->fetched, 0);
	return get_first_chunk(stream, image, true);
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
		err = get_chunk(stream, chunk,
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

	return why ? damaged(&fetcher->stream, why) : 0;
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
	return get_image(&fetcher->stream, image);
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

int bb_format_recognise(int fd, const char *label)
{
	char magic[MAGIC_SIZE];

	if (pread(fd, magic, MAGIC_SIZE, 0) != MAGIC_SIZE ||
	    memcmp(magic, MAGIC, MAGIC_SIZE))
		return foreign(label);
	return 0;
}
