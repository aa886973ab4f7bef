// SPDX-License-Identifier: GPL-2.0-only
/* The command table, and the rules that every command's argument follows. */
#include <linux/nospec.h>

#include "ioctl.h"

#define NEEDS_OBJECT BIT(0)
#define HAS_OUTPUT BIT(1)
#define WRITES BIT(2)

struct command {
	int (*run)(struct bb_call *call);
	u32 size;
	u32 traits;
	u32 flags;
};

int bb_with_store(struct bb_call *call, enum bb_access access, u32 type,
		  int (*step)(struct bb_call *, struct bb_store *, void *),
		  void *data)
{
	struct bb_view view;
	int err;

	if (access != BB_READ) {
		struct bb_store *store = bb_object_lock(call->object, type);

		if (IS_ERR(store))
			return PTR_ERR(store);
		if (access == BB_WRITE)
			atomic64_inc(&call->object->version);
		err = bb_interrupted() ? -EINTR : step(call, store, data);
		bb_object_unlock(call->object);
		return err;
	}
	do {
		err = bb_interrupted() ?
			      -EINTR :
			      bb_view_begin(call->object, type, &view);
		if (err)
			return err;
		err = step(call, view.store, data);
	} while (!bb_view_end(call->object, &view));
	return err;
}

static int ioctl_reason(struct bb_call *call)
{
	strscpy_pad(call->reason.out_text, READ_ONCE(call->file->reason) ?: "",
		    sizeof(call->reason.out_text));
	return 0;
}

#define COMMAND(name, argument, function, traits, flags)                        \
	[_IOC_NR(BITBLOOM_IOC_##name)] = {                                      \
		function, sizeof(struct bitbloom_ioc_##argument), traits, flags \
	}
#define REPORTS (NEEDS_OBJECT | HAS_OUTPUT)
#define CHANGES (REPORTS | WRITES)

static const struct command commands[] = {
	COMMAND(REASON, reason, ioctl_reason, HAS_OUTPUT, 0),
	COMMAND(CREATE, create, bb_ioctl_create, WRITES,
		BITBLOOM_CREATE_REPLACE | BITBLOOM_CREATE_IF_VERSION),
	COMMAND(OPEN, name, bb_ioctl_open, 0, 0),
	COMMAND(DESTROY, name, bb_ioctl_destroy, WRITES, 0),
	COMMAND(LIST, name, bb_ioctl_list, HAS_OUTPUT, BITBLOOM_LIST_ALL_OWNERS),
	COMMAND(SWAP, swap, bb_ioctl_swap, WRITES, 0),
	COMMAND(INFO, info, bb_ioctl_info, REPORTS, 0),
	COMMAND(SAVE, save, bb_ioctl_save, REPORTS, BITBLOOM_SAVE_SPARSE),
	COMMAND(FLUSH, flush, bb_ioctl_flush, NEEDS_OBJECT | WRITES, 0),
	COMMAND(TEST_BITS, bits, bb_ioctl_bits, REPORTS, 0),
	COMMAND(SET_BITS, bits, bb_ioctl_bits, CHANGES, 0),
	COMMAND(CLEAR_BITS, bits, bb_ioctl_bits, CHANGES, 0),
	COMMAND(SET_RANGES, ranges, bb_ioctl_ranges, CHANGES, 0),
	COMMAND(CLEAR_RANGES, ranges, bb_ioctl_ranges, CHANGES, 0),
	COMMAND(COUNT, count, bb_ioctl_count, REPORTS, 0),
	COMMAND(RUNS, runs, bb_ioctl_runs, REPORTS,
		BITBLOOM_RUNS_FREE | BITBLOOM_RUNS_TAKE),
	COMMAND(ALLOC, alloc, bb_ioctl_alloc, CHANGES, 0),
	COMMAND(FREE, free, bb_ioctl_free, CHANGES, 0),
	COMMAND(ADD_KEYS, keys, bb_ioctl_keys, CHANGES, 0),
	COMMAND(TEST_KEYS, keys, bb_ioctl_keys, REPORTS, 0),
	COMMAND(REMOVE_KEYS, keys, bb_ioctl_keys, CHANGES, 0),
	COMMAND(EXCLUDE_KEYS, keys, bb_ioctl_keys, CHANGES, 0),
};

static const struct command *find_command(unsigned int number)
{
	unsigned int index = _IOC_NR(number);

	if (number != BITBLOOM_IOC(index) || index >= ARRAY_SIZE(commands))
		return NULL;
	index = array_index_nospec(index, ARRAY_SIZE(commands));
	return commands[index].run ? &commands[index] : NULL;
}

/* The whole union, of which the head is only the start. */
static void *argument_of(struct bb_call *call)
{
	return (void *)call + offsetof(struct bb_call, head);
}

static int read_argument(struct bb_call *call, const struct command *command,
			 void __user *from)
{
	u32 size;
	int err;

	if (get_user(size, (u32 __user *)from))
		return -EFAULT;
	if (size < command->size || size > PAGE_SIZE)
		return bb_invalid(call,
				  "size must be that of the command's struct");
	err = copy_struct_from_user(argument_of(call), command->size, from, size);
	if (err)
		return err;
	if (call->head.flags & ~command->flags)
		return bb_invalid(
			call, "flags has a bit that this command does not know");
	return 0;
}

static int write_argument(struct bb_call *call, const struct command *command,
			  void __user *to)
{
	if (command->traits & HAS_OUTPUT &&
	    copy_to_user(to, argument_of(call), command->size))
		return -EFAULT;
	return 0;
}

static bool writes(const struct bb_call *call, const struct command *command)
{
	return command->traits & WRITES ||
	       (call->number == BITBLOOM_IOC_RUNS &&
		call->head.flags & BITBLOOM_RUNS_TAKE);
}

static int dispatch(struct bb_call *call, fmode_t mode, void __user *argument)
{
	const struct command *command = find_command(call->number);
	int err;

	if (!command)
		return -ENOTTY;
	/* Try the output first, or an extent could be allocated and never told. */
	err = read_argument(call, command, argument) ?:
		      write_argument(call, command, argument);
	if (err)
		return err;
	if (command->traits & NEEDS_OBJECT && !call->object)
		return -EBADFD;
	if (writes(call, command) && !(mode & FMODE_WRITE))
		return -EBADF;

	err = command->run(call);
	/*
	 * The object has changed, and this is the only record of how. A page that was
	 * just written can fail again only for want of memory, or if the caller has
	 * taken it away; the first is worth another try.
	 */
	if (write_argument(call, command, argument) &&
	    write_argument(call, command, argument))
		return -EFAULT;
	return err;
}

long bb_ioctl(struct file *filp, unsigned int number, unsigned long address)
{
	struct bb_file *file = filp->private_data;
	struct bb_call call;
	int err;

	call.file = file;
	call.object = bb_file_object(file);
	call.number = number;
	call.why = NULL;

	err = dispatch(&call, filp->f_mode, (void __user *)address);
	if (err)
		WRITE_ONCE(file->reason, call.why);
	return err;
}
