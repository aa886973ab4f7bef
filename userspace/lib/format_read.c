// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <unistd.h>

#include "error.h"
#include "format.h"
#include "stream.h"

#define MAX_IMAGE_SIZE \
	(sizeof(struct bb_plan) + 5 * BITBLOOM_MAX_BITS / 8 + BB_WHITELIST_SIZE)

int bb_damaged(const struct stream *stream, const char *how)
{
	return bb_fail(EBADMSG,
		       "%s is damaged: %s; restore it from a copy or make it again",
		       stream->label, how);
}

static int foreign(const char *label)
{
	return bb_fail(EBADMSG,
		       "%s is not a bitbloom file; expected a saved bitmap or filter, which 'bitbloom disk import' makes of a disk image and 'bitbloom bloom create --from' of a list",
		       label);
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
	       (size_t)got < size ? bb_damaged(stream, "it is cut short") :
				    0;
}

int bb_get_preamble(struct stream *stream)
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
		return bb_damaged(stream, "its preamble is not valid");

	err = bb_new_map(stream, image_size) ?:
		      get(stream, stream->stored, map_size(stream));
	if (!err && (preamble->checksum != bb_preamble_checksum(stream) ||
		     !bb_test_bit(stream->stored, 0)))
		return bb_damaged(stream, "the preamble's checksum is wrong");
	return err;
}

int bb_get_chunk(struct stream *stream, u64 chunk, void *bytes)
{
	__le64 checksum;
	int err = get(stream, bytes, chunk_size(stream, chunk)) ?:
			  get(stream, &checksum, sizeof(checksum));

	if (!err && le64_to_cpu(checksum ^ stream->preamble.content) !=
			    bb_chunk_hash(stream, chunk, bytes))
		return bb_damaged(stream, "a checksum is wrong");
	return err;
}

/* The first chunk holds the header, which is checked before memory is taken. */
int bb_get_first_chunk(struct stream *stream, struct bb_image *image, bool sparse)
{
	union {
		struct bitbloom_header header;
		u8 bytes[BB_CHUNK_SIZE];
	} first = { .bytes = {} };
	const char *why;
	int err = bb_get_chunk(stream, 0, &first);

	if (err)
		return err;
	why = bb_header_check(&first.header);
	if (why)
		return bb_damaged(stream, why);
	if (bb_image_size(&first.header) !=
	    le64_to_cpu(stream->preamble.image_size))
		return bb_damaged(stream, "its header and its size disagree");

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
		int err = chunk ? bb_get_chunk(stream, chunk,
					       chunk_start(image, chunk)) :
				  0;

		if (err)
			return err;
	}
	why = get_some(stream, &(char){ 0 }, 1) > 0 ?
		      "it has bytes after its end" :
		      bb_image_check(image);
	return why ? bb_damaged(stream, why) : 0;
}

int bb_get_image(struct stream *stream, struct bb_image *image)
{
	int err = bb_get_first_chunk(stream, image, false);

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

	return bb_stream_open(&stream, fd, label, "r") ?:
							 bb_stream_close(&stream,
					 bb_get_preamble(&stream) ?:
										 bb_get_image(&stream, image));
}

int bb_format_recognise(int fd, const char *label)
{
	char magic[MAGIC_SIZE];

	if (pread(fd, magic, MAGIC_SIZE, 0) != MAGIC_SIZE ||
	    memcmp(magic, MAGIC, MAGIC_SIZE))
		return foreign(label);
	return 0;
}
