// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The verbs that move, empty, remove and combine whole objects. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "verbs.h"

/* Where the usage says FILE, even a plain name is one. To free(). */
static char *as_file(const char *path)
{
	char *where = NULL;

	if (asprintf(&where, "%s%s", is_file(path) ? "" : "./", path) < 0)
		where = NULL;
	return check_memory(where);
}

int run_save(const struct command *command)
{
	struct bitbloom *object = open_object(command->arguments[0], 0);
	const char *path = command->arguments[1];
	char *file = as_file(path);

	if (strcmp(path, "-") && strcmp(path, "/dev/stdout"))
		check(bitbloom_save(object, file, BITBLOOM_REPLACE));
	else if (isatty(STDOUT_FILENO))
		die("a saved object is not text; redirect the output, or name a file");
	else
		check(bitbloom_write_stream(object, STDOUT_FILENO));
	free(file);
	return check(bitbloom_close(object));
}

int run_load(const struct command *command)
{
	char *file = as_file(command->arguments[1]);
	struct bitbloom *object;

	if (strcmp(command->arguments[1], "-"))
		object = open_object(file, 0);
	else
		check(bitbloom_read_stream(STDIN_FILENO, &object));
	check(bitbloom_save(object, command->arguments[0], BITBLOOM_REPLACE));
	free(file);
	return check(bitbloom_close(object));
}

int run_swap(const struct command *command)
{
	return check(bitbloom_swap(command->arguments[0], command->arguments[1]));
}

int run_flush(const struct command *command)
{
	struct bitbloom *object = open_object(command->arguments[0],
					      BITBLOOM_WRITE);

	check(bitbloom_flush(object));
	return check(bitbloom_close(object));
}

int run_destroy(const struct command *command)
{
	return check(bitbloom_destroy(command->arguments[0]));
}

static const char *combining_remedy(int err)
{
	if (err == -EOVERFLOW)
		return "; make the inputs with a --capacity that holds them all";
	if (err == -ENOTSUP)
		return "; use 'compare' for the size of the difference, and 'bloom test -v' for the keys that it lacks";
	if (err == -EMEDIUMTYPE)
		return "; make bitmaps with the same --bits and --block-size, and filters with 'bloom create --like'";
	return remedy_for(err);
}

static int combine(const struct command *command, enum bitbloom_operator how)
{
	int err;

	refuse_to_overwrite(command);
	err = bitbloom_combine_into(command->arguments[0], create_flags(command),
				    how, (const char **)command->arguments + 1,
				    command->count - 1);
	if (err < 0)
		die("%s%s", bitbloom_last_error(), combining_remedy(err));
	if (err)
		complain("the result has no whitelist: %d excluded key%s may test present in it",
			 err, PLURAL(err));
	return EXIT_DONE;
}

int run_union(const struct command *command)
{
	return combine(command, BITBLOOM_UNION);
}

int run_intersect(const struct command *command)
{
	return combine(command, BITBLOOM_INTERSECT);
}

int run_subtract(const struct command *command)
{
	return combine(command, BITBLOOM_SUBTRACT);
}

int run_xor(const struct command *command)
{
	return combine(command, BITBLOOM_XOR);
}

int run_compare(const struct command *command)
{
	struct bitbloom *a = open_object(command->arguments[0], 0),
			*b = open_object(command->arguments[1], 0);
	struct bitbloom_comparison sizes;
	struct bitbloom_shape shape;
	struct json_object *report;
	int err = bitbloom_compare(a, b, &sizes) ?: bitbloom_shape(a, &shape);

	if (err)
		die("%s%s", bitbloom_last_error(), combining_remedy(err));
	report = json_object_new_object();
	json_add_number(report, "a", sizes.a);
	json_add_number(report, "b", sizes.b);
	json_add_number(report, "union", sizes.either);
	json_add_number(report, "intersection", sizes.both);
	json_add_number(report, "only_a", sizes.only_a);
	json_add_number(report, "only_b", sizes.only_b);
	json_object_object_add(report, "exact",
			       json_object_new_boolean(shape.type ==
						       BITBLOOM_TYPE_BITMAP));
	print_report(given(command, JSON), report);
	bitbloom_close(a);
	return check(bitbloom_close(b));
}
