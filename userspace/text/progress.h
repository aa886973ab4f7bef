/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One line on standard error, if that is a terminal and the job is long. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include <stdint.h>

/*
 * @done of @total bytes have been "read", or whatever @stage says; @total is 0 if
 * unknown. The rate is measured from when the stage last changed.
 */
void progress_show(const char *stage, uint64_t done, uint64_t total);
void progress_clear(void);

#endif /* PROGRESS_H */
