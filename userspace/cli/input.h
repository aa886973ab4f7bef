/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Items from the arguments or from the lines of a file, a batch at a time. This
 * is the one place that knows how text files are really saved.
 */
#ifndef INPUT_H
#define INPUT_H

#include <bitbloom.h>
#include <stdbool.h>

#define INPUT_BATCH 2048

/**
 * struct input - a source of items
 * @items: the current batch; valid until the next
 * @lines: the line, or argument, that each came from
 * @count: of @items
 * @error: why reading stopped early, with the place; empty if it has not
 * @name: of the file, or NULL for arguments
 * @arguments: those still to come, ending with NULL
 * @fd: of the file
 * @separator: '\n' for text, '\0' for exact bytes
 * @regular: the file can be read again, and never makes us wait
 * @terminal: someone is typing it
 * @at_end: of the file
 * @has_nul: a NUL byte follows @end
 * @buffer: holds the longest line and one read
 * @start: of the first line in @buffer that is not yet an item
 * @searched: up to here, that line has no separator
 * @end: of what has been read
 * @line: lines so far
 * @bytes: read so far
 * @size: of the file, if it is regular
 */
struct input {
	struct bitbloom_key items[INPUT_BATCH];
	uint64_t lines[INPUT_BATCH];
	size_t count;
	char error[8192];

	const char *name;
	char **arguments;
	int fd;
	char separator;
	bool regular, terminal, at_end, has_nul;
	char *buffer, *start, *searched, *end;
	uint64_t line, bytes, size;
};

/* The @arguments, or standard input if there are none. */
struct input *input_from_arguments(char **arguments, char separator);

/* "-" is standard input. */
struct input *input_from_path(const char *path, char separator);
struct input *input_from_fd(int fd, const char *name, char separator);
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
