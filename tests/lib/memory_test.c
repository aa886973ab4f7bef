// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each allocation of a job fails in turn. The job must say so, and leak nothing.
 * The linker sends the library's allocations through the wrappers here.
 */
#include <sys/mman.h>

#include "place.h"

static int countdown;
static void (*before_mapping)(void);

static bool fails(void)
{
	errno = countdown && !--countdown ? ENOMEM : 0;
	return errno;
}

#define WRAP(type, name, failure, parameters, ...)                     \
	type __real_##name parameters;                                 \
	type __wrap_##name parameters                                  \
	{                                                              \
		return fails() ? failure : __real_##name(__VA_ARGS__); \
	}

WRAP(void *, malloc, NULL, (size_t size), size)
WRAP(void *, calloc, NULL, (size_t count, size_t size), count, size)
WRAP(char *, realpath, NULL, (const char *path, char *to), path, to)

int __wrap_asprintf(char **text, const char *format, ...)
{
	va_list arguments;
	int size;

	va_start(arguments, format);
	size = fails() ? -1 : vasprintf(text, format, arguments);
	va_end(arguments);
	return size;
}

void *__real_mmap64(void *at, size_t size, int access, int flags, int fd,
		    off_t offset);

void *__wrap_mmap64(void *at, size_t size, int access, int flags, int fd,
		    off_t offset)
{
	void (*interloper)(void) = fd < 0 ? NULL : before_mapping;

	if (interloper) {
		before_mapping = NULL;
		interloper();
	}
	return fails() ? MAP_FAILED :
			 __real_mmap64(at, size, access, flags, fd, offset);
}

static int errors(int result)
{
	return result < 0 ? result : 0;
}

static int use_a_filter(const char *where, const char *other)
{
	struct bitbloom_bloom_spec spec = { 4, .kind = BITBLOOM_KIND_GROW };
	struct bitbloom *filter = NULL, *copy = NULL;
	struct bitbloom_explanation lookup = {};
	int err =
		bitbloom_bloom_create(where, &spec, BITBLOOM_REPLACE, &filter) ?:
			bitbloom_bloom_add_array(filter, "abcdefghijklmnop", 1, 16, NULL, NULL) ?:
			bitbloom_bloom_exclude_keys(filter, &(struct bitbloom_key){ "z", 1 }, 1, NULL, NULL) ?:
			bitbloom_bloom_explain(filter, "p", 1, &lookup) ?:
			bitbloom_clone(filter, &copy)			?:
			bitbloom_commit(filter);

	free(lookup.probes);
	bitbloom_close(copy);
	return bitbloom_close(filter) ?: err ?: !lookup.found;
}

/* Dense, and large enough to be mapped, and fetched from a file. */
static int use_a_bitmap(const char *where, const char *other)
{
	const struct bitbloom_range all = { 0, 1 << 27 },
				    some[] = { { 9, 1 }, { 1, 1 } };
	struct bitbloom *bitmap = NULL, *copy = NULL, *again = NULL;
	uint64_t set = 0;
	int err = bitbloom_bitmap_create(NULL, all.count, 0, &bitmap)	    ?:
			  bitbloom_bitmap_set_ranges(bitmap, &all, 1, NULL) ?:
			  bitbloom_bitmap_free(bitmap, some, 2)		    ?:
			  bitbloom_clone(bitmap, &copy);

	if (!err && where)
		err = bitbloom_save(copy, where, BITBLOOM_REPLACE) ?:
			      bitbloom_open(where, 0, &again);
	if (!err)
		err = bitbloom_bitmap_count(again ?: copy, &set) ?:
			      set != all.count - 2;
	bitbloom_close(again);
	bitbloom_close(copy);
	bitbloom_close(bitmap);
	return err;
}

