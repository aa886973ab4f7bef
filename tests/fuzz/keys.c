// SPDX-License-Identifier: GPL-2.0-only
/* Addresses and paths. What is accepted must go in, and be found; libc must agree. */
#include <arpa/inet.h>
#include <string.h>

#include "require.h"

static struct bitbloom *empty_filter(enum bitbloom_keys keys)
{
	static struct bitbloom *filters[3];

	if (!filters[keys])
		require(!bitbloom_bloom_create(NULL,
					       &(struct bitbloom_bloom_spec){
						       300, .has_seed = 1,
						       .keys = keys },
					       0, &filters[keys]));
	require(!bitbloom_flush(filters[keys]));
	return filters[keys];
}

static void try_addresses(const char *text, size_t size)
{
	struct bitbloom_prefix prefixes[BITBLOOM_MAX_PREFIXES];
	int count = bitbloom_parse_addresses(text, size, prefixes);
	struct bitbloom *filter = empty_filter(BITBLOOM_KEYS_IP);
	char *copy = strndup(text, size);
	uint8_t address[16];

	if (strlen(copy) == size && inet_pton(AF_INET6, copy, address) == 1)
		require(count == 1 && prefixes->length == 128 &&
			!memcmp(address, prefixes->address, 16));
	if (strlen(copy) == size && inet_pton(AF_INET, copy, address) == 1)
		require(count == 1 && !memcmp(address, prefixes->address + 12, 4));
	for (int i = 0; i < count; i++) {
		require(bitbloom_bloom_add(filter, &prefixes[i],
					   sizeof(*prefixes)) >= 0);
		prefixes[i].length = 128;
		require(bitbloom_bloom_test(filter, &prefixes[i],
					    sizeof(*prefixes)) == 1);
	}
	/* And as the raw bytes of a prefix. */
	if (bitbloom_bloom_add(filter, text, size) >= 0)
		require(bitbloom_bloom_test(filter, text, size) == 1);
	free(copy);
}

static void try_path(const char *text, size_t size)
{
	struct bitbloom *filter = empty_filter(BITBLOOM_KEYS_PATH);
	char below[2 + BITBLOOM_MAX_PATH_SIZE + 2] = "/.";

	if (bitbloom_bloom_add(filter, text, size) < 0)
		return;
	require(*text == '/' && !memmem(text, size, "/../", 4) &&
		bitbloom_bloom_test(filter, text, size) == 1);
	memcpy(mempcpy(below + 2, text, size), "/x", 2);
	if (size + 4 <= BITBLOOM_MAX_PATH_SIZE)
		require(bitbloom_bloom_test(
				filter, below,
				size + (text[size - 1] == '/' ? 4 : 2)) == 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	try_addresses((const char *)data, size);
	try_path((const char *)data, size);
	return 0;
}
