/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * libbitbloom: block bitmaps and Bloom filters in the kernel, in a file or in
 * private memory, through one interface.
 *
 * A location, always called @where, says which:
 *
 *   NULL           private memory, or with BITBLOOM_ANONYMOUS a nameless object
 *                  in the kernel
 *   "name"         the caller's object in the kernel; "1000:name" is user 1000's
 *   "has/slash.bb" a file: anything with a '/' or a '.'
 *
 * Functions return 0 or more on success and a negative errno on failure, with
 * the meanings in <linux/bitbloom.h>; a damaged file is -EBADMSG.
 * bitbloom_last_error() then has a sentence for the user.
 *
 * A batch that fails keeps what came before the failure and stores how much
 * that was in *@done. Any other failure changes nothing. @done and arrays of
 * results may be NULL.
 *
 * Threads may share a handle. Lookups never wait for writers.
 */
#ifndef BITBLOOM_H
#define BITBLOOM_H

#include <linux/bitbloom.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct bitbloom;

/* Open for changing. For a file, other writers wait until it is closed. */
#define BITBLOOM_WRITE (1U << 0)
/* Replace, atomically, whatever is at the location. */
#define BITBLOOM_REPLACE (1U << 1)
/* With a NULL location: in the kernel, until the handle is closed. */
#define BITBLOOM_ANONYMOUS (1U << 2)
/* See BITBLOOM_IMAGE_WRITES_ONLY. */
#define BITBLOOM_WRITES_ONLY (1U << 3)

#define BITBLOOM_DEFAULT_ERROR_RATE 0.01
/* For addresses and paths, where a false positive may drop or deny something. */
#define BITBLOOM_DEFAULT_COVER_RATE 1e-6
#define BITBLOOM_MIN_ERROR_RATE 1e-15
#define BITBLOOM_DEFAULT_FIRST_CAPACITY 100000

const char *bitbloom_version(void);

/* Why this thread's last failed call failed. It may quote the caller's text. */
const char *bitbloom_last_error(void);

/*
 * The instructions that batches run on: "avx512", "avx2", "portable" or
 * "scalar". All give the same bits. The fastest here is the default;
 * bitbloom_use_simd() fails with -ENOTSUP for one that it lacks.
 */
const char *bitbloom_simd(void);
int bitbloom_use_simd(const char *name);

/* Any object */

int bitbloom_open(const char *where, unsigned int flags,
		  struct bitbloom **object);

/* An empty object that can be combined with @model. */
int bitbloom_create_like(const char *where, struct bitbloom *model,
			 unsigned int flags, struct bitbloom **object);

/* Write a file's changes to disk, atomically. Elsewhere they are live already. */
int bitbloom_commit(struct bitbloom *object);

/* Commit, and release the handle whether or not that worked. NULL is allowed. */
int bitbloom_close(struct bitbloom *object);

/*
 * Copy @object, as it is at one moment, to a name or a file. Saving to a name
 * is loading into the kernel. Like any writer of a file this waits for the
 * others, so do not save onto a file that you have open with BITBLOOM_WRITE.
 */
int bitbloom_save(struct bitbloom *object, const char *where, unsigned int flags);

/* Copy @object into private memory. */
int bitbloom_clone(struct bitbloom *object, struct bitbloom **copy);

/* The file format on a pipe or socket. Reading goes to the end of the stream. */
int bitbloom_write_stream(struct bitbloom *object, int fd);
int bitbloom_read_stream(int fd, struct bitbloom **copy);

/* Clear every bit, the key count and the cursor. */
int bitbloom_flush(struct bitbloom *object);

/* 1 or 0. */
int bitbloom_exists(const char *where);

/* Exchange two names or two files atomically. */
int bitbloom_swap(const char *a, const char *b);

/* Remove a name, or a file that bitbloom wrote. */
int bitbloom_destroy(const char *where);

/*
 * Call @visit with the location of each object in the kernel, in order, until
 * it returns non-zero; returns that. @flags: BITBLOOM_LIST_ALL_OWNERS.
 */
int bitbloom_list(unsigned int flags,
		  int (*visit)(const char *where, void *data), void *data);

