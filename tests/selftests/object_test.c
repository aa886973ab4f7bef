// SPDX-License-Identifier: GPL-2.0-only
/* Names, save, load and swap, and what mappings see of them. */
#include "device.h"

struct image {
	struct bitbloom_header header;
	uint8_t bits[8192];
};

FIXTURE(objects)
{
	int a, b;
};

FIXTURE_SETUP(objects)
{
	self->a = create("a", bitmap_of(65536));
	self->b = create("b", bitmap_of(100));
	ASSERT_EQ(0, set_one(self->a, 60000));
	ASSERT_EQ(0, set_one(self->b, 2));
}

FIXTURE_TEARDOWN(objects)
{
	destroy("a");
	destroy("b");
}

static const struct image *map(int fd)
{
	return mmap(NULL, sizeof(struct image), PROT_READ, MAP_SHARED, fd, 0);
}

TEST_F(objects, names_outlive_descriptors_and_are_listed_in_order)
{
	struct bitbloom_ioc_name list = {};
	int anonymous = create("", bitmap_of(1));

	close(self->a);
	EXPECT_EQ(1, test_one(open_name(name_of("a")), 60000));
	EXPECT_EQ(-EEXIST, create("a", bitmap_of(1)));

	ASSERT_EQ(0, CALL(anonymous, LIST, &list));
	EXPECT_STREQ("a", list.name.text);
	ASSERT_EQ(0, CALL(anonymous, LIST, &list));
	EXPECT_STREQ("b", list.name.text);
	EXPECT_EQ(-ENOENT, CALL(anonymous, LIST, &list));
	EXPECT_EQ(-EISCONN, CALL(anonymous, OPEN, &list));
}

TEST_F(objects, a_destroyed_object_takes_no_more_calls)
{
	ASSERT_EQ(0, destroy("a"));
	EXPECT_EQ(-ENOENT, destroy("a"));
	EXPECT_GE(create("a", bitmap_of(5)), 0);
	EXPECT_EQ(-EIDRM, set_one(self->a, 1));
	EXPECT_EQ(-EIDRM, test_one(self->a, 1));
}

TEST_F(objects, save_then_load_over_another)
{
	struct image image;
	struct bitbloom_ioc_save save = { .image = POINTER(&image),
					  .image_size = sizeof(image) - 1 };

	EXPECT_EQ(-EOVERFLOW, CALL(self->a, SAVE, &save));
	ASSERT_EQ(sizeof(image), save.out_image_size);
	save.image_size++;
	memset(&image, 0xff, sizeof(image));
	ASSERT_EQ(0, CALL(self->a, SAVE, &save));

	image.header.type = 0;
	EXPECT_EQ(-EINVAL,
		  load("b", &image, sizeof(image), BITBLOOM_CREATE_REPLACE));
	EXPECT_EQ(1, test_one(self->b, 2));
	image.header.type = htole32(BITBLOOM_TYPE_BITMAP);
	ASSERT_GE(load("b", &image, sizeof(image), BITBLOOM_CREATE_REPLACE), 0);
	EXPECT_EQ(1, test_one(self->b, 60000));
	EXPECT_EQ(1, count_set(self->b));
}

TEST_F(objects, a_conditional_load_notices_a_write)
{
	struct bitbloom_header header = bitmap_of(5);
	struct bitbloom_ioc_create update = {
		.flags = BITBLOOM_CREATE_IF_VERSION,
		.name = name_of("a"),
		.image = POINTER(&header),
		.image_size = sizeof(header),
	};
	struct bitbloom_ioc_info info = {};
	int fd = open_device();

	EXPECT_EQ(-EINVAL, CALL(fd, CREATE, &update));
	ASSERT_EQ(0, CALL(self->a, INFO, &info));
	update.if_version = info.out_version;
	ASSERT_EQ(0, set_one(self->a, 1));
	EXPECT_EQ(-ESTALE, CALL(fd, CREATE, &update));
	EXPECT_EQ(2, count_set(self->a));

	ASSERT_EQ(0, CALL(self->a, INFO, &info));
	update.if_version = info.out_version;
	EXPECT_EQ(0, CALL(fd, CREATE, &update));
	EXPECT_EQ(0, count_set(self->a));
}

