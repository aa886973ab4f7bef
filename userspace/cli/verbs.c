// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "verbs.h"

struct bitbloom *open_object(const char *where, unsigned int flags)
{
	struct bitbloom *object;
	int err = bitbloom_open(where, flags, &object);

	if (err == -ENOENT && !strpbrk(where, "/."))
		die("%s; 'bitbloom list' shows the names, and a file is written ./%s",
		    bitbloom_last_error(), where);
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

void refuse_to_overwrite(const struct command *command)
{
	if (check(bitbloom_exists(command->arguments[0])) &&
	    !given(command, FORCE))
		die("%s exists already%s", command->arguments[0],
		    remedy_for(-EEXIST));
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
