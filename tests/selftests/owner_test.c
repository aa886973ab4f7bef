// SPDX-License-Identifier: GPL-2.0-only
/* Several users on one machine: who may reach what, and who pays for it. */
#include <sys/stat.h>

#include "device.h"

#define ALICE 1001
#define BOB 1002
#define MIB_BITS (8ULL << 20)
#define CGROUP "/sys/fs/cgroup/bitbloom"

static struct bitbloom_name owned(uid_t owner, const char *text)
{
	struct bitbloom_name name = name_of(text);

	name.flags = BITBLOOM_NAME_OWNER;
	name.owner = owner;
	return name;
}

static void become(uid_t user)
{
	if (seteuid(0) || seteuid(user))
		abort();
}

FIXTURE(users)
{
	char limit[32], user_limit[32];
};

FIXTURE_SETUP(users)
{
	ASSERT_GT(read(open(PARAMETERS "limit_mb", O_RDONLY), self->limit, 31),
		  0);
	ASSERT_GT(read(open(PARAMETERS "user_limit_mb", O_RDONLY),
		       self->user_limit, 31),
		  0);
	ASSERT_EQ(0, chmod("/dev/bitbloom", 0666));
}

FIXTURE_TEARDOWN(users)
{
	become(0);
	destroy("mine");
	destroy_name(owned(ALICE, "mine"));
	destroy_name(owned(BOB, "mine"));
	EXPECT_EQ(0, chmod("/dev/bitbloom", 0600));
	EXPECT_TRUE(write_text(PARAMETERS "limit_mb", self->limit));
	EXPECT_TRUE(write_text(PARAMETERS "user_limit_mb", self->user_limit));
}

TEST(the_device_is_for_root_by_default)
{
	become(ALICE);
	EXPECT_EQ(-1, open("/dev/bitbloom", O_RDONLY));
	EXPECT_EQ(EACCES, errno);
}

TEST_F(users, each_has_their_own_names)
{
	struct bitbloom_ioc_name list = {},
				 all = { .flags = BITBLOOM_LIST_ALL_OWNERS };
	struct bitbloom_header header = bitmap_of(1);
	struct bitbloom_ioc_create over = { .flags = BITBLOOM_CREATE_REPLACE,
					    .name = owned(BOB, "mine"),
					    .image = POINTER(&header),
					    .image_size = sizeof(header) };
	int fd = open_device();

	become(BOB);
	ASSERT_EQ(0, set_one(create("mine", bitmap_of(10)), 2));

	become(ALICE);
	EXPECT_EQ(-ENOENT, CALL(fd, LIST, &list));
	EXPECT_EQ(-ENOENT, open_name(name_of("mine")));
	EXPECT_EQ(0, test_one(create("mine", bitmap_of(10)), 2));
	EXPECT_EQ(-EPERM, open_name(owned(BOB, "mine")));
	EXPECT_EQ(-EPERM, destroy_name(owned(BOB, "mine")));
	EXPECT_EQ(-EPERM, swap_names(name_of("mine"), owned(BOB, "mine")));
	EXPECT_EQ(-EPERM, CALL(fd, CREATE, &over));
	EXPECT_EQ(-EPERM, CALL(fd, LIST, &all));

	become(0);
	EXPECT_EQ(-ENOENT, open_name(name_of("mine")));
	EXPECT_EQ(1, test_one(open_name(owned(BOB, "mine")), 2));
	EXPECT_EQ(-EXDEV, swap_names(owned(ALICE, "mine"), owned(BOB, "mine")));
	ASSERT_EQ(0, CALL(fd, LIST, &all));
	EXPECT_EQ(ALICE, all.name.owner);
	ASSERT_EQ(0, CALL(fd, LIST, &all));
	EXPECT_EQ(BOB, all.name.owner);
	EXPECT_EQ(-ENOENT, CALL(fd, LIST, &all));
}

TEST_F(users, limits_hold_for_each_for_all_and_leave_root_room)
{
	ASSERT_TRUE(write_text(PARAMETERS "limit_mb", "32"));
	ASSERT_TRUE(write_text(PARAMETERS "user_limit_mb", "12"));

	become(ALICE);
	EXPECT_GE(create("", bitmap_of(10 * MIB_BITS)), 0);
	EXPECT_EQ(-EDQUOT, create("", bitmap_of(2 * MIB_BITS)));
	become(BOB);
	EXPECT_EQ(-EDQUOT, create("", bitmap_of(10 * MIB_BITS)));
	EXPECT_GE(create("", bitmap_of(5 * MIB_BITS)), 0);
	become(0);
	EXPECT_GE(create("", bitmap_of(15 * MIB_BITS)), 0);
	EXPECT_EQ(-EDQUOT, create("", bitmap_of(MIB_BITS)));
}

