// SPDX-License-Identifier: GPL-2.0-only
/* Calls that the tool never makes, since it checks its arguments first. */
#include "place.h"

#define SPEC(...) ((struct bitbloom_bloom_spec){ .has_seed = 1, __VA_ARGS__ })

#define EXPECT_REFUSED(code, words, call)                             \
	do {                                                          \
		EXPECT_EQ(-code, call);                               \
		EXPECT_NE(NULL, strstr(bitbloom_last_error(), words)) \
		TH_LOG("%s", bitbloom_last_error());                  \
	} while (0)

static int create(struct bitbloom_bloom_spec spec)
{
	struct bitbloom *filter;

	return bitbloom_bloom_create(NULL, &spec, 0, &filter) ?:
		       bitbloom_close(filter);
}

TEST(locations_and_sizes)
{
	struct bitbloom *object;

	EXPECT_REFUSED(EINVAL, "flag",
		       bitbloom_open("a.bb", BITBLOOM_REPLACE, &object));
	EXPECT_REFUSED(EINVAL, "not NULL", bitbloom_open(NULL, 0, &object));
	EXPECT_REFUSED(EINVAL, "pass NULL",
		       bitbloom_bitmap_create("a", 9, BITBLOOM_ANONYMOUS,
					      &object));
	EXPECT_REFUSED(EINVAL, "neither a name", bitbloom_swap("a b", "c"));
	EXPECT_REFUSED(EINVAL, "root's objects",
		       bitbloom_bpf_hold("a.bb", 0, NULL));
	EXPECT_REFUSED(EINVAL, "neither a name",
		       bitbloom_bpf_hold("a b", 0, NULL));
	EXPECT_REFUSED(EINVAL, "0 bits",
		       bitbloom_bitmap_create(NULL, 0, 0, &object));
	EXPECT_REFUSED(EINVAL, "operator",
		       bitbloom_combine(BITBLOOM_UNION, NULL, 0, &object));
	EXPECT_REFUSED(EBADF, "the input", bitbloom_read_stream(-1, &object));

	EXPECT_REFUSED(EINVAL, "no capacity",
		       create(SPEC(.capacity = 9, .bits = 9)));
	EXPECT_REFUSED(EINVAL, "hashes must", create(SPEC(.bits = 9)));
	EXPECT_REFUSED(EINVAL, "bits must", create(SPEC(.hashes = 3)));
	EXPECT_REFUSED(EINVAL, "error rate",
		       create(SPEC(.capacity = 9, .error_rate = 1)));
	EXPECT_REFUSED(EINVAL, "at least 1", create(SPEC()));
}

TEST_F(place, calls_on_a_bitmap)
{
	struct bitbloom_range none = {};
	struct bitbloom_explanation lookup;
	uint64_t start;

	ASSERT_OK(bitbloom_bitmap_create(self->where, 9, 0, &self->object));
	EXPECT_REFUSED(EINVAL, "at least 1",
		       bitbloom_bitmap_set_ranges(self->object, &none, 1, NULL));
	EXPECT_REFUSED(EINVAL, "at least 1",
		       bitbloom_bitmap_alloc(self->object,
					     &(struct bitbloom_request){},
					     &start));
	EXPECT_REFUSED(EINVAL, "RUNS_FREE or",
		       bitbloom_bitmap_runs(self->object, 8, 0, &none, 1, NULL));
	EXPECT_REFUSED(EMEDIUMTYPE, "is a bitmap",
		       bitbloom_bloom_explain(self->object, "a", 1, &lookup));
	EXPECT_EQ(0, bitbloom_bitmap_set(self->object, 3));
	EXPECT_EQ(1, bitbloom_bitmap_clear(self->object, 3));
	EXPECT_EQ(0, bitbloom_bitmap_clear(self->object, 3));
}

TEST_F(place, calls_on_a_filter)
{
	struct bitbloom_key key = { "a", 1 };

	ASSERT_OK(bitbloom_bloom_create(self->where, &SPEC(.capacity = 9), 0,
					&self->object));
	EXPECT_REFUSED(ENOTSUP, "no counters",
		       bitbloom_bloom_remove_keys(self->object, &key, 1, NULL,
						  NULL));
}

