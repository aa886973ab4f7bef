/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A file as batches of items, read ahead on a second core once it proves long. */
#ifndef READER_H
#define READER_H

#include "lines.h"

struct reader;

/* NULL if memory is short. The descriptor stays the caller's. */
struct reader *reader_open(int fd, const struct layout *layout);

/*
 * Valid until the next call, which must not follow the last batch. It may be
 * empty; NULL means that a signal came. Any item can be read for SCAN_BYTES past
 * either end.
 */
struct batch *reader_next(struct reader *reader);
void reader_close(struct reader *reader);

#endif /* READER_H */
