/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The verbs. Each returns the exit status, or dies. */
#ifndef VERBS_H
#define VERBS_H

#include "text/input.h"
#include "options.h"
#include "text/output.h"

int run_list(const struct command *command);
int run_info(const struct command *command);

int run_save(const struct command *command);
int run_load(const struct command *command);
int run_swap(const struct command *command);
int run_flush(const struct command *command);
int run_destroy(const struct command *command);
int run_union(const struct command *command);
int run_intersect(const struct command *command);
int run_subtract(const struct command *command);
int run_xor(const struct command *command);
int run_compare(const struct command *command);

int run_bitmap_create(const struct command *command);
int run_bitmap_set(const struct command *command);
int run_bitmap_clear(const struct command *command);
int run_bitmap_test(const struct command *command);
int run_bitmap_count(const struct command *command);
int run_bitmap_dump(const struct command *command);
int run_bitmap_alloc(const struct command *command);
int run_bitmap_free(const struct command *command);
int run_bitmap_explain(const struct command *command);

int run_disk_import(const struct command *command);
int run_disk_frag(const struct command *command);
int run_disk_map(const struct command *command);
int run_disk_workload(const struct command *command);
int run_disk_replay(const struct command *command);
int run_disk_track(const struct command *command);
int run_disk_untrack(const struct command *command);

int run_bloom_create(const struct command *command);
int run_bloom_add(const struct command *command);
int run_bloom_test(const struct command *command);
int run_bloom_remove(const struct command *command);
int run_bloom_exclude(const struct command *command);
int run_bloom_explain(const struct command *command);

int run_ints_union(const struct command *command);
int run_ints_intersect(const struct command *command);
int run_ints_subtract(const struct command *command);
int run_ints_once(const struct command *command);
int run_ints_seen(const struct command *command);
int run_top(const struct command *command);
int run_split(const struct command *command);

/* The names of enum bitbloom_keys. */
extern const char *const key_kinds[4];

/* As the library tells a file from a name in the kernel. */
bool is_file(const char *where);

/* Steps that several verbs share. They die if they fail. */

struct bitbloom *open_object(const char *where, unsigned int flags);

/* The same, for an object of this @type; @shape may be NULL. */
struct bitbloom *open_typed(const char *where, unsigned int flags,
			    enum bitbloom_type type,
			    struct bitbloom_shape *shape);

/*
 * Call before opening the first argument to change it by standard input. Whoever feeds
 * a pipe may have to write to that file first, as in "bitmap alloc | bitmap free".
 */
void await_input(const struct command *command);

/* The command's first argument. */
struct bitbloom *open_bitmap(const struct command *command, unsigned int flags);

enum bitbloom_policy parse_policy(const char *name);

/* --block-size, or 0 if it was not given. */
uint32_t parse_block_size(const struct command *command, uint32_t least);

/* -z, --field, --delimiter and --header. */
struct layout parse_layout(const struct command *command);

/* --memory, or 0 if it was not given. */
uint64_t parse_memory(const struct command *command);

/* Find out before a long job that its first argument cannot be created. */
void refuse_to_overwrite(const struct command *command);

/* Save @object as the command's first argument, and close it. */
int finish_creating(const struct command *command, struct bitbloom *object);

/*
 * Commit and close what @input was applied to, and close that. If it stopped
 * early, say why, and that @done of these @items were @applied.
 */
void finish_changing(struct bitbloom *object, struct input *input,
		     uint64_t done, const char *item, const char *applied);

/* Print what a test selected, close both, and give the exit status. */
int finish_testing(const struct command *command, struct bitbloom *object,
		   struct input *input, const struct listing *selected);

#endif /* VERBS_H */
