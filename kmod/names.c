// SPDX-License-Identifier: GPL-2.0-only
#include <linux/err.h>

#include "names.h"

/* Never held while waiting for an object, so one user cannot stall the rest. */
static DEFINE_MUTEX(names_lock);
static struct rb_root names = RB_ROOT;

#define node_object(pointer) rb_entry(pointer, struct bb_object, node)

static int compare_name(const void *key, const struct rb_node *node)
{
	const struct bb_name *a = key, *b = &node_object(node)->name;

	if (!uid_eq(a->owner, b->owner))
		return uid_lt(a->owner, b->owner) ? -1 : 1;
	return strcmp(a->text, b->text);
}

static int compare_nodes(struct rb_node *a, const struct rb_node *b)
{
	return compare_name(&node_object(a)->name, b);
}

/* Matches every node after @key, so that the first match is its successor. */
static int compare_after(const void *key, const struct rb_node *node)
{
	return compare_name(key, node) >= 0;
}

struct bb_object *bb_names_get(const struct bb_name *name)
{
	struct rb_node *node;

	mutex_lock(&names_lock);
	node = rb_find(name, &names, compare_name);
	if (node)
		kref_get(&node_object(node)->refs);
	mutex_unlock(&names_lock);
	return node ? node_object(node) : ERR_PTR(-ENOENT);
}

/* Enter @object, or find the one with its name. Either gains a reference. */
static struct bb_object *enter(struct bb_object *object)
{
	struct rb_node *node;

	mutex_lock(&names_lock);
	node = rb_find_add(&object->node, &names, compare_nodes);
	if (node)
		object = node_object(node);
	kref_get(&object->refs);
	mutex_unlock(&names_lock);
	return object;
}

struct bb_object *bb_names_create(const struct bb_name *name,
				  struct bb_store *store, bool replace)
{
	struct bb_object *object = bb_object_new(name, store);
	struct bb_object *holder;
	int err;

	if (!object)
		return ERR_PTR(-ENOMEM);
	/* If the holder is destroyed before we lock it, the name is free again. */
	do {
		holder = enter(object);
		if (holder == object)
			return object;
		err = replace ? bb_object_replace(holder, store, 0) : -EEXIST;
		if (err)
			bb_object_put(holder);
	} while (err == -EIDRM);

	bb_object_put(object);
	return err ? ERR_PTR(err) : holder;
}

struct bb_object *bb_names_update(const struct bb_name *name,
				  struct bb_store *store, u64 if_version)
{
	struct bb_object *object = bb_names_get(name);
	int err;

	if (IS_ERR(object))
		return object;
	err = bb_object_replace(object, store, if_version);
	if (!err)
		return object;
	bb_object_put(object);
	return ERR_PTR(err == -EIDRM ? -ENOENT : err);
}

/* Under the object's lock. Leaves the table's reference to the caller. */
static int unname(struct bb_object *object)
{
	int err;

	mutex_lock(&names_lock);
	err = bb_object_mark_destroyed(object);
	if (!err)
		rb_erase(&object->node, &names);
	mutex_unlock(&names_lock);
	return err;
}

int bb_names_destroy(const struct bb_name *name)
{
	struct bb_object *object = bb_names_get(name);
	int err;

	if (IS_ERR(object))
		return PTR_ERR(object);
	err = PTR_ERR_OR_ZERO(bb_object_lock(object, 0));
	if (!err) {
		err = unname(object);
		bb_object_unlock(object);
	}
	if (!err)
		bb_object_put(object);
	bb_object_put(object);
	return err == -EIDRM ? -ENOENT : err;
}

bool bb_names_next(struct bb_name *name)
{
	struct rb_node *node;

	mutex_lock(&names_lock);
	node = rb_find_first(name, &names, compare_after);
	if (node)
		*name = node_object(node)->name;
	mutex_unlock(&names_lock);
	return node;
}

void bb_names_destroy_all(void)
{
	struct bb_object *object, *next;

	rbtree_postorder_for_each_entry_safe(object, next, &names, node) {
		bb_object_put(object);
		cond_resched();
	}
}
