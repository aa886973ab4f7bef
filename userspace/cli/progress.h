/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One line on standard error, if that is a terminal and the job is long. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include <stdint.h>

/* @done of @total bytes have been read; @total is 0 if unknown. */
void progress_show(uint64_t done, uint64_t total);
void progress_clear(void);

#endif /* PROGRESS_H */
