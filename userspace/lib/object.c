// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Making, opening, copying and removing objects of either type. */
#include <unistd.h>

#include "backend.h"
#include "buffer.h"
#include "core/version.h"
#include "device.h"
#include "error.h"
#include "format.h"

#define CREATE_FLAGS (BITBLOOM_WRITE | BITBLOOM_REPLACE | BITBLOOM_ANONYMOUS)

struct destination {
	struct bb_location location;
	bool replace;
};

const char *bitbloom_version(void)
{
	return BB_VERSION;
}

static int create_locally(const struct bb_location *location,
			  const struct bitbloom_header *header, bool replace,
			  struct bitbloom **object)
{
	struct bb_file file = {};
	struct bb_image image;
	int err = bb_buffer_new(&image, header);

	if (err)
		return err;
	if (location->kind == BB_IN_FILE)
		err = bb_file_create(location->text, &image, replace, &file);
	if (err) {
		bb_buffer_free(&image);
		return err;
	}
	return bb_local_adopt(&image, &file, location->text, true, object);
}

int bb_create(const char *where, const struct bitbloom_header *header,
	      unsigned int flags, struct bitbloom **object)
{
	bool replace = flags & BITBLOOM_REPLACE;
	struct bb_location location;
	int fd, err = bb_locate(where, flags, CREATE_FLAGS, &location);

	if (err)
		return err;
	if (location.kind != BB_IN_KERNEL)
		return create_locally(&location, header, replace, object);
	fd = bb_device_create(&location, header, bb_header_size(header), replace);
	return fd < 0 ? fd : bb_kernel_adopt(fd, location.text, true, object);
}

static int copy_header(const struct bb_image *image, void *header)
{
	memcpy(header, image->header, bb_header_size(image->header));
	return 0;
}

int bitbloom_create_like(const char *where, struct bitbloom *model,
			 unsigned int flags, struct bitbloom **object)
{
	struct bb_plan plan;
	struct bitbloom_header *header = &plan.header;
	int err = model->backend->read(model, BB_REACH_HEADER, copy_header,
				       &plan);

	if (err)
		return err;
	header->sequence = 0;
	header->whitelist_after = 0;
	if (le32_to_cpu(header->kind) == BITBLOOM_KIND_GROW)
		header->more_allocated = 0;
	bb_header_empty(header);
	return bb_create(where, header, flags, object);
}

int bitbloom_open(const char *where, unsigned int flags, struct bitbloom **object)
{
	bool writable = flags & BITBLOOM_WRITE;
	struct bb_location location;
	struct bb_file file = {};
	struct bb_image image;
	int fd, err = bb_locate(where, flags, BITBLOOM_WRITE, &location);

	if (err)
		return err;
	if (location.kind == BB_IN_FILE && !writable)
		return bb_local_open(where, false, object);
	if (location.kind == BB_IN_FILE)
		return bb_file_load(where, &image, &file) ?:
			       bb_local_adopt(&image, &file, where, true, object);
	fd = bb_device_open(&location);
	return fd < 0 ? fd : bb_kernel_adopt(fd, where, writable, object);
}

int bitbloom_commit(struct bitbloom *object)
{
	return object->backend->commit ? object->backend->commit(object) : 0;
}

int bitbloom_close(struct bitbloom *object)
{
	int err;

	if (!object)
		return 0;
	err = bitbloom_commit(object);
	object->backend->release(object);
	return err;
}

static int save_image(const struct bb_image *image, void *data)
{
	const struct destination *to = data;
	int fd;

	if (to->location.kind == BB_IN_FILE)
		return bb_file_create(to->location.text, image, to->replace,
				      NULL);
	fd = bb_device_create(&to->location, image->header, image->size,
			      to->replace);
	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

int bitbloom_save(struct bitbloom *object, const char *where, unsigned int flags)
{
	struct destination to = { .replace = flags & BITBLOOM_REPLACE };

	return bb_locate(where, flags, BITBLOOM_REPLACE, &to.location) ?:
		       object->backend->hold(object, save_image, &to);
}

static int copy_image(const struct bb_image *image, void *copy)
{
	return bb_buffer_copy(copy, image, image->header);
}

int bitbloom_clone(struct bitbloom *object, struct bitbloom **copy)
{
	struct bb_image image;

	return object->backend->hold(object, copy_image, &image) ?:
		       bb_local_adopt(&image, NULL, object->label, true, copy);
}

static int write_image(const struct bb_image *image, void *fd)
{
	return bb_format_write(*(int *)fd, "the output", image);
}

int bitbloom_write_stream(struct bitbloom *object, int fd)
{
	return object->backend->hold(object, write_image, &fd);
}

int bitbloom_read_stream(int fd, struct bitbloom **copy)
{
	struct bb_image image;

	return bb_format_read(fd, "the input", &image) ?:
		       bb_local_adopt(&image, NULL, "the input", true, copy);
}

int bitbloom_flush(struct bitbloom *object)
{
	return bb_check_writable(object) ?: object->backend->flush(object);
}

int bitbloom_exists(const char *where)
{
	struct bb_location location;
	int err = bb_locate(where, 0, 0, &location);

	if (err)
		return err;
	return location.kind == BB_IN_FILE ? bb_file_exists(where) :
					     bb_device_exists(&location);
}

int bitbloom_swap(const char *a, const char *b)
{
	struct bb_location first, second;
	int err = bb_locate(a, 0, 0, &first) ?: bb_locate(b, 0, 0, &second);

	if (err)
		return err;
	if (first.kind != second.kind)
		return bb_fail(
			EXDEV,
			"a name and a file cannot be swapped atomically; save one and load the other");
	return first.kind == BB_IN_FILE ? bb_file_swap(a, b) :
					  bb_device_swap(&first, &second);
}

int bitbloom_destroy(const char *where)
{
	struct bb_location location;
	int err = bb_locate(where, 0, 0, &location);

	if (err)
		return err;
	return location.kind == BB_IN_FILE ? bb_file_destroy(where) :
					     bb_device_destroy(&location);
}
