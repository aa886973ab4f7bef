/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* An image as a stream of bytes; docs/format.md describes it. */
#ifndef BB_FORMAT_H
#define BB_FORMAT_H

#include "core/image.h"

/* @label names the stream in messages. Reading makes a new buffer. */
int bb_format_write(int fd, const char *label, const struct bb_image *image);
int bb_format_read(int fd, const char *label, struct bb_image *image);

/* Fails unless the file starts as ours do. It may still be damaged. */
int bb_format_recognise(int fd, const char *label);

#endif /* BB_FORMAT_H */
