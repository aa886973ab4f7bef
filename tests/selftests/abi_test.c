// SPDX-License-Identifier: GPL-2.0-only
/* The rules that every command follows, and what each refuses. */
#include "device.h"

FIXTURE(command)
{
	int fd;
	uint32_t words[1024];
};

FIXTURE_VARIANT(command)
{
	unsigned long number;
	uint32_t size;
	int unbound;
};

#define COMMAND(name, argument, unbound)                                     \
	FIXTURE_VARIANT_ADD(command, name)                                   \
	{                                                                    \
		BITBLOOM_IOC_##name, sizeof(struct bitbloom_ioc_##argument), \
			unbound                                              \
	}

/* The last column is the result for zeros on a descriptor that is not bound. */
COMMAND(REASON, reason, 0);
COMMAND(CREATE, create, -EINVAL);
COMMAND(OPEN, name, -EINVAL);
COMMAND(DESTROY, name, -EINVAL);
COMMAND(LIST, name, -ENOENT);
COMMAND(SWAP, swap, -EINVAL);
COMMAND(INFO, info, -EBADFD);
COMMAND(SAVE, save, -EBADFD);
COMMAND(FLUSH, flush, -EBADFD);
COMMAND(TEST_BITS, bits, -EBADFD);
COMMAND(SET_BITS, bits, -EBADFD);
COMMAND(CLEAR_BITS, bits, -EBADFD);
COMMAND(SET_RANGES, ranges, -EBADFD);
COMMAND(CLEAR_RANGES, ranges, -EBADFD);
COMMAND(COUNT, count, -EBADFD);
COMMAND(RUNS, runs, -EBADFD);
COMMAND(ALLOC, alloc, -EBADFD);
COMMAND(FREE, free, -EBADFD);
COMMAND(ADD_KEYS, keys, -EBADFD);
COMMAND(TEST_KEYS, keys, -EBADFD);
COMMAND(REMOVE_KEYS, keys, -EBADFD);
COMMAND(EXCLUDE_KEYS, keys, -EBADFD);

FIXTURE_SETUP(command)
{
	self->fd = open_device();
}

FIXTURE_TEARDOWN(command)
{
	close(self->fd);
}

TEST_F(command, follows_the_size_and_flag_rules)
{
	EXPECT_EQ(-EFAULT, call(self->fd, variant->number, NULL));

	self->words[0] = variant->size - 1;
	EXPECT_EQ(-EINVAL, call(self->fd, variant->number, self->words));
	EXPECT_TRUE(reason_has(self->fd, "size"));

	self->words[0] = variant->size;
	EXPECT_EQ(variant->unbound, call(self->fd, variant->number, self->words));
	self->words[0] = variant->size + 64;
	EXPECT_EQ(variant->unbound, call(self->fd, variant->number, self->words));

	self->words[1] = 1U << 31;
	EXPECT_EQ(-EINVAL, call(self->fd, variant->number, self->words));
	EXPECT_TRUE(reason_has(self->fd, "flags"));

	self->words[1] = 0;
	self->words[variant->size / 4 + 3] = 1;
	EXPECT_EQ(-E2BIG, call(self->fd, variant->number, self->words));
}

TEST(unknown_commands)
{
	int fd = open_device();

	EXPECT_EQ(-ENOTTY, call(fd, BITBLOOM_IOC(0x0f), NULL));
	EXPECT_EQ(-ENOTTY, call(fd, BITBLOOM_IOC(0xff), NULL));
	EXPECT_EQ(-ENOTTY, call(fd, _IOR(BITBLOOM_IOC_TYPE, 1, int), NULL));
}

TEST(a_read_only_descriptor_changes_nothing)
{
	struct bitbloom_ioc_name name = { .name = name_of("a") };
	int fd = open("/dev/bitbloom", O_RDONLY);

	ASSERT_GE(create("a", bitmap_of(9)), 0);
	EXPECT_EQ(0, CALL(fd, OPEN, &name));
	EXPECT_EQ(-EBADF, set_one(fd, 1));
	EXPECT_EQ(0, test_one(fd, 1));
	EXPECT_EQ(-EBADF, CALL(fd, DESTROY, &name));
	EXPECT_EQ(0, destroy("a"));
}

