/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A handle, and the little that differs between its back ends. Every read is
 * written once, against an image; only writes go through these operations.
 */
#ifndef BB_BACKEND_H
#define BB_BACKEND_H

#include <bitbloom.h>

#include "core/image.h"
#include "file.h"
#include "keys.h"
#include "location.h"

typedef int bb_reader(const struct bb_image *image, void *data);

/* How much of the image a reader looks at. */
enum bb_reach {
	BB_REACH_HEADER, /* and the whitelist */
	BB_REACH_KEYS, /* the lines of its data, a struct bb_keys */
	BB_REACH_BITS, /* those of its data, a struct bb_bit_query */
	BB_REACH_SOME,
	BB_REACH_ALL
};

struct bb_bit_query {
	const u64 *bits;
	size_t count;
	u8 *before;
	size_t *done;
};

/**
 * struct bb_backend - where an object lives
 * @read: run the reader on the live image, and again if that was replaced
 *	meanwhile
 * @hold: run the reader once, on a buffer that does not change
 * @bits: see bb_bitmap_bits()
 * @ranges: see bb_bitmap_fill_ranges()
 * @take: list runs of set bits, and clear them
 * @alloc: see bb_alloc()
 * @free: see bb_free()
 * @keys: see bb_change_keys(); the back end meets the filter's needs
 * @flush: empty the object
 * @count: a bitmap's set bits, and keep @bits_set from then on; or NULL
 * @add_key: a shortcut for one key, or -EAGAIN; needed only with @simple
 * @commit: make changes last; NULL if they do already
 * @release: free the handle
 *
 * Failures that the core reports are put into words by the caller, the same for
 * every back end. A back end explains only its own.
 */
struct bb_backend {
	int (*read)(struct bitbloom *object, enum bb_reach reach,
		    bb_reader *reader, void *data);
	int (*hold)(struct bitbloom *object, bb_reader *reader, void *data);
	int (*bits)(struct bitbloom *object, enum bb_bit_action action,
		    const u64 *bits, size_t count, u8 *before, size_t *done);
	int (*ranges)(struct bitbloom *object,
		      const struct bitbloom_range *ranges, size_t count,
		      bool value, size_t *done);
	int (*take)(struct bitbloom *object, u64 from,
		    struct bitbloom_range *runs, size_t count, size_t *done);
	int (*alloc)(struct bitbloom *object,
		     const struct bitbloom_request *request, u64 *start);
	int (*free)(struct bitbloom *object, const struct bitbloom_range *ranges,
		    size_t count, u64 *fault);
	int (*keys)(struct bitbloom *object, enum bb_key_action action,
		    struct bb_keys *keys);
	int (*flush)(struct bitbloom *object);
	int (*count)(struct bitbloom *object, u64 *bits_set);
	int (*add_key)(struct bitbloom *object, const void *key, u32 size);
	int (*commit)(struct bitbloom *object);
	void (*release)(struct bitbloom *object);
};

#define BB_UNCOUNTED U64_MAX

/**
 * struct bitbloom - the first member of each back end's own handle
 * @backend: its operations
 * @label: for messages
 * @writable: it was opened so
 * @simple: the filter, while it bb_is_simple() and can be read directly. What
 *	was read holds if this has not changed afterwards.
 * @bits_set: of a bitmap that nobody else writes to, or BB_UNCOUNTED
 */
struct bitbloom {
	const struct bb_backend *backend;
	char *label;
	bool writable;
	struct bb_filter *simple;
	u64 bits_set;
};

/* A zeroed handle of @size bytes, to free(); or NULL, with the reason recorded. */
void *bb_handle_new(size_t size, const struct bb_backend *backend,
		    const char *label, bool writable);

int bb_check_writable(const struct bitbloom *object);

/* Explain -EMEDIUMTYPE from a call that needs this @type, and return @err. */
int bb_explain_type(const struct bitbloom *object, enum bitbloom_type type,
		    int err);

/* Make an empty object of this header. */
int bb_create(const char *where, const struct bitbloom_header *header,
	      unsigned int flags, struct bitbloom **object);

/* Takes over @image and @file, which may be NULL, even if it fails. */
int bb_local_adopt(struct bb_image *image, struct bb_file *file,
		   const char *label, bool writable, struct bitbloom **object);

/* A file to read. Unless it is small or wanted @whole, it is loaded as needed. */
int bb_local_open(const char *path, bool whole, struct bitbloom **object);

/* Takes over @fd, which is bound to an object, even if it fails. */
int bb_kernel_adopt(int fd, const char *label, bool writable,
		    struct bitbloom **object);

#endif /* BB_BACKEND_H */
