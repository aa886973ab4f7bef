// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* list and info. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "disk/disk.h"
#include "text/escape.h"
#include "verbs.h"

static const char *type_name(const struct bitbloom_shape *shape)
{
	return shape->type == BITBLOOM_TYPE_BITMAP ? "bitmap" : "bloom";
}

static struct json_object *describe_shape(const char *where,
					  const struct bitbloom_shape *shape)
{
	struct json_object *report = check_memory(json_object_new_object());

	json_object_object_add(report, "name", json_bytes(where, strlen(where)));
	json_object_object_add(report, "type",
			       json_object_new_string(type_name(shape)));
	json_add_number(report, "bytes", shape->bytes);
	json_add_number(report, "bits", shape->bits);
	return report;
}

static int list_one(const char *where, void *data)
{
	struct listing *listing = data;
	struct bitbloom_shape shape;
	struct bitbloom *object = NULL;
	int err = bitbloom_open(where, 0, &object) ?:
			  bitbloom_shape(object, &shape);

	bitbloom_close(object);
	/* It may have been destroyed since it was listed. */
	if (err)
		return err == -ENOENT || err == -EIDRM ? 0 : err;
	if (listing->json) {
		list_json(listing, describe_shape(where, &shape));
		return 0;
	}
	if (!listing->count++ && isatty(STDOUT_FILENO))
		printf("%-31s %-6s %14s %13s\n", "NAME", "TYPE", "BITS", "BYTES");
	printf("%-31s %-6s %14" PRIu64 " %13" PRIu64 "\n", where,
	       type_name(&shape), shape.bits, shape.bytes);
	return 0;
}

int run_list(const struct command *command)
{
	struct listing listing = { .json = given(command, JSON) };

	check(bitbloom_list(given(command, ALL) ? BITBLOOM_LIST_ALL_OWNERS : 0,
			    list_one, &listing));
	list_end(&listing);
	return EXIT_DONE;
}

static void describe_filter(struct json_object *report,
			    const struct bitbloom_info *info)
{
	static const char *const kinds[] = { "plain", "grow", "counting",
					     "window" };
	const struct bitbloom_shape *shape = &info->shape;
	uint64_t room = shape->capacity > shape->keys ?
				shape->capacity - shape->keys :
				0;

	json_object_object_add(report, "fill",
			       json_real((double)info->bits_set / shape->bits, 4));
	json_object_object_add(report, "kind",
			       json_object_new_string(kinds[shape->kind]));
	if (shape->window_ns)
		json_object_object_add(report, "window_seconds",
				       json_real(shape->window_ns / 1e9, 15));
	/* A textbook filter promises neither. */
	json_object_object_add(report, "capacity",
			       shape->capacity ?
				       json_object_new_uint64(shape->capacity) :
				       NULL);
	json_object_object_add(report, "error_rate",
			       shape->error_rate ?
				       json_real(shape->error_rate, 15) :
				       NULL);
	json_add_number(report, "keys", shape->keys);
	json_add_number(report, "estimated_keys", info->estimated_keys);
	json_object_object_add(report, "current_error_rate",
			       json_real(info->current_error_rate, 4));
	json_object_object_add(report, "room",
			       shape->capacity && shape->kind !=
							  BITBLOOM_KIND_GROW ?
				       json_object_new_uint64(room) :
				       NULL);
	json_add_number(report, "excluded", shape->excluded);
	json_add_number(report, "tables", shape->tables);
	json_add_number(report, "hashes", shape->hashes);
	json_add_number(report, "cache_lines_per_key", shape->probes);
	json_add_number(report, "seed", shape->seed);
}

int run_info(const struct command *command)
{
	struct bitbloom *object = open_object(command->arguments[0], 0);
	struct json_object *report;
	struct bitbloom_info info;

	check(bitbloom_info(object, &info));
	report = describe_shape(command->arguments[0], &info.shape);
	if (info.shape.type == BITBLOOM_TYPE_BLOOM || info.shape.key_kind)
		json_object_object_add(report, "key_kind",
				       json_object_new_string(
					       key_kinds[info.shape.key_kind]));
	json_add_number(report, "bits_set", info.bits_set);
	if (info.shape.type == BITBLOOM_TYPE_BLOOM) {
		describe_filter(report, &info);
	} else {
		json_add_number(report, "bits_free",
				info.shape.bits - info.bits_set);
		json_add_number(report, "cursor", info.shape.cursor);
		describe_disk(report, &info.shape, info.bits_set);
	}
	print_report(given(command, JSON), report);
	return check(bitbloom_close(object));
}