/* A handle on a file has a copy of its own. */
TEST_F(place, a_destroy_reaches_only_handles_on_that_kernel_object)
{
	bool kernel = self->where && !strchr(self->where, '.');
	struct bitbloom *nameless;

	ASSERT_OK(bitbloom_bitmap_create(NULL, 9, kernel ? BITBLOOM_ANONYMOUS : 0,
					 &nameless));
	ASSERT_OK(bitbloom_clone(nameless, &self->object));
	if (self->where) {
		ASSERT_OK(bitbloom_save(nameless, self->where, 0) ?:
				  bitbloom_close(self->object));
		ASSERT_OK(bitbloom_open(self->where, 0, &self->object) ?:
				  bitbloom_destroy(self->where));
	}
	EXPECT_EQ(kernel ? -EIDRM : 0, bitbloom_bitmap_test(self->object, 1));
	EXPECT_EQ(0, bitbloom_bitmap_test(nameless, 1));
	bitbloom_close(nameless);
}

/* Of two filters that each have @keys, and share none. */
static int combine(enum bitbloom_operator how, struct bitbloom_bloom_spec a,
		   struct bitbloom_bloom_spec b, int keys)
{
	struct bitbloom *inputs[2], *result = NULL;
	int err;

	if (bitbloom_bloom_create(NULL, &a, 0, &inputs[0]) ||
	    bitbloom_bloom_create(NULL, &b, 0, &inputs[1]))
		abort();
	for (int i = 0; i < 2 * keys; i++) {
		char key[16];

		bitbloom_bloom_add(inputs[i % 2], key, sprintf(key, "/%d/", i));
	}
	err = bitbloom_combine(how, inputs, 2, &result);
	bitbloom_close(result);
	bitbloom_close(inputs[0]);
	bitbloom_close(inputs[1]);
	return err;
}

#define EXPECT_UNLIKE(words, a, b) \
	EXPECT_REFUSED(EMEDIUMTYPE, words, combine(BITBLOOM_UNION, a, b, 0))

TEST(algebra_names_the_difference)
{
	struct bitbloom_bloom_spec paths = SPEC(.capacity = 9,
						.keys = BITBLOOM_KEYS_PATH);
	struct bitbloom_bloom_spec counting =
		SPEC(.capacity = 1000, .kind = BITBLOOM_KIND_COUNTING);
	struct bitbloom *inputs[2], *result;

	EXPECT_UNLIKE("kind of key", SPEC(.capacity = 9), paths);
	EXPECT_UNLIKE("capacity", SPEC(.capacity = 9), SPEC(.capacity = 8));
	EXPECT_UNLIKE("error rate", SPEC(.capacity = 9),
		      SPEC(.capacity = 9, .error_rate = 0.011));
	EXPECT_UNLIKE("hashes", SPEC(.bits = 9, .hashes = 1),
		      SPEC(.bits = 9, .hashes = 2));
	EXPECT_REFUSED(EDOM, "cover other keys",
		       combine(BITBLOOM_INTERSECT, paths, paths, 1));
	EXPECT_REFUSED(EOVERFLOW, "over the capacity",
		       combine(BITBLOOM_UNION, counting, counting, 900));

	ASSERT_OK(bitbloom_bitmap_create(NULL, 9, 0, &inputs[0]));
	ASSERT_OK(bitbloom_bloom_create(NULL, &paths, 0, &inputs[1]));
	EXPECT_REFUSED(EMEDIUMTYPE, "type",
		       bitbloom_combine(BITBLOOM_UNION, inputs, 2, &result));
}

TEST(huge_jobs)
{
	static char bytes[3 << 20];
	struct bitbloom_key key = { bytes, sizeof(bytes) };
	struct bitbloom_split *split;
	struct bitbloom_top *top;

	ASSERT_OK(bitbloom_top_create(BITBLOOM_MIN_MEMORY, &top));
	EXPECT_REFUSED(EMSGSIZE, "limit", bitbloom_top_add(top, &key, 1, NULL));
	EXPECT_REFUSED(EINVAL, "parts must",
		       bitbloom_split_create("parts", 0, '\n', &split));
	EXPECT_REFUSED(ENOTDIR, "cannot make",
		       bitbloom_split_create("/dev/null/parts", 1, '\n', &split));
	EXPECT_REFUSED(ENOTDIR, "cannot open",
		       bitbloom_split_create("/dev/null", 1, '\n', &split));
}

TEST(a_line_too_long_for_an_address)
{
	struct bitbloom_prefix prefixes[BITBLOOM_MAX_PREFIXES];
	char line[300];

	EXPECT_EQ(1, bitbloom_parse_addresses(line,
					      sprintf(line, "%-200s# a", "::1"),
					      prefixes));
	EXPECT_REFUSED(EINVAL, "too long",
		       bitbloom_parse_addresses(line,
						sprintf(line, "%-200sa", "::1"),
						prefixes));
}

TEST_HARNESS_MAIN
