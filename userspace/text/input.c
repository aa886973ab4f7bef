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
#include "reader.h"

#define QUOTED_BYTES 60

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

struct input *input_from_fd(int fd, const char *name, const struct layout *layout)
{
	struct input *input = check_memory(calloc(1, sizeof(*input)));
	struct stat status;

	input->name = name;
	input->layout = *layout;
	input->fd = fd;
	input->terminal = isatty(fd);
	input->regular = !fstat(fd, &status) && S_ISREG(status.st_mode);
	input->total = input->regular ? status.st_size : 0;
	input->reader = check_memory(reader_open(fd, layout));
	return input;
}

struct input *input_from_path(const char *path, const struct layout *layout)
{
	bool standard = !strcmp(path, "-");
	int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY);

	if (fd < 0)
		die("cannot open %s: %m", standard ? "standard input" : path);
	return input_from_fd(fd, standard ? "standard input" : path, layout);
}

struct input *input_from_arguments(char **arguments, const struct layout *layout)
{
	struct input *input;

	if (!*arguments)
		return input_from_path("-", layout);
	if (layout->field || layout->header)
		die("columns are picked from standard input, so '%s' cannot be a key too; to read a file, write <FILE",
		    *arguments);
	input = check_memory(calloc(1, sizeof(*input)));
	input->arguments = arguments;
	input->batch = check_memory(calloc(1, sizeof(*input->batch)));
	return input;
}

void input_close(struct input *input)
{
	if (input->name) {
		reader_close(input->reader);
		close(input->fd);
	} else {
		free(input->batch);
	}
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

	if (!input->name && !access(input->items[item].data, F_OK))
		hint = " (to read a file, write <FILE)";
	input_fail(input, input->lines[item], "cannot read '%.*s%s': %s%s",
		   size > QUOTED_BYTES ? QUOTED_BYTES : (int)size,
		   (const char *)input->items[item].data,
		   size > QUOTED_BYTES ? "..." : "", why, hint);
}

static struct batch *take_arguments(struct input *input)
{
	struct batch *batch = input->batch;

	for (batch->count = 0; *input->arguments && batch->count < INPUT_BATCH;
	     batch->count++) {
		const char *text = *input->arguments++;

		batch->items[batch->count] =
			(struct bitbloom_key){ text, strlen(text) };
		batch->lines[batch->count] = input->taken + batch->count + 1;
	}
	batch->last = !*input->arguments;
	return batch;
}

static struct batch *read_batch(struct input *input)
{
	/* Whoever reads our output should not wait while we do. */
	if (!input->regular)
		fflush(stdout);
	if (!input->terminal)
		progress_show("read", input->before + input->bytes, input->total);
	return caught ? NULL : reader_next(input->reader);
}

static void report_failure(struct input *input, const struct batch *batch)
{
	if (batch->error_line)
		input_fail(input, batch->error_line, "%s", batch->error);
	else if (batch->error[0])
		snprintf(input->error, sizeof(input->error),
			 "cannot read %s: %s", input->name, batch->error);
}

bool input_next(struct input *input)
{
	input->count = 0;
	while (!input->count && !input->error[0] &&
	       !(input->batch && input->batch->last)) {
		if (input->name && (caught || ferror(stdout)))
			break;
		input->batch = input->name ? read_batch(input) :
					     take_arguments(input);
		if (!input->batch)
			continue;
		input->items = input->batch->items;
		input->rows = input->layout.field ? input->batch->rows :
						    input->items;
		input->lines = input->batch->lines;
		input->count = input->batch->count;
		input->bytes = input->batch->bytes;
		input->first = !input->taken;
		input->taken += input->count;
		report_failure(input, input->batch);
	}
	return input->count;
}
