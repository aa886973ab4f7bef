// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "disk/trace.h"
#include "text/number.h"
#include "verbs.h"

const char *const key_kinds[4] = { "bytes", "ip", "path", "ipv4" };

bool is_file(const char *where)
{
	return strpbrk(where, "/.");
}

void await_input(const struct command *command)
{
	const char *where = command->arguments[0];
	struct stat status;

	if (command->count == 1 && is_file(where) && !access(where, W_OK) &&
	    !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode))
		poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN },
		     1, -1);
}

/* Otherwise it would look like a hang. */
static void announce_wait(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK);

	if (fd < 0)
		return;
	if (flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK)
		complain("waiting for another writer of %s to finish", path);
	close(fd);
}

struct bitbloom *open_object(const char *where, unsigned int flags)
{
	struct bitbloom *object;
	int err;

	if (flags & BITBLOOM_WRITE && is_file(where) && isatty(STDERR_FILENO))
		announce_wait(where);
	err = bitbloom_open(where, flags, &object);
	if (err == -ENOENT && !is_file(where))
		die("%s; 'bitbloom list' shows the names, and a file is written ./%s",
		    bitbloom_last_error(), where);
	if (err == -ENOENT)
		die("%s; objects are made by 'bitmap create', 'bloom create' and 'disk import'",
		    bitbloom_last_error());
	check(err);
	return object;
}

struct bitbloom *open_typed(const char *where, unsigned int flags,
			    enum bitbloom_type type, struct bitbloom_shape *shape)
{
	struct bitbloom *object = open_object(where, flags);
	struct bitbloom_shape found;

	check(bitbloom_shape(object, &found));
	if (found.type != type && type == BITBLOOM_TYPE_BITMAP)
		die("%s is a Bloom filter, not a bitmap; see 'bitbloom bloom --help'",
		    where);
	if (found.type != type)
		die("%s is a bitmap, not a Bloom filter; see 'bitbloom bitmap --help'",
		    where);
	if (shape)
		*shape = found;
	return object;
}

struct bitbloom *open_bitmap(const struct command *command, unsigned int flags)
{
	return open_typed(command->arguments[0], flags, BITBLOOM_TYPE_BITMAP,
			  NULL);
}

enum bitbloom_policy parse_policy(const char *name)
{
	for (int policy = 0; policy < POLICIES; policy++)
		if (!strcmp(name, policy_names[policy]))
			return policy;
	die("--policy must be first, next, best or worst, not '%s'", name);
}

uint32_t parse_block_size(const struct command *command, uint32_t least)
{
	const char *value = command->value[OPT_BLOCK_SIZE];

	if (!value)
		return 0;
	parse_power_of_two("--block-size", value);
	return parse_number("--block-size", value, least,
			    BITBLOOM_MAX_BLOCK_SIZE);
}

static char parse_delimiter(const char *value)
{
	if (!strcmp(value, "tab") || !strcmp(value, "\\t"))
		return '\t';
	if (strlen(value) != 1 || strchr("\"\r\n", *value))
		die("--delimiter must be 'tab', or one byte other than a quote or a line end; not '%s'",
		    value);
	return *value;
}

struct layout parse_layout(const struct command *command)
{
	struct layout layout = { .separator = key_terminator(command),
				 .field = given(command, DELIMITER),
				 .header = given(command, HEADER) };

	if (given(command, FIELD))
		layout.field = parse_number("--field", command->value[OPT_FIELD],
					    1, BITBLOOM_MAX_KEY_SIZE);
	if (given(command, DELIMITER))
		layout.delimiter = parse_delimiter(command->value[OPT_DELIMITER]);
	return layout;
}

uint64_t parse_memory(const struct command *command)
{
	return given(command, MEMORY) ?
		       parse_bytes("--memory", command->value[OPT_MEMORY],
				   BITBLOOM_MIN_MEMORY) :
		       0;
}

void refuse_to_overwrite(const struct command *command)
{
	if (check(bitbloom_exists(command->arguments[0])) &&
	    !given(command, FORCE))
		die("%s exists already; the new object's name comes first, and --force replaces it",
		    command->arguments[0]);
}

int finish_creating(const struct command *command, struct bitbloom *object)
{
	check(bitbloom_save(object, command->arguments[0], create_flags(command)));
	return check(bitbloom_close(object));
}

void finish_changing(struct bitbloom *object, struct input *input,
		     uint64_t done, const char *item, const char *applied)
{
	if (bitbloom_close(object))
		die("%s; nothing was %s", bitbloom_last_error(), applied);
	input_resume_signal();
	if (input->error[0])
		die("%s; %" PRIu64 " %s%s before it %s %s", input->error, done,
		    item, PLURAL(done), done == 1 ? "was" : "were", applied);
	input_close(input);
}

int finish_testing(const struct command *command, struct bitbloom *object,
		   struct input *input, const struct listing *selected)
{
	if (!given(command, COUNT))
		list_end(selected);
	if (input->error[0])
		die("%s", input->error);
	if (given(command, COUNT))
		print_count(selected->json, "count", selected->count);
	input_close(input);
	bitbloom_close(object);
	return selected->count ? EXIT_DONE : EXIT_NONE_SELECTED;
}