/**
 * struct bitbloom_shape - what is known of an object without reading its bits
 * @type: bitmap or Bloom filter
 * @key_kind: what its keys mean
 * @kind: of filter
 * @window_ns: of a window filter
 * @tables: that lookups read
 * @excluded: keys in its whitelist
 * @bits: how many it has
 * @bytes: of memory, with a bitmap's summary. The kernel takes a little more.
 * @cursor: where next fit starts
 * @block_size: bytes that a bit stands for, or 0
 * @writes_only: see BITBLOOM_IMAGE_WRITES_ONLY
 * @capacity: keys that it takes, in each window or before it grows again; 0 for
 *	a textbook filter
 * @keys: that use that up; an estimate for a counting filter
 * @error_rate: promised; 0 for a textbook filter
 * @seed: of the hash
 * @hashes: bits for each key
 * @probes: cache lines for each key
 */
struct bitbloom_shape {
	enum bitbloom_type type;
	enum bitbloom_keys key_kind;
	enum bitbloom_kind kind;
	uint64_t window_ns;
	uint32_t tables;
	uint32_t excluded;
	uint64_t bits;
	uint64_t bytes;
	uint64_t cursor;
	uint32_t block_size;
	int writes_only;
	uint64_t capacity;
	uint64_t keys;
	double error_rate;
	uint32_t seed;
	uint32_t hashes;
	uint32_t probes;
};

/**
 * struct bitbloom_info - that, and what the bits say
 * @shape: as above
 * @bits_set: how many
 * @estimated_keys: distinct keys, judging by the bits
 * @current_error_rate: the chance that an absent key is found now
 */
struct bitbloom_info {
	struct bitbloom_shape shape;
	uint64_t bits_set;
	uint64_t estimated_keys;
	double current_error_rate;
};

int bitbloom_shape(struct bitbloom *object, struct bitbloom_shape *shape);
int bitbloom_info(struct bitbloom *object, struct bitbloom_info *info);

/*
 * Copy the first @size bytes of a table, or as many as it has, and give its length
 * in *@bits. Bit N is bit N % 8 of byte N / 8. Tables are numbered from 0, a bitmap
 * has one, and past the last comes -ERANGE.
 */
int bitbloom_peek(struct bitbloom *object, uint32_t table, void *bytes,
		  size_t size, uint64_t *bits);

enum bitbloom_operator {
	BITBLOOM_UNION,
	BITBLOOM_INTERSECT,
	BITBLOOM_SUBTRACT,
	BITBLOOM_XOR,
};

/*
 * Combine objects, left to right, into a new one in private memory. Fails with
 * -EMEDIUMTYPE if they differ in type, size, block size or seed, with -ENOTSUP for
 * subtraction or xor of filters, and with -EOVERFLOW for a union past capacity.
 * Filters that grow or expire, and intersections with prefixes or directories,
 * are -EDOM. Whitelists are dropped, and the call returns how many keys they had.
 */
int bitbloom_combine(enum bitbloom_operator how, struct bitbloom *const *inputs,
		     size_t count, struct bitbloom **result);

/*
 * The same from locations to a location. With BITBLOOM_REPLACE, @where may be
 * one of the inputs, and what others write to it meanwhile is not lost; a
 * kernel object that never stops changing gives -ESTALE.
 */
int bitbloom_combine_into(const char *where, unsigned int flags,
			  enum bitbloom_operator how, const char *const *inputs,
			  size_t count);

/* Sizes of two sets: exact for bitmaps, and estimates for filters. */
struct bitbloom_comparison {
	uint64_t a, b, either, both, only_a, only_b;
};

/* Fails as a union would, except that capacity does not matter. */
int bitbloom_compare(struct bitbloom *a, struct bitbloom *b,
		     struct bitbloom_comparison *sizes);

/* Bitmaps */

int bitbloom_bitmap_create(const char *where, uint64_t bits, unsigned int flags,
			   struct bitbloom **bitmap);