TEST_F(objects, descriptors_see_a_swap_and_mappings_are_told)
{
	const struct image *image = map(self->a);
	struct bitbloom_ioc_info info = {};

	ASSERT_NE(MAP_FAILED, image);
	ASSERT_EQ(0, CALL(self->a, INFO, &info));
	EXPECT_EQ(-ENOENT, swap_names(name_of("a"), name_of("c")));
	EXPECT_EQ(0, swap_names(name_of("a"), name_of("a")));
	EXPECT_EQ(info.out_sequence, image->header.sequence);

	ASSERT_EQ(0, swap_names(name_of("a"), name_of("b")));
	EXPECT_EQ(1, test_one(self->a, 2));
	EXPECT_EQ(1, test_one(self->b, 60000));
	EXPECT_NE(info.out_sequence, image->header.sequence);
	ASSERT_EQ(0, swap_names(name_of("a"), name_of("b")));
	EXPECT_NE(info.out_sequence, image->header.sequence);
}

TEST_F(objects, a_mapping_is_live_and_outlives_its_object)
{
	const struct image *image = map(self->a);
	int status;

	ASSERT_NE(MAP_FAILED, image);
	ASSERT_EQ(0, set_one(self->a, 9));
	EXPECT_EQ(2, image->bits[1]);

	ASSERT_EQ(0, destroy("a"));
	close(self->a);
	/* Split it and copy it; each piece holds its own reference. */
	ASSERT_EQ(0, munmap((void *)image, getpagesize()));
	if (!fork())
		_exit(image->bits[7500]);
	ASSERT_GT(wait(&status), 0);
	EXPECT_EQ(1, WEXITSTATUS(status));
	EXPECT_EQ(1, image->bits[7500]);
}

TEST_F(objects, a_mapping_cannot_write_or_reach_further)
{
	size_t page = getpagesize();
	void *image = (void *)map(self->a);

	EXPECT_EQ(MAP_FAILED, mmap(NULL, page, PROT_READ | PROT_WRITE,
				   MAP_SHARED, self->a, 0));
	EXPECT_EQ(EACCES, errno);
	EXPECT_EQ(-1, mprotect(image, page, PROT_READ | PROT_WRITE));
	EXPECT_EQ(MAP_FAILED, mremap(image, sizeof(struct image), 64 * page,
				     MREMAP_MAYMOVE));
	EXPECT_EQ(MAP_FAILED,
		  mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, self->b, 0));
	EXPECT_EQ(MAP_FAILED,
		  mmap(NULL, page, PROT_READ, MAP_SHARED, self->b, page));
	EXPECT_EQ(MAP_FAILED, map(open_device()));
	EXPECT_EQ(EBADFD, errno);
}

TEST(a_false_count_cannot_make_a_filter_unloadable)
{
	struct bitbloom_header header = filter_of(1, 0);
	uint8_t image[1024];
	struct bitbloom_ioc_keys keys = { .count = 1,
					  .keys = POINTER("a"),
					  .key_size = 1 };
	struct bitbloom_ioc_save save = { .image = POINTER(image),
					  .image_size = sizeof(image) };
	int fd;

	header.kind = htole32(BITBLOOM_KIND_COUNTING);
	header.table.count = header.table.bits;
	header.table.full_at = htole64(1000);
	fd = create("", header);
	ASSERT_EQ(0, CALL(fd, ADD_KEYS, &keys) ?: CALL(fd, SAVE, &save));
	EXPECT_EQ(0, closed(load("", image, save.out_image_size, 0)));
}

TEST_HARNESS_MAIN
