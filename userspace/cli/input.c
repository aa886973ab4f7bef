// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input.h"
#include "output.h"
#include "progress.h"

#define READ_SIZE (128 << 10)
#define QUOTED_BYTES 60
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* The longest key, with a byte-order mark before it and a CR after. */
#define LONGEST_LINE (BITBLOOM_MAX_KEY_SIZE + 4)
#define TOO_LONG "this line is longer than the limit of 16 MiB"
#define CONVERT "convert UTF-16 text with 'iconv -f UTF-16 -t UTF-8'"

static volatile sig_atomic_t caught;

static void note_signal(int signal)
{
	caught = signal;
}

void input_catch_signals(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
	struct sigaction action = { .sa_handler = note_signal }, before;

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (!sigaction(signals[i], NULL, &before) &&
		    before.sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
}

bool input_caught_signal(void)
{
	return caught;
}

void input_resume_signal(void)
{
	int ending = caught;

	if (ending) {
		fflush(stdout);
		progress_clear();
		signal(ending, SIG_DFL);
		raise(ending);
	}
}

struct input *input_from_fd(int fd, const char *name, char separator)
{
	struct input *input = check_memory(calloc(1, sizeof(*input)));
	struct stat status;

	input->name = name;
	input->fd = fd;
	input->separator = separator;
	input->terminal = isatty(fd);
	input->regular = !fstat(fd, &status) && S_ISREG(status.st_mode);
	input->size = input->regular ? status.st_size : 0;
	/* Only the pages that a line reaches are ever touched. */
	input->buffer = check_memory(malloc(LONGEST_LINE + READ_SIZE));
	input->start = input->buffer;
	input->searched = input->buffer;
	input->end = input->buffer;
	return input;
}

struct input *input_from_path(const char *path, char separator)
{
	bool standard = !strcmp(path, "-");
	int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY);

	if (fd < 0)
		die("cannot open %s: %m", standard ? "standard input" : path);
	return input_from_fd(fd, standard ? "standard input" : path, separator);
}

struct input *input_from_arguments(char **arguments, char separator)
{
	struct input *input;

	if (!*arguments)
		return input_from_path("-", separator);
	input = check_memory(calloc(1, sizeof(*input)));
	input->arguments = arguments;
	return input;
}

void input_close(struct input *input)
{
	if (input->name)
		close(input->fd);
	free(input->buffer);
	free(input);
}

void input_fail(struct input *input, uint64_t line, const char *format, ...)
{
	size_t room = sizeof(input->error) / 2;
	va_list arguments;

	if (input->name)
		snprintf(input->error, room, "%s, line %" PRIu64 ": ",
			 input->name, line);
	else
		snprintf(input->error, room, "argument %" PRIu64 ": ", line);
	va_start(arguments, format);
	vsnprintf(input->error + strlen(input->error), room, format, arguments);
	va_end(arguments);
}

void input_reject(struct input *input, size_t item, const char *why,
		  const char *hint)
{
	size_t size = input->items[item].size;

	input_fail(input, input->lines[item], "cannot read '%.*s%s': %s%s",
		   size > QUOTED_BYTES ? QUOTED_BYTES : (int)size,
		   (const char *)input->items[item].data,
		   size > QUOTED_BYTES ? "..." : "", why, hint);
}

static void add_item(struct input *input, const char *text, size_t size)
{
	input->items[input->count] = (struct bitbloom_key){ text, size };
	input->lines[input->count++] = input->line;
}

/* The first line shows how the file was saved. False if it cannot be read. */
static bool accept_first_line(struct input *input, const char *text, size_t size)
{
	if (size >= 2 &&
	    (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
		input_fail(input, 1,
			   "this is a UTF-16 byte-order mark; " CONVERT
			   ", or use -z for exact bytes");
	else if (memchr(text, '\r', size))
		input_fail(input, 1,
			   "there is a carriage return inside this line; if lines end that way, convert with tr '\\r' '\\n'");
	return !input->error[0];
}

/* Take the line that ends at @end. False if it cannot be read. */
static inline bool take_line(struct input *input, char *end)
{
	const char *text = input->start;
	size_t size = end - text;

	input->line++;
	if (input->separator) {
		size -= size && end[-1] == '\r';
		/* Any line may start a file, once files have been through cat. */
		if (size >= 3 && !memcmp(text, BYTE_ORDER_MARK, 3)) {
			text += 3;
			size -= 3;
		}
		if (input->line == 1 && !accept_first_line(input, text, size))
			return false;
	}
	if (size > BITBLOOM_MAX_KEY_SIZE) {
		input_fail(input, input->line, TOO_LONG);
		return false;
	}
	if (size)
		add_item(input, text, size);
	return true;
}

static void split_lines(struct input *input)
{
	while (input->count < INPUT_BATCH) {
		char *end = memchr(input->searched, input->separator,
				   input->end - input->searched);

		if (!end) {
			input->searched = input->end;
			return;
		}
		if (!take_line(input, end))
			return;
		input->start = end + 1;
		input->searched = end + 1;
	}
}

static void read_more(struct input *input)
{
	size_t kept = input->end - input->start;
	ssize_t size;
	char *nul;

	if (input->start != input->buffer)
		input->start = memmove(input->buffer, input->start, kept);
	input->searched = input->buffer + kept;
	input->end = input->buffer + kept;

	/* Whoever reads our output should not wait while we do. */
	if (!input->regular)
		fflush(stdout);
	if (!input->terminal)
		progress_show(input->bytes, input->size);
	size = caught ? -1 : read(input->fd, input->end, READ_SIZE);
	if (size < 0) {
		if (!caught && errno != EINTR)
			snprintf(input->error, sizeof(input->error),
				 "cannot read %s: %m", input->name);
		return;
	}

	nul = input->separator ? memchr(input->end, '\0', size) : NULL;
	input->has_nul = nul;
	input->at_end = !size;
	input->end = nul ?: input->end + size;
	input->bytes += size;
}

/* The buffer holds no whole line. False if there will never be another. */
static bool refill(struct input *input)
{
	if (input->has_nul) {
		input_fail(input, input->line + 1,
			   "there is a NUL byte here; " CONVERT
			   ", or use -z for keys that end with NUL");
	} else if (input->end - input->start > LONGEST_LINE) {
		input_fail(input, input->line + 1, TOO_LONG);
	} else if (!input->at_end) {
		read_more(input);
	} else if (input->start < input->end) {
		take_line(input, input->end);
		input->start = input->end;
	} else {
		return false;
	}
	return true;
}

bool input_next(struct input *input)
{
	input->count = 0;
	if (!input->name) {
		for (; !input->error[0] && *input->arguments &&
		       input->count < INPUT_BATCH;
		     input->arguments++) {
			input->line++;
			add_item(input, *input->arguments,
				 strlen(*input->arguments));
		}
		return input->count;
	}
	while (!input->count && !input->error[0] && !caught && !ferror(stdout)) {
		split_lines(input);
		if (!input->count && !input->error[0] && !refill(input))
			break;
	}
	return input->count;
}