static bool refused(const struct bitbloom_header *header, size_t size,
		    const char *words)
{
	struct bitbloom_ioc_create argument = { .image = POINTER(header),
						.image_size = size };
	int fd = open_device();

	return CALL(fd, CREATE, &argument) == -EINVAL &&
	       reason_has(fd, words) && !close(fd);
}

#define EXPECT_REFUSED(base, field, value, words)                     \
	do {                                                          \
		header = base;                                        \
		header.field = value;                                 \
		EXPECT_TRUE(refused(&header, sizeof(header), words)); \
	} while (0)

TEST(malformed_headers)
{
	struct bitbloom_header header;

	EXPECT_REFUSED(bitmap_of(9), type, 0, "type");
	EXPECT_REFUSED(bitmap_of(9), table.bits, 0, "bits");
	EXPECT_REFUSED(bitmap_of(9), table.bits, htole64(BITBLOOM_MAX_BITS + 1),
		       "bits");
	EXPECT_REFUSED(bitmap_of(9), cursor, htole64(9), "cursor");
	EXPECT_REFUSED(bitmap_of(9), seed, 1, "filter's fields");
	EXPECT_REFUSED(bitmap_of(9), sequence, 1, "sequence");
	EXPECT_REFUSED(bitmap_of(9), block_size, htole32(1000), "power of two");
	EXPECT_REFUSED(bitmap_of(1ULL << 32), block_size, htole32(1 << 30),
		       "2^62");
	EXPECT_REFUSED(bitmap_of(9), flags, htole32(2), "flag");
	EXPECT_REFUSED(bitmap_of(9), reserved[0], 1, "reserved");
	EXPECT_REFUSED(bitmap_of(9), table.reserved[1], 1, "reserved");
	EXPECT_REFUSED(filter_of(9, 0), table.probes, 0, "probes");
	EXPECT_REFUSED(filter_of(9, 0), table.probes, htole32(65), "probes");
	EXPECT_REFUSED(filter_of(9, 0), table.lanes, htole32(3), "lanes");
	EXPECT_REFUSED(filter_of(9, 0), table.lanes, htole32(16), "lanes");
	EXPECT_REFUSED(filter_of(9, 0), table.bits, htole64(513), "512");
	EXPECT_REFUSED(filter_of(9, 0), table.count, htole64(10), "capacity");
	EXPECT_REFUSED(filter_of(9, 0), error_rate, -1, "rate");
	EXPECT_REFUSED(filter_of(9, 0), kind, htole32(4), "kind");
	EXPECT_REFUSED(filter_of(9, 0), kind, htole32(BITBLOOM_KIND_WINDOW),
		       "window");
	EXPECT_REFUSED(filter_of(9, 0), kind, htole32(BITBLOOM_KIND_COUNTING),
		       "full_at");
	EXPECT_REFUSED(filter_of(9, 0), more_tables, -1, "cover the header");
	EXPECT_REFUSED(filter_of(9, 0), more_allocated, htole32(1), "tables");
	EXPECT_REFUSED(filter_of(9, 0), whitelist_after, htole32(2), "whitelist");
	EXPECT_REFUSED(filter_of(9, 0), levels[0][0], 1, "levels");
	EXPECT_REFUSED(bitmap_of(9), keys, htole32(BITBLOOM_KEYS_IPV4), "2^32");
}

TEST(malformed_images)
{
	struct {
		struct bitbloom_header header;
		uint8_t bits[65];
	} image = { bitmap_of(9), { 0, 2 } };

	EXPECT_TRUE(refused(&image.header, sizeof(image.header) - 1, "header"));
	EXPECT_TRUE(
		refused(&image.header, sizeof(image.header) + 65, "more than"));
	EXPECT_TRUE(refused(&image.header, sizeof(image.header) + 64,
			    "past the end"));
	EXPECT_EQ(-EFAULT, load("", memcpy(fenced(200), &image, 200), 256, 0));
}