/* One whose bits stand for a disk's blocks. Also takes BITBLOOM_WRITES_ONLY. */
int bitbloom_disk_create(const char *where, uint64_t blocks, uint32_t block_size,
			 unsigned int flags, struct bitbloom **bitmap);

/* An exact set of IPv4 addresses: block N is the address whose number is N. */
int bitbloom_ipv4_create(const char *where, unsigned int flags,
			 struct bitbloom **bitmap);

/* Each returns what the bit was before, so set is an atomic test-and-set. */
int bitbloom_bitmap_test(struct bitbloom *bitmap, uint64_t bit);
int bitbloom_bitmap_set(struct bitbloom *bitmap, uint64_t bit);
int bitbloom_bitmap_clear(struct bitbloom *bitmap, uint64_t bit);

int bitbloom_bitmap_test_bits(struct bitbloom *bitmap, const uint64_t *bits,
			      size_t count, uint8_t *before, size_t *done);
int bitbloom_bitmap_set_bits(struct bitbloom *bitmap, const uint64_t *bits,
			     size_t count, uint8_t *before, size_t *done);
int bitbloom_bitmap_clear_bits(struct bitbloom *bitmap, const uint64_t *bits,
			       size_t count, uint8_t *before, size_t *done);

int bitbloom_bitmap_set_ranges(struct bitbloom *bitmap,
			       const struct bitbloom_range *ranges,
			       size_t count, size_t *done);
int bitbloom_bitmap_clear_ranges(struct bitbloom *bitmap,
				 const struct bitbloom_range *ranges,
				 size_t count, size_t *done);

int bitbloom_bitmap_count(struct bitbloom *bitmap, uint64_t *bits_set);

/*
 * List up to @count runs of set bits, or of clear ones with BITBLOOM_RUNS_FREE,
 * from block @from on. Fewer in *@done means that the end was reached.
 * BITBLOOM_RUNS_TAKE also clears them, and misses no racing write.
 */
int bitbloom_bitmap_runs(struct bitbloom *bitmap, unsigned int flags,
			 uint64_t from, struct bitbloom_range *runs,
			 size_t count, size_t *done);

/* Count the set bits in each of @count spans of @span blocks, from block 0. */
int bitbloom_bitmap_occupancy(struct bitbloom *bitmap, uint64_t span,
			      uint64_t *used, size_t count);

#define BITBLOOM_ORDERS 41

/**
 * struct bitbloom_free_space - how a bitmap's free blocks are cut up
 * @blocks: that are free
 * @extents: maximal runs of them
 * @largest: of those
 * @order_extents: at index N, the extents of 2^N to 2^(N+1) - 1 blocks
 * @order_blocks: the blocks in those
 */
struct bitbloom_free_space {
	uint64_t blocks;
	uint64_t extents;
	uint64_t largest;
	uint64_t order_extents[BITBLOOM_ORDERS];
	uint64_t order_blocks[BITBLOOM_ORDERS];
};

int bitbloom_bitmap_free_space(struct bitbloom *bitmap,
			       struct bitbloom_free_space *space);

int bitbloom_bitmap_alloc(struct bitbloom *bitmap,
			  const struct bitbloom_request *request,
			  uint64_t *start);

/* In any order. Frees all of them or, if a block is free already, none. */
int bitbloom_bitmap_free(struct bitbloom *bitmap,
			 const struct bitbloom_range *ranges, size_t count);

/* Bloom filters */

/**
 * struct bitbloom_bloom_spec - a filter to make
 * @capacity: distinct keys that it must take
 * @error_rate: false positives for each lookup, at most; 0 for the default
 * @bits: with @hashes and instead of the two above, the textbook filter
 * @hashes: bits for each key
 * @seed: used if @has_seed; otherwise it is random
 * @has_seed: see @seed
 * @keys: what they mean: bytes, ip or path
 * @kind: a growing filter takes @capacity as its first, and needs none
 * @window_ns: for BITBLOOM_KIND_WINDOW
 */
struct bitbloom_bloom_spec {
	uint64_t capacity;
	double error_rate;
	uint64_t bits;
	uint32_t hashes;
	uint32_t seed;
	int has_seed;
	enum bitbloom_keys keys;
	enum bitbloom_kind kind;
	uint64_t window_ns;
};

