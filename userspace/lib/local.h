/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The back end for an image in this process: private memory, or a loaded file. */
#ifndef BB_LOCAL_H
#define BB_LOCAL_H

#include <pthread.h>
#include <sys/single_threaded.h>

#include "backend.h"

/*
 * A filter grows into a new buffer. A reader may still be in the old one, so
 * that gives up its pages but keeps its addresses until the handle is closed.
 */
struct generation {
	struct bb_image image;
	struct generation *older;
};

/**
 * struct local - a handle
 * @object: the common part
 * @now: the buffer
 * @sequence: changes when readers must start again
 * @type: of the object
 * @file: to commit to, if it has a path
 * @fetcher: while the buffer has only the parts of a file that have been needed
 * @lock: held by writers
 * @changed: since the last commit
 * @has_allocated: or tried to
 */
struct local {
	struct bitbloom object;
	struct generation *now;
	u32 sequence;
	u32 type;
	struct bb_file file;
	struct bb_fetcher *fetcher;
	pthread_mutex_t lock;
	bool changed;
	bool has_allocated;
};

static inline struct local *local_of(struct bitbloom *object)
{
	return (struct local *)object;
}

/* Until a second thread is started, which this one would have to do, nobody races. */
static inline void local_lock(struct local *local)
{
	if (!__libc_single_threaded)
		pthread_mutex_lock(&local->lock);
}

static inline void local_unlock(struct local *local)
{
	if (!__libc_single_threaded)
		pthread_mutex_unlock(&local->lock);
}

/* The locked handle, or NULL if the object is not of this type. */
static inline struct local *begin_write(struct bitbloom *object, u32 type)
{
	struct local *local = local_of(object);

	if (local->type != type)
		return NULL;
	local_lock(local);
	return local;
}

static inline int end_write(struct local *local, bool changed, int err)
{
	local->changed |= changed;
	local_unlock(local);
	return err;
}

/* Load what a reader of this @reach will look at. The caller has not locked. */
int bb_local_fetch(struct local *local, enum bb_reach reach, const void *data);

/* For these two, it has. */
void bb_local_restart_readers(struct local *local);
void bb_local_move_to(struct local *local, struct generation *next);

/* The operations of struct bb_backend that are for one type of object. */
int bb_local_count(struct bitbloom *object, u64 *bits_set);
int bb_local_bits(struct bitbloom *object, enum bb_bit_action action,
		  const u64 *bits, size_t count, u8 *before, size_t *done);
int bb_local_ranges(struct bitbloom *object, const struct bitbloom_range *ranges,
		    size_t count, bool value, size_t *done);
int bb_local_take(struct bitbloom *object, u64 from,
		  struct bitbloom_range *runs, size_t count, size_t *done);
int bb_local_alloc(struct bitbloom *object,
		   const struct bitbloom_request *request, u64 *start);
int bb_local_free(struct bitbloom *object, const struct bitbloom_range *ranges,
		  size_t count, u64 *fault);
int bb_local_keys(struct bitbloom *object, enum bb_key_action action,
		  struct bb_keys *keys);
int bb_local_add_key(struct bitbloom *object, const void *key, u32 size);

#endif /* BB_LOCAL_H */