TEST(malformed_segments)
{
	struct {
		struct bitbloom_header header;
		struct bitbloom_table more[2];
	} window = { filter_of(9, 0) };
	struct {
		struct bitbloom_header header;
		uint8_t bits[64];
		uint32_t records;
	} listed = { filter_of(1, 0),
		     .records = htole32(BITBLOOM_MAX_EXCLUDED + 1) };

	window.header.kind = htole32(BITBLOOM_KIND_WINDOW);
	window.header.window_ns = htole64(BITBLOOM_MIN_WINDOW_NS);
	window.header.more_tables = htole32(2);
	window.header.more_allocated = htole32(2);
	window.more[0] = window.header.table;
	window.more[1] = filter_of(8, 0).table;
	EXPECT_TRUE(refused(&window.header, sizeof(window), "one shape"));

	listed.header.whitelist_after = htole32(1);
	EXPECT_TRUE(refused(&listed.header, sizeof(listed), "whitelist's counts"));
}

TEST(reserved_fields)
{
	struct bitbloom_ioc_info info = { .reserved = 1 };
	int fd = create("", filter_of(9, 0));

	EXPECT_EQ(-EINVAL, CALL(fd, INFO, &info));
	EXPECT_TRUE(reason_has(fd, "reserved"));
}

TEST(malformed_names)
{
	struct bitbloom_name name = name_of("0123456789012345678901234567890");

	EXPECT_EQ(-ENOENT, open_name(name));
	name.text[31] = 'x';
	EXPECT_EQ(-EINVAL, open_name(name));
	name.text[3] = '\0';
	EXPECT_EQ(-EINVAL, open_name(name));
	EXPECT_EQ(-EINVAL, open_name(name_of("a.b")));
	EXPECT_EQ(-EINVAL, open_name((struct bitbloom_name){ 2, 0, "a" }));
	EXPECT_EQ(-EINVAL, open_name((struct bitbloom_name){ 0, 5, "a" }));
	EXPECT_EQ(-EINVAL, open_name((struct bitbloom_name){ BITBLOOM_NAME_OWNER,
							     -1, "a" }));
}

TEST(malformed_requests)
{
	const struct bitbloom_request requests[] = {
		{ .count = 0 },
		{ 1, .align = 3 },
		{ 1, .policy = 4 },
		{ 1, .flags = 2 },
		{ 1, .goal = 1 },
		{ 1, .policy = BITBLOOM_BEST_FIT, .flags = BITBLOOM_ALLOC_GOAL },
	};
	const char *words[] = { "at least 1", "power of two", "policy",
				"flag",	      "goal",	      "goal" };
	struct bitbloom_ioc_alloc *alloc = fenced(getpagesize());
	int fd = create("", bitmap_of(100));

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		alloc->request = requests[i];
		EXPECT_EQ(-EINVAL, CALL(fd, ALLOC, alloc));
		EXPECT_TRUE(reason_has(fd, words[i]));
	}
	alloc->request =
		(struct bitbloom_request){ 1, 100, .flags = BITBLOOM_ALLOC_GOAL };
	EXPECT_EQ(-ERANGE, CALL(fd, ALLOC, alloc));
	alloc->request = (struct bitbloom_request){ UINT64_MAX,
						    .align = 1ULL << 63 };
	EXPECT_EQ(-ENOSPC, CALL(fd, ALLOC, alloc));

	/* A valid one whose answer could not be delivered. */
	alloc->request = (struct bitbloom_request){ .count = 1 };
	ASSERT_EQ(0, mprotect(alloc, getpagesize(), PROT_READ));
	EXPECT_EQ(-EFAULT, call(fd, BITBLOOM_IOC_ALLOC, alloc));
	EXPECT_EQ(0, count_set(fd));
}

TEST_HARNESS_MAIN