struct bitbloom_key {
	const void *data;
	size_t size;
};

int bitbloom_bloom_create(const char *where,
			  const struct bitbloom_bloom_spec *spec,
			  unsigned int flags, struct bitbloom **filter);

/*
 * Each returns 1 if the key may have been present before the call and 0 if it
 * was not, so add is an atomic test-and-add. A full filter refuses a new key
 * with -ENOSPC.
 */
int bitbloom_bloom_test(struct bitbloom *filter, const void *key, size_t size);
int bitbloom_bloom_add(struct bitbloom *filter, const void *key, size_t size);

/* The same for batches, which are several times faster. */
int bitbloom_bloom_test_keys(struct bitbloom *filter,
			     const struct bitbloom_key *keys, size_t count,
			     uint8_t *found, size_t *done);
int bitbloom_bloom_add_keys(struct bitbloom *filter,
			    const struct bitbloom_key *keys, size_t count,
			    uint8_t *found, size_t *done);

/*
 * Undo one add of each key that is found. Remove only keys that were added: a
 * false positive's counters belong to others. -ENOTSUP unless the filter counts.
 */
int bitbloom_bloom_remove_keys(struct bitbloom *filter,
			       const struct bitbloom_key *keys, size_t count,
			       uint8_t *found, size_t *done);

/*
 * Make these known false positives absent, until they are added. -ENOTSUP unless
 * the keys are bytes, and -ENOSPC once the whitelist is full.
 */
int bitbloom_bloom_exclude_keys(struct bitbloom *filter,
				const struct bitbloom_key *keys, size_t count,
				uint8_t *found, size_t *done);

/* And for an array of keys of one size, such as numbers. */
int bitbloom_bloom_test_array(struct bitbloom *filter, const void *keys,
			      size_t key_size, size_t count, uint8_t *found,
			      size_t *done);
int bitbloom_bloom_add_array(struct bitbloom *filter, const void *keys,
			     size_t key_size, size_t count, uint8_t *found,
			     size_t *done);

/**
 * struct bitbloom_probe - a bit that a lookup reads
 * @digest: the hash that chose it. For a byte key, the low half is jhash().
 * @level: of the entry that would have that hash: a prefix's length, or a
 *	directory's depth; -1 for a file or a byte key
 * @table: that it is in
 * @bit: its number there
 * @set: its value
 */
struct bitbloom_probe {
	uint64_t digest;
	int level;
	uint32_t table;
	uint64_t bit;
	int set;
};

/**
 * struct bitbloom_explanation - a lookup that does not stop at a clear bit
 * @found: what bitbloom_bloom_test() returns
 * @excluded: the key is in the whitelist
 * @count: of @probes
 * @probes: by digest, and then by table; to free()
 */
struct bitbloom_explanation {
	int found;
	int excluded;
	size_t count;
	struct bitbloom_probe *probes;
};

int bitbloom_bloom_explain(struct bitbloom *filter, const void *key, size_t size,
			   struct bitbloom_explanation *explanation);

/* Addresses and BPF */

#define BITBLOOM_MAX_PREFIXES 256

/*
 * Turn a line of a block list into keys for a filter of BITBLOOM_KEYS_IP: an
 * address, a prefix or a range first-last, perhaps with blanks and a '#' or ';'
 * comment. Returns how many, which is 0 for a comment alone, or -EINVAL.
 */
int bitbloom_parse_addresses(const char *text, size_t size,
			     struct bitbloom_prefix prefixes[BITBLOOM_MAX_PREFIXES]);

/*
 * Get the @id by which BPF programs know one of root's objects; see
 * <bitbloom_bpf.h>. Returns a descriptor, and the ID is good until that is
 * closed. @flags: BITBLOOM_WRITE. -ENODEV means that there are no kfuncs.
 */
int bitbloom_bpf_hold(const char *name, unsigned int flags, uint32_t *id);

