// SPDX-License-Identifier: GPL-2.0-only
/* The commands that treat bitmaps and filters alike. */
#include <linux/capability.h>
#include <linux/cred.h>

#include "core/name.h"
#include "ioctl.h"
#include "names.h"

/* Every name from userspace comes through here, and so ownership is enforced. */
static int read_name(struct bb_call *call, const struct bitbloom_name *from,
		     bool may_be_empty, struct bb_name *name)
{
	size_t length = strnlen(from->text, sizeof(from->text));

	if (from->flags & ~BITBLOOM_NAME_OWNER || (from->owner && !from->flags))
		return bb_invalid(
			call,
			"a name's flags must be BITBLOOM_NAME_OWNER if it has an owner, else zero");
	if (length == sizeof(from->text) ||
	    memchr_inv(from->text + length, 0, sizeof(from->text) - length) ||
	    (length ? !bb_name_valid(from->text) : !may_be_empty))
		return bb_invalid(
			call,
			"a name must be 1 to 31 of [A-Za-z0-9_-], padded with NULs");

	memcpy(name->text, from->text, sizeof(name->text));
	name->owner = from->flags ? make_kuid(current_user_ns(), from->owner) :
				    current_euid();
	if (!uid_valid(name->owner))
		return bb_invalid(call, "the owner is not a user ID");
	return uid_eq(name->owner, current_euid()) || capable(CAP_SYS_ADMIN) ?
		       0 :
		       -EPERM;
}

static struct bb_object *get_named(struct bb_call *call,
				   const struct bitbloom_name *from)
{
	struct bb_name name;
	int err = read_name(call, from, false, &name);

	return err ? ERR_PTR(err) : bb_names_get(&name);
}

/* Bind the descriptor to the object that @produce references, if it is free. */
static int bind_file(struct bb_call *call,
		     struct bb_object *(*produce)(struct bb_call *))
{
	struct bb_file *file = call->file;
	struct bb_object *object;

	if (mutex_lock_killable(&file->bind_lock))
		return -EINTR;
	object = file->object ? ERR_PTR(-EISCONN) : produce(call);
	if (!IS_ERR(object)) {
		/* Pairs with bb_file_object(). */
		smp_store_release(&file->object, object);
	}
	mutex_unlock(&file->bind_lock);
	return PTR_ERR_OR_ZERO(object);
}

/* Refuse what is bound to fail before any memory is taken for it. */
static int check_create(struct bb_call *call, const struct bb_name *name)
{
	const struct bitbloom_ioc_create *create = &call->create;
	struct bb_object *holder;

	if (!create->if_version != !(create->flags & BITBLOOM_CREATE_IF_VERSION))
		return bb_invalid(call, "if_version and its flag go together");
	if (create->flags || !name->text[0])
		return 0;
	holder = bb_names_get(name);
	if (IS_ERR(holder))
		return 0;
	bb_object_put(holder);
	return -EEXIST;
}

static struct bb_object *create_object(struct bb_call *call)
{
	const struct bitbloom_ioc_create *create = &call->create;
	struct bb_object *object;
	struct bb_store *store;
	struct bb_name name;
	int err = read_name(call, &create->name, true, &name) ?:
			  check_create(call, &name);

	if (err)
		return ERR_PTR(err);
	store = bb_store_load(name.owner, u64_to_user_ptr(create->image),
			      create->image_size, &call->why);
	if (IS_ERR(store))
		return ERR_CAST(store);

	if (create->if_version)
		object = bb_names_update(&name, store, create->if_version);
	else if (name.text[0])
		object = bb_names_create(&name, store,
					 create->flags & BITBLOOM_CREATE_REPLACE);
	else
		object = bb_object_new(&name, store) ?: ERR_PTR(-ENOMEM);
	bb_store_put(store);
	return object;
}

int bb_ioctl_create(struct bb_call *call)
{
	return bind_file(call, create_object);
}

static struct bb_object *open_object(struct bb_call *call)
{
	return get_named(call, &call->name.name);
}

int bb_ioctl_open(struct bb_call *call)
{
	return bind_file(call, open_object);
}

int bb_ioctl_destroy(struct bb_call *call)
{
	struct bb_name name;

	return read_name(call, &call->name.name, false, &name) ?:
		       bb_names_destroy(&name);
}

int bb_ioctl_list(struct bb_call *call)
{
	struct bitbloom_name *cursor = &call->name.name;
	bool everyone = call->name.flags & BITBLOOM_LIST_ALL_OWNERS;
	struct bb_name name;
	kuid_t owner;
	int err = read_name(call, cursor, true, &name);

	if (err)
		return err;
	if (everyone && !capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (everyone && !cursor->flags)
		name.owner = GLOBAL_ROOT_UID;

	owner = name.owner;
	if (!bb_names_next(&name) || !(everyone || uid_eq(name.owner, owner)))
		return -ENOENT;
	memcpy(cursor->text, name.text, sizeof(cursor->text));
	if (everyone) {
		cursor->flags = BITBLOOM_NAME_OWNER;
		cursor->owner = from_kuid_munged(current_user_ns(), name.owner);
	}
	return 0;
}

int bb_ioctl_swap(struct bb_call *call)
{
	struct bb_object *a, *b;
	int err;

	a = get_named(call, &call->swap.names[0]);
	if (IS_ERR(a))
		return PTR_ERR(a);
	b = get_named(call, &call->swap.names[1]);
	err = PTR_ERR_OR_ZERO(b);
	if (!err) {
		err = uid_eq(a->name.owner, b->name.owner) ?
			      bb_object_swap(a, b) :
			      -EXDEV;
		bb_object_put(b);
	}
	bb_object_put(a);
	return err == -EIDRM ? -ENOENT : err;
}

int bb_ioctl_info(struct bb_call *call)
{
	struct bitbloom_ioc_info *info = &call->info;
	struct bb_view view;

	if (info->reserved)
		return bb_invalid(call, "reserved must be zero");
	do {
		int err = bb_view_begin(call->object, 0, &view);

		if (err)
			return err;
		/* If it is growing, the sequence will say so. */
		info->out_image_size = data_race(view.store->image.size);
		info->out_sequence = view.sequence;
		info->out_version = atomic64_read(&call->object->version);
		bb_store_header(view.store, &info->out_header);
	} while (!bb_view_end(call->object, &view));
	return 0;
}

static int save_store(struct bb_call *call, struct bb_store *store, void *unused)
{
	struct bitbloom_ioc_save *save = &call->save;
	int err;

	save->out_image_size = store->image.size;
	if (save->image_size < store->image.size)
		return -EOVERFLOW;
	/* Only plain bits make sense when half of a racing add is in the copy. */
	bb_store_close(store, store->image.header->kind ||
				      store->image.header->whitelist_after);
	err = bb_store_save(store, u64_to_user_ptr(save->image),
			    save->flags & BITBLOOM_SAVE_SPARSE);
	bb_store_close(store, false);
	return err;
}

int bb_ioctl_save(struct bb_call *call)
{
	return bb_with_store(call, BB_HOLD, 0, save_store, NULL);
}

static int flush_store(struct bb_call *call, struct bb_store *store, void *unused)
{
	bb_store_close(store, true);
	bb_image_flush(&store->image, store->start);
	bb_store_close(store, false);
	return 0;
}

int bb_ioctl_flush(struct bb_call *call)
{
	return bb_with_store(call, BB_WRITE, 0, flush_store, NULL);
}
