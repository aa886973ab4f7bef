// SPDX-License-Identifier: GPL-2.0-only
/* Prefixes and paths against naive models, on every back end. */
#include <arpa/inet.h>

#include "keys.h"
#include "place.h"
#include "random.h"
#include "saved.h"

#define ENTRIES 300
#define SPEC(kind, ...) \
	(&(struct bitbloom_bloom_spec){ .keys = kind, .has_seed = 1, __VA_ARGS__ })

static bool contains(const struct bitbloom_prefix *outer,
		     const struct bitbloom_prefix *inner)
{
	for (int bit = 0; bit < outer->length; bit++)
		if ((outer->address[bit / 8] ^ inner->address[bit / 8]) &
		    0x80 >> bit % 8)
			return false;
	return outer->length <= inner->length;
}

/* Few bits are set, so that prefixes often nest and nearly nest. */
static struct bitbloom_prefix random_prefix(int shortest)
{
	struct bitbloom_prefix prefix = {
		.length = shortest + random_below(129 - shortest)
	};
	int first = random_below(2) ? 96 : 0;

	if (first)
		memset(prefix.address + 10, 0xff, 2);
	for (int flips = 0; flips < 5; flips++) {
		int bit = first + random_below(128 - first);

		prefix.address[bit / 8] ^= 0x80 >> bit % 8;
	}
	return prefix;
}

TEST_F(place, prefixes_cover_as_the_model_says)
{
	struct bitbloom_prefix entries[ENTRIES];
	struct bitbloom *twin;
	int covered = 0;

	for (int i = 0; i < ENTRIES; i++)
		entries[i] = random_prefix(104);
	entries[0] = (struct bitbloom_prefix){ { 0x20 }, 3 };
	ASSERT_OK(bitbloom_bloom_create(self->where,
					SPEC(BITBLOOM_KEYS_IP, .capacity = ENTRIES),
					0, &self->object));
	ASSERT_OK(bitbloom_bloom_create(
		NULL, SPEC(BITBLOOM_KEYS_IP, .capacity = ENTRIES), 0, &twin));
	ASSERT_OK(bitbloom_bloom_add_array(self->object, entries,
					   sizeof(*entries), ENTRIES, NULL, NULL));
	ASSERT_OK(bitbloom_bloom_add_array(twin, entries, sizeof(*entries),
					   ENTRIES, NULL, NULL));
	ASSERT_OK(reopen(self));
	EXPECT_TRUE(save_alike(self->object, twin));
	bitbloom_close(twin);

	for (int i = 0; i < 5000; i++) {
		struct bitbloom_prefix key = random_prefix(i % 2 ? 128 : 0);
		bool expected = false;

		for (int entry = 0; entry < ENTRIES; entry++)
			expected |= contains(&entries[entry], &key);
		ASSERT_EQ(expected,
			  bitbloom_bloom_test(self->object, &key, sizeof(key)));
		covered += expected;
	}
	EXPECT_GT(covered, 500);
	EXPECT_LT(covered, 4500);
	EXPECT_EQ(-EILSEQ,
		  bitbloom_bloom_add(self->object, "192.168.100.100/24  ", 20));
	EXPECT_NE(NULL, strstr(bitbloom_last_error(), "bitbloom_prefix"));
}

/* A plain spelling in @plain, ending in '/', and another in @noisy. */
static void random_path(char *plain, char *noisy, int least)
{
	static const char *const names[] = { "a", "ab", "b", ".a", "...", "é" };
	static const char *const slashes[] = { "/", "/", "//", "/./" };

	*plain = *noisy = '\0';
	for (int depth = least + random_below(4); depth; depth--) {
		const char *name = names[random_below(ARRAY_SIZE(names))];

		strcat(strcat(plain, "/"), name);
		strcat(strcat(noisy, slashes[random_below(4)]), name);
	}
	strcat(plain, "/");
}

TEST_F(place, paths_cover_as_the_model_says)
{
	static char entries[ENTRIES][64];
	char plain[64], noisy[64];
	int covered = 0;

	ASSERT_OK(bitbloom_bloom_create(self->where,
					SPEC(BITBLOOM_KEYS_PATH,
					     .capacity = ENTRIES),
					0, &self->object));
	for (int i = 0; i < ENTRIES; i++) {
		random_path(entries[i], noisy, 3);
		strcat(noisy, i % 2 ? "/" : "");
		ASSERT_GE(bitbloom_bloom_add(self->object, noisy, strlen(noisy)),
			  0);
	}
	ASSERT_OK(reopen(self));
	for (int i = 0; i < 5000; i++) {
		bool expected = false;

		random_path(plain, noisy, 2);
		for (int entry = 0; entry < ENTRIES; entry++)
			expected |= entry % 2 ? !strncmp(entries[entry], plain,
							 strlen(entries[entry])) :
						!strcmp(entries[entry], plain);
		ASSERT_EQ(expected, bitbloom_bloom_test(self->object, noisy,
							strlen(noisy)));
		covered += expected;
	}
	EXPECT_GT(covered, 300);
}