/*
 * Huge inputs
 *
 * These jobs are exact, run in this process, and stay within @memory bytes and
 * a few MiB more; 0 is the default. What does not fit goes to one nameless file
 * in TMPDIR. A job is for one thread at a time. Once it has run out of disk or
 * memory, every call but the one that frees it fails.
 */

#define BITBLOOM_DEFAULT_MEMORY (1ULL << 30)
#define BITBLOOM_MIN_MEMORY (8ULL << 20)
#define BITBLOOM_INT_MIN (-2147483648LL)
#define BITBLOOM_INT_MAX 4294967295LL

struct bitbloom_ints;

enum bitbloom_ints_job {
	BITBLOOM_INTS_UNION, /* in any input; so, of one, its distinct numbers */
	BITBLOOM_INTS_INTERSECT, /* in every input */
	BITBLOOM_INTS_SUBTRACT, /* in the first input and no other */
	BITBLOOM_INTS_SEEN, /* in the inputs together, so many times */
};

/* For @times, which is 0 for the other jobs. */
#define BITBLOOM_ONCE (1U << 1)
#define BITBLOOM_TWICE (1U << 2)
#define BITBLOOM_MORE (1U << 3)

int bitbloom_ints_create(enum bitbloom_ints_job job, unsigned int times,
			 uint64_t memory, struct bitbloom_ints **ints);

/* Stops with -ERANGE at a value outside BITBLOOM_INT_MIN to BITBLOOM_INT_MAX. */
int bitbloom_ints_add(struct bitbloom_ints *ints, const int64_t *values,
		      size_t count, size_t *done);

/* Call between two inputs. */
int bitbloom_ints_next_input(struct bitbloom_ints *ints);

/*
 * Get the next part of the result, ascending. Returns how many @values there
 * are, and 0 at the end. They are valid until the next call.
 */
int bitbloom_ints_read(struct bitbloom_ints *ints, const int64_t **values);
void bitbloom_ints_free(struct bitbloom_ints *ints);

struct bitbloom_top;

int bitbloom_top_create(uint64_t memory, struct bitbloom_top **top);

/* An eighth of the budget, but from 2 to 16 MiB. */
size_t bitbloom_top_longest_key(const struct bitbloom_top *top);

/* Count keys, which may be empty. Stops with -EMSGSIZE at one that is too long. */
int bitbloom_top_add(struct bitbloom_top *top, const struct bitbloom_key *keys,
		     size_t count, size_t *done);

/**
 * struct bitbloom_ranking - what to do with the counts
 * @limit: how many keys to visit, or 0 for all
 * @visit: is called for each, most frequent first and ties by their bytes, until
 *	it returns non-zero
 * @progress: if not NULL, is told how many bytes of the temporary file have been
 *	read back, of how many written so far
 * @data: for both
 */
struct bitbloom_ranking {
	uint64_t limit;
	int (*visit)(const struct bitbloom_key *key, uint64_t count, void *data);
	void (*progress)(uint64_t done, uint64_t total, void *data);
	void *data;
};

/* Once, after the last add. Returns an error, or what @visit last returned. */
int bitbloom_top_rank(struct bitbloom_top *top,
		      const struct bitbloom_ranking *ranking);
void bitbloom_top_free(struct bitbloom_top *top);

#define BITBLOOM_MAX_PARTS 10000

/* From 0 to @parts - 1; the same on every machine and in every release. */
uint32_t bitbloom_part_of(const void *key, size_t size, uint32_t parts);

struct bitbloom_split;

/*
 * Make @folder/part-0000 and so on, and the folder if it is missing. Fails with
 * -ENOTEMPTY if it has parts already. @terminator is written after each line.
 */
int bitbloom_split_create(const char *folder, uint32_t parts, char terminator,
			  struct bitbloom_split **split);

/* Append each line to its key's part. @lines may be @keys. */
int bitbloom_split_add(struct bitbloom_split *split,
		       const struct bitbloom_key *keys,
		       const struct bitbloom_key *lines, size_t count);

/* Either releases the job. The parts are removed unless it finishes with 0. */
int bitbloom_split_finish(struct bitbloom_split *split);
void bitbloom_split_abandon(struct bitbloom_split *split);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* BITBLOOM_H */
