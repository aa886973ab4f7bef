// SPDX-License-Identifier: GPL-2.0-only
/* Loads only if each digest's low half is what the kernel's jhash() returns. */
#include <linux/module.h>
#include <linux/prandom.h>

#include "core/hash.h"

static int __init test_hash_init(void)
{
	struct rnd_state state;
	u8 bytes[300];

	prandom_seed_state(&state, 1);
	for (u32 round = 0; round < 100000; round++) {
		u32 seed = prandom_u32_state(&state), size = round % 292 + 1;
		const u8 *key = bytes + seed % 8;

		prandom_bytes_state(&state, bytes, size + 8);
		if ((u32)bb_digest(key, size, seed) != jhash(key, size, seed))
			return -EDOM;
	}
	return 0;
}

static void __exit test_hash_exit(void)
{
}

module_init(test_hash_init);
module_exit(test_hash_exit);

MODULE_DESCRIPTION("Compare bitbloom's digest with jhash()");
MODULE_LICENSE("GPL");