TEST_F(users, the_smallest_objects_use_up_the_limit_too)
{
	int made = 0;

	ASSERT_TRUE(write_text(PARAMETERS "user_limit_mb", "1"));
	become(ALICE);
	while (create("", bitmap_of(1)) >= 0)
		made++;
	EXPECT_EQ((1 << 20) / getpagesize() / 2, made);
}

TEST_F(users, memory_is_charged_until_the_last_mapping_goes)
{
	void *mapping;
	int fd;

	ASSERT_TRUE(write_text(PARAMETERS "limit_mb", "8"));
	fd = create("mine", bitmap_of(6 * MIB_BITS));
	mapping = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
	ASSERT_EQ(0,
		  closed(load("mine", (struct bitbloom_header[]){ bitmap_of(1) },
			      192, BITBLOOM_CREATE_REPLACE)));
	EXPECT_EQ(-EDQUOT, create("", bitmap_of(6 * MIB_BITS)));
	ASSERT_EQ(0, munmap(mapping, 1));
	/* Twice, which shows that an anonymous object dies with its descriptor. */
	EXPECT_EQ(0, closed(create("", bitmap_of(6 * MIB_BITS))));
	EXPECT_EQ(0, closed(create("", bitmap_of(6 * MIB_BITS))));
}

TEST_F(users, a_lent_descriptor_does_not_spend_the_lenders_share)
{
	size_t size = 2 << 20;
	struct bitbloom_ioc_free release = {
		.count = size / sizeof(struct bitbloom_range),
		.ranges = POINTER(fenced(size)),
	};
	int fd = create("mine", bitmap_of(1));

	ASSERT_TRUE(write_text(PARAMETERS "user_limit_mb", "1"));
	/* Root's list is let in, and found to be of empty ranges. */
	EXPECT_EQ(-EINVAL, CALL(fd, FREE, &release));
	become(ALICE);
	EXPECT_EQ(-EDQUOT, CALL(fd, FREE, &release));
}

TEST_F(users, more_than_the_machine_has_is_refused)
{
	EXPECT_EQ(-EDQUOT, create("", bitmap_of(BITBLOOM_MAX_BITS)));
	ASSERT_TRUE(write_text(PARAMETERS "limit_mb", "1000000"));
	EXPECT_EQ(-ENOMEM, create("", bitmap_of(BITBLOOM_MAX_BITS)));
	EXPECT_EQ(0, set_one(create("", bitmap_of(1)), 0));
}

FIXTURE(cgroup)
{
	char events[256];
};

FIXTURE_SETUP(cgroup)
{
	ASSERT_TRUE(
		write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory"));
	ASSERT_EQ(0, mkdir(CGROUP, 0755));
	ASSERT_TRUE(write_text(CGROUP "/memory.max", "32M"));
	ASSERT_TRUE(write_text(CGROUP "/cgroup.procs", "0"));
}

FIXTURE_TEARDOWN(cgroup)
{
	ASSERT_TRUE(write_text("/sys/fs/cgroup/cgroup.procs", "0"));
	EXPECT_EQ(0, rmdir(CGROUP));
}

static bool has_events(FIXTURE_DATA(cgroup) * self, const char *counts)
{
	return read(open(CGROUP "/memory.events", O_RDONLY), self->events, 255) >
		       0 &&
	       strstr(self->events, counts);
}

TEST_F(cgroup, one_large_request_never_reaches_the_limit)
{
	EXPECT_EQ(-ENOMEM, create("", bitmap_of(64 * MIB_BITS)));
	EXPECT_EQ(0, closed(create("", bitmap_of(16 * MIB_BITS))));
	EXPECT_TRUE(has_events(self, "max 0\noom 0\noom_kill 0"));
}

TEST_F(cgroup, nor_do_many_small_ones)
{
	int first = create("", bitmap_of(1)), last = first, fd;

	while ((fd = create("", bitmap_of(MIB_BITS / 2))) >= 0)
		last = fd;
	EXPECT_EQ(-ENOMEM, fd);
	EXPECT_GT(last - first, 40);
	EXPECT_TRUE(has_events(self, "max 0\noom 0\noom_kill 0"));
	close_range(first, last, 0);
}

TEST_F(cgroup, one_that_is_full_of_other_memory_gets_an_error)
{
	ASSERT_NE(MAP_FAILED,
		  mmap(NULL, 20 << 20, PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
	EXPECT_EQ(-ENOMEM, create("", bitmap_of(20 * MIB_BITS)));
	EXPECT_TRUE(has_events(self, "oom 0\noom_kill 0"));
}

TEST_HARNESS_MAIN
