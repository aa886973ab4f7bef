// SPDX-License-Identifier: GPL-2.0-only
/* Loads only if the exported API gives the right answers on tests/cli/module's objects. */
#include <linux/bitbloom.h>
#include <linux/module.h>

static int failures;

static void check(long expected, long seen, const char *call)
{
	if (expected != seen) {
		pr_err("%s gave %ld, not %ld\n", call, seen, expected);
		failures++;
	}
}

#define EXPECT(expected, call) check(expected, call, #call)

static void try_filter(struct bitbloom *words)
{
	EXPECT(1, bitbloom_test(words, "four", 4));
	EXPECT(1, bitbloom_test(words, "seven", 5));
	EXPECT(0, bitbloom_test(words, "five", 4));
	EXPECT(0, bitbloom_add(words, "six", 3));
	EXPECT(1, bitbloom_add(words, "six", 3));
	EXPECT(-EMSGSIZE, bitbloom_test(words, "", 0));
	EXPECT(-EMEDIUMTYPE, bitbloom_add_address(words, "\1\2\3\4", 4));
	EXPECT(-EMEDIUMTYPE, bitbloom_mark(words, 0, 1, true));
	EXPECT(-EMEDIUMTYPE, bitbloom_test_block(words, 0));
}

static void try_bitmap(struct bitbloom *blocks)
{
	u64 start;

	EXPECT(0, bitbloom_mark(blocks, 2, 3, true));
	EXPECT(1, bitbloom_test_block(blocks, 4));
	EXPECT(-ERANGE, bitbloom_mark(blocks, 9, 2, true));
	EXPECT(-EBUSY,
	       bitbloom_alloc(blocks, &(struct bitbloom_request){ .count = 1 },
			      &start));
	EXPECT(-EMEDIUMTYPE, bitbloom_test(blocks, "four", 4));
}

static void try(const char *name, void (*calls)(struct bitbloom *))
{
	struct bitbloom *hold = bitbloom_get(name, BITBLOOM_HOLD_WRITE);

	EXPECT(0, PTR_ERR_OR_ZERO(hold));
	if (IS_ERR(hold))
		return;
	calls(hold);
	bitbloom_put(hold);
}

static int __init test_api_init(void)
{
	EXPECT(-ENOENT, PTR_ERR(bitbloom_get("none", 0)));
	EXPECT(-EINVAL, PTR_ERR(bitbloom_get("words", ~0U)));
	EXPECT(-EINVAL,
	       PTR_ERR(bitbloom_get("a-name-of-more-than-thirty-one-letters", 0)));
	try("words", try_filter);
	try("blocks", try_bitmap);
	return failures ? -EDOM : 0;
}

static void __exit test_api_exit(void)
{
}

module_init(test_api_init);
module_exit(test_api_exit);

MODULE_DESCRIPTION("Try bitbloom's exported API");
MODULE_LICENSE("GPL");
