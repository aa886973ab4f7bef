/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Items from the arguments or from the lines of a file, a batch at a time. */
#ifndef INPUT_H
#define INPUT_H

#include "lines.h"

/**
 * struct input - a source of items
 * @items: the current batch; valid until the next
 * @rows: the line that each is a field of; or @items, if they are whole lines
 * @lines: the number of the line, or argument, that each came from
 * @count: of @items
 * @first: no batch came before it
 * @error: why reading stopped early, with the place; empty if it has not
 * @name: of the file, or NULL for arguments
 * @layout: of the file
 * @fd: of the file
 * @regular: the file can be read again, and never makes us wait
 * @terminal: someone is typing it
 * @bytes: read so far
 * @before: for showing progress, bytes of the job before this file
 * @total: bytes of the whole job, or 0 if that is unknown
 * @reader: of the file
 * @arguments: those still to come, ending with NULL
 * @batch: that holds @items
 * @taken: items so far
 */
struct input {
	struct bitbloom_key *items, *rows;
	uint64_t *lines;
	size_t count;
	bool first;
	char error[8192];

	const char *name;
	struct layout layout;
	int fd;
	bool regular, terminal;
	uint64_t bytes, before, total;
	struct reader *reader;
	char **arguments;
	struct batch *batch;
	uint64_t taken;
};

/* The @arguments, or standard input if there are none. */
struct input *input_from_arguments(char **arguments, const struct layout *layout);

/* "-" is standard input. */
struct input *input_from_path(const char *path, const struct layout *layout);
struct input *input_from_fd(int fd, const char *name,
			    const struct layout *layout);
void input_close(struct input *input);

/* Fetch the next batch. False at the end, or once there is an error. */
bool input_next(struct input *input);

/* Blame @line, and stop. This replaces an error found further on. */
void input_fail(struct input *input, uint64_t line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* The same for an item of this batch, quoting it. */
void input_reject(struct input *input, size_t item, const char *why,
		  const char *hint);

/*
 * From now on, Ctrl-C and a closed output end the input instead of the process,
 * so that a file keeps what went in, as a kernel object would.
 */
void input_catch_signals(void);
bool input_caught_signal(void);

/* Die of the signal that was caught, if one was. */
void input_resume_signal(void);

#endif /* INPUT_H */