static int combine(const char *where, const char *other)
{
	struct bitbloom *bitmap;

	if (!where)
		return bitbloom_bitmap_create(NULL, 9, 0, &bitmap) ?:
			       bitbloom_close(bitmap);
	bitbloom_destroy(where);
	return bitbloom_bitmap_create(where, 9, BITBLOOM_REPLACE, &bitmap) ?:
		       bitbloom_close(bitmap)				   ?:
		       bitbloom_open(where, BITBLOOM_WRITE, &bitmap)	   ?:
		       bitbloom_close(bitmap)				   ?:
		       bitbloom_combine_into(other, BITBLOOM_REPLACE,
					     BITBLOOM_XOR,
					     (const char *[]){ where, where }, 2);
}

static int sort_numbers(const char *where, const char *other)
{
	struct bitbloom_ints *ints = NULL;
	const int64_t *values;
	int err = bitbloom_ints_create(BITBLOOM_INTS_UNION, 0, 0, &ints);

	if (err)
		return err;
	/* A job that has failed goes on saying so. */
	bitbloom_ints_add(ints, (int64_t[]){ 7, -7 }, 2, NULL);
	err = errors(bitbloom_ints_read(ints, &values)) ?: *values != -7;
	bitbloom_ints_free(ints);
	return err;
}

static int count_visits(const struct bitbloom_key *key, uint64_t count,
			void *visits)
{
	++*(int *)visits;
	return 0;
}

/* Keys so long that a few fill the budget, and go to disk. */
static int rank_keys(const char *where, const char *other)
{
	static char bytes[1 << 20] = { [sizeof(bytes) / 2] = 1 };
	struct bitbloom_top *top = NULL;
	int visits = 0, err = bitbloom_top_create(BITBLOOM_MIN_MEMORY, &top);

	if (err)
		return err;
	for (int i = 0; i < 8; i++)
		bitbloom_top_add(top,
				 &(struct bitbloom_key){ bytes + i,
							 sizeof(bytes) - 8 },
				 1, &(size_t){ 0 });
	err = bitbloom_top_rank(top,
				&(struct bitbloom_ranking){ .visit = count_visits,
							    .data = &visits });
	bitbloom_top_free(top);
	return err ?: visits != 8;
}

static int split_lines(const char *where, const char *other)
{
	struct bitbloom_split *split;
	int err = bitbloom_split_create("parts", 2, '\n', &split);

	if (!err)
		bitbloom_split_abandon(split);
	return err;
}

TEST_F(place, each_allocation_fails_in_turn)
{
	int (*jobs[])(const char *,
		      const char *) = { use_a_filter, use_a_bitmap, combine,
					sort_numbers, rank_keys,    split_lines };

	/* The last three have no object, and so need only one place. */
	for (size_t job = 0; job < (self->where ? 3 : ARRAY_SIZE(jobs)); job++) {
		int refusals = 0;

		for (int nth = 1; !countdown; nth++) {
			int err;

			countdown = nth;
			err = jobs[job](self->where, self->other);
			refusals += !!err;
			ASSERT_TRUE(!err || (err == -ENOMEM && !countdown))
			TH_LOG("job %zu, allocation %d: %d, %s", job, nth, err,
			       bitbloom_last_error());
		}
		countdown = 0;
		EXPECT_GT(refusals, 0);
	}
}

static uint64_t next_size;

static void replace_it(void)
{
	struct bitbloom *bitmap;

	if (bitbloom_bitmap_create("one", next_size, BITBLOOM_REPLACE, &bitmap) ||
	    bitbloom_close(bitmap))
		abort();
}

/* Only an object in the kernel is mapped, so no other is replaced. */
TEST_F(place, a_load_between_asking_the_size_and_mapping_is_followed)
{
	bool kernel = self->where && !strchr(self->where, '.');
	struct bitbloom_shape shape;

	for (next_size = 9; next_size < 1 << 30; next_size <<= 21) {
		ASSERT_OK(bitbloom_close(self->object));
		ASSERT_OK(bitbloom_bitmap_create(self->where, 1 << 20,
						 BITBLOOM_REPLACE, &self->object));
		before_mapping = replace_it;
		ASSERT_OK(bitbloom_shape(self->object, &shape));
		EXPECT_EQ(kernel ? next_size : 1 << 20, shape.bits);
	}
}

TEST_HARNESS_MAIN
