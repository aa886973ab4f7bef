// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Algebra whose result may replace one of its inputs while others write to it. */
#include <stdlib.h>
#include <unistd.h>

#include "backend.h"
#include "device.h"
#include "error.h"

#define ATTEMPTS 20

/**
 * struct merge - a call of bitbloom_combine_into()
 * @to: where the result goes
 * @flags: the caller's
 * @how: the operator
 * @inputs: their locations
 * @count: of them
 * @file: the lock on @to, if that is a file to replace
 * @version: of @to, if that is a kernel object among the inputs
 */
struct merge {
	struct bb_location to;
	unsigned int flags;
	enum bitbloom_operator how;
	const char *const *inputs;
	size_t count;
	struct bb_file file;
	u64 version;
};

static uid_t owner_of(const struct bitbloom_name *name)
{
	return name->flags ? name->owner : geteuid();
}

static bool reads_its_target(const struct merge *merge)
{
	const struct bitbloom_name *target = &merge->to.name;
	struct bb_location from;

	for (size_t i = 0; i < merge->count; i++)
		if (!bb_locate(merge->inputs[i], 0, 0, &from) &&
		    !strcmp(from.name.text, target->text) &&
		    owner_of(&from.name) == owner_of(target))
			return true;
	return false;
}

/* Before anything is read: keep other writers out, or be able to notice them. */
static int guard_target(struct merge *merge)
{
	int err = 0;

	if (!(merge->flags & BITBLOOM_REPLACE))
		return 0;
	if (merge->to.kind == BB_IN_FILE)
		err = bb_file_lock(merge->to.text, true, &merge->file);
	else if (reads_its_target(merge))
		err = bb_device_version(&merge->to, &merge->version);
	return err == -ENOENT ? 0 : err;
}

/* A file that is loaded whole keeps no descriptor, so there may be any number. */
static int open_input(const char *where, struct bitbloom **input)
{
	struct bb_location from;

	if (!bb_locate(where, 0, 0, &from) && from.kind == BB_IN_FILE)
		return bb_local_open(where, true, input);
	return bitbloom_open(where, 0, input);
}

static int combine_inputs(const struct merge *merge, struct bitbloom **result)
{
	struct bitbloom **inputs = calloc(merge->count + 1, sizeof(*inputs));
	int err = 0;

	if (!inputs)
		return bb_out_of_memory();
	for (size_t i = 0; !err && i < merge->count; i++)
		err = open_input(merge->inputs[i], &inputs[i]);
	if (!err)
		err = bitbloom_combine(merge->how, inputs, merge->count, result);
	for (size_t i = 0; i < merge->count; i++)
		bitbloom_close(inputs[i]);
	free(inputs);
	return err;
}

static int replace_target(const struct bb_image *image, void *data)
{
	struct merge *merge = data;

	return merge->file.path ?
		       bb_file_rewrite(&merge->file, image) :
		       bb_device_update(&merge->to, image, merge->version);
}

static int attempt(struct merge merge)
{
	struct bitbloom *result = NULL;
	int dropped = guard_target(&merge) ?: combine_inputs(&merge, &result);
	int err = dropped < 0 ? dropped : 0;

	if (!err && (merge.file.path || merge.version))
		err = result->backend->hold(result, replace_target, &merge);
	else if (!err)
		err = bitbloom_save(result, merge.to.text, merge.flags);
	bitbloom_close(result);
	bb_file_release(&merge.file);
	return err ?: dropped;
}

int bitbloom_combine_into(const char *where, unsigned int flags,
			  enum bitbloom_operator how, const char *const *inputs,
			  size_t count)
{
	struct merge merge = { .flags = flags,
			       .how = how,
			       .inputs = inputs,
			       .count = count };
	int err = bb_locate(where, flags, BITBLOOM_REPLACE, &merge.to) ?: -ESTALE;

	for (int i = 0; err == -ESTALE && i < ATTEMPTS; i++)
		err = attempt(merge);
	return err;
}