TEST_F(place, a_bad_path_ends_a_batch)
{
	struct bitbloom_key keys[] = { { "/a", 2 },
				       { "/b/", 3 },
				       { "/b/../c", 7 },
				       { "/d", 2 } };
	static char deep[5000];
	size_t done;

	ASSERT_OK(bitbloom_bloom_create(self->where,
					SPEC(BITBLOOM_KEYS_PATH, .capacity = 9),
					0, &self->object));
	EXPECT_EQ(-EILSEQ,
		  bitbloom_bloom_add_keys(self->object, keys, 4, NULL, &done));
	EXPECT_EQ(2, done);
	EXPECT_EQ(-EILSEQ,
		  bitbloom_bloom_test_keys(self->object, keys, 4, NULL, &done));
	EXPECT_EQ(2, done);

	for (size_t i = 0; i < sizeof(deep); i++)
		deep[i] = "/x"[i % 2];
	EXPECT_EQ(-EILSEQ, bitbloom_bloom_add(self->object, deep, 2 * 129));
	EXPECT_EQ(-EILSEQ, bitbloom_bloom_add(self->object, deep, 5000));
	EXPECT_EQ(0, bitbloom_bloom_add(self->object, deep, 2 * 128 + 1));
	EXPECT_EQ(1, bitbloom_bloom_test(self->object, deep, 4096));
	EXPECT_EQ(-EILSEQ, bitbloom_bloom_test(self->object, deep, 4097));
	EXPECT_EQ(0, bitbloom_bloom_test(self->object, deep, 2 * 127));
}

/* Entries are in 8000::/1 and lookups in 4000::/2, so every hit is false. */
TEST_F_TIMEOUT(place, the_rate_holds_for_each_lookup_with_every_length_in_use, 120)
{
	struct bitbloom_prefix prefix = {};
	struct bitbloom_info info;
	uint64_t hits = 0;
	int added = 0, result;

	ASSERT_OK(bitbloom_bloom_create(self->where,
					SPEC(BITBLOOM_KEYS_IP, .capacity = 5000,
					     .error_rate = 0.02),
					0, &self->object));
	do {
		random_bytes(prefix.address, 16);
		prefix.address[0] |= 0x80;
		prefix.length = added % 128 + 1;
		result = bitbloom_bloom_add(self->object, &prefix,
					    sizeof(prefix));
	} while (result >= 0 && ++added);
	EXPECT_EQ(-ENOSPC, result);
	EXPECT_GE(added, 5000);

	prefix.length = 128;
	for (int i = 0; i < 20000; i++) {
		random_bytes(prefix.address, 16);
		prefix.address[0] = prefix.address[0] % 64 + 64;
		hits += bitbloom_bloom_test(self->object, &prefix,
					    sizeof(prefix));
	}
	ASSERT_OK(bitbloom_info(self->object, &info));
	EXPECT_TRUE(info.current_error_rate <= 0.02);
	EXPECT_LE(hits, hits_allowed(0.02 * 20000));
}

TEST(a_range_becomes_exactly_its_addresses)
{
	struct bitbloom_prefix prefixes[BITBLOOM_MAX_PREFIXES];
	const char *widest = "::1-ffff:ffff:ffff:ffff:ffff:ffff:ffff:fffe";
	char text[64];

	for (int round = 0; round < 2000; round++) {
		uint64_t first = random_below(1ULL << 32),
			 last = first + random_size((1ULL << 32) - first) - 1;
		int size = sprintf(text, "%s - ",
				   inet_ntoa((struct in_addr){ htonl(first) }));
		int count;

		strcpy(text + size, inet_ntoa((struct in_addr){ htonl(last) }));
		count = bitbloom_parse_addresses(text, strlen(text), prefixes);
		for (int i = 0; i < count; i++) {
			uint64_t span = 1ULL << (128 - prefixes[i].length);
			uint32_t start;

			memcpy(&start, prefixes[i].address + 12, 4);
			ASSERT_EQ(first, ntohl(start));
			ASSERT_EQ(0, first % span);
			first += span;
		}
		ASSERT_EQ(last + 1, first);
	}
	EXPECT_EQ(254,
		  bitbloom_parse_addresses(widest, strlen(widest), prefixes));
}

TEST_HARNESS_MAIN
