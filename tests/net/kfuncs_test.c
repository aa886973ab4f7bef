// SPDX-License-Identifier: GPL-2.0-only
/* The kfuncs from XDP and tc programs; or, without module BTF, the reason. */
#include <bitbloom.h>
#include <sys/ioctl.h>

#include "kfuncs.h"
#include "harness.h"

#define ALL(result) (JOB_KEYS * (result))

static void check_bytes(struct __test_metadata *_metadata,
			struct bpf_object *object, const char *program)
{
	struct bitbloom_bloom_spec spec = { .capacity = JOB_KEYS,
					    .error_rate = 1e-9 };
	uint64_t key = JOB_KEY(7);
	struct bitbloom *filter;
	uint32_t reader, writer;
	int hold;

	ASSERT_EQ(0, bitbloom_bloom_create("seen", &spec, 0, &filter));
	hold = bitbloom_bpf_hold("seen", 0, &reader);
	ASSERT_GE(hold, 0);
	EXPECT_EQ(0,
		  run_job(object, program, (struct job){ 0, reader, TEST_KEY }));
	EXPECT_EQ(ALL(-EBADF),
		  run_job(object, program, (struct job){ 0, reader, ADD_KEY }));
	EXPECT_EQ(ALL(-EMEDIUMTYPE),
		  run_job(object, program,
			  (struct job){ 0, reader, TEST_ADDRESS }));
	close(hold);

	hold = bitbloom_bpf_hold("seen", BITBLOOM_WRITE, &writer);
	EXPECT_EQ(ALL(-ENOENT),
		  run_job(object, program, (struct job){ 0, reader, TEST_KEY }));
	EXPECT_EQ(0,
		  run_job(object, program, (struct job){ 0, writer, ADD_KEY }));
	EXPECT_EQ(ALL(1),
		  run_job(object, program, (struct job){ 0, writer, TEST_KEY }));
	EXPECT_EQ(ALL(-ENOSPC),
		  run_job(object, program,
			  (struct job){ JOB_KEYS, writer, ADD_KEY }));
	EXPECT_EQ(ALL(-EMEDIUMTYPE),
		  run_job(object, program,
			  (struct job){ 0, writer, ADD_ADDRESS }));
	EXPECT_EQ(1, bitbloom_bloom_test(filter, &key, 8));
	EXPECT_EQ(-EBUSY, bitbloom_destroy("seen"));
	close(hold);
	EXPECT_EQ(0, bitbloom_destroy("seen"));
}

static void check_addresses(struct __test_metadata *_metadata,
			    struct bpf_object *object, bool exact)
{
	struct bitbloom_bloom_spec spec = { .capacity = JOB_KEYS,
					    .keys = BITBLOOM_KEYS_IP };
	struct bitbloom *set;
	uint32_t id;
	int hold;

	ASSERT_EQ(0, exact ? bitbloom_ipv4_create("seen", 0, &set) :
			     bitbloom_bloom_create("seen", &spec, 0, &set));
	hold = bitbloom_bpf_hold("seen", BITBLOOM_WRITE, &id);
	EXPECT_EQ(0,
		  run_job(object, "in_xdp", (struct job){ 0, id, ADD_ADDRESS }));
	EXPECT_EQ(100, run_job(object, "in_tc",
			       (struct job){ JOB_KEYS - 100, id, TEST_ADDRESS }));
	close(hold);
	bitbloom_close(set);
	EXPECT_EQ(0, bitbloom_destroy("seen"));
}

/* The program cannot sleep, so all growing and recycling is the worker's. */
static void check_upkeep(struct __test_metadata *_metadata,
			 struct bpf_object *object,
			 struct bitbloom_bloom_spec spec)
{
	struct bitbloom_shape shape;
	struct bitbloom *filter;
	uint32_t id;
	int hold;

	ASSERT_EQ(0, bitbloom_bloom_create("seen", &spec, 0, &filter));
	hold = bitbloom_bpf_hold("seen", BITBLOOM_WRITE, &id);
	for (uint64_t round = 0; round < 60; round++) {
		struct job job = { round * JOB_KEYS, id, ADD_KEY };
		uint64_t last = JOB_KEY(job.first + JOB_KEYS - 1);

		ASSERT_EQ(0, run_job(object, "in_xdp", job));
		job.work = TEST_KEY;
		ASSERT_EQ(ALL(1), run_job(object, "in_xdp", job));
		ASSERT_EQ(1, bitbloom_bloom_test(filter, &last, 8));
		usleep(50000);
	}
	EXPECT_EQ(spec.window_ns ? 0 : ALL(1),
		  run_job(object, "in_tc", (struct job){ 0, id, TEST_KEY }));
	ASSERT_EQ(0, bitbloom_shape(filter, &shape));
	EXPECT_GT(shape.tables, spec.window_ns ? 0 : 2);

	/* A whitelist holds for programs too. */
	ASSERT_EQ(0, bitbloom_bloom_exclude_keys(
			     filter,
			     &(struct bitbloom_key){
				     &(uint64_t){ JOB_KEY(59 * JOB_KEYS) }, 8 },
			     1, NULL, NULL));
	EXPECT_EQ(JOB_KEYS - 1,
		  run_job(object, "in_xdp",
			  (struct job){ 59 * JOB_KEYS, id, TEST_KEY }));
	close(hold);
	bitbloom_close(filter);
	EXPECT_EQ(0, bitbloom_destroy("seen"));
}

static void check_holds(struct __test_metadata *_metadata)
{
	struct {
		struct bitbloom_ioc_hold call;
		uint32_t unknown;
	} longer = { { sizeof(longer), 0, "seen" }, 1 };
	struct bitbloom *bitmap;
	uint32_t first, second;
	int holds[2];

	ASSERT_EQ(0, bitbloom_bitmap_create("seen", 9, 0, &bitmap));
	holds[0] = bitbloom_bpf_hold("seen", 0, &first);
	holds[1] = bitbloom_bpf_hold("seen", 0, &second);
	EXPECT_NE(first, second);
	EXPECT_EQ(E2BIG, ioctl(holds[0], BITBLOOM_IOC_BPF_HOLD, &longer) < 0 ?
				 errno :
				 0);
	longer.unknown = 0;
	EXPECT_EQ(EISCONN, ioctl(holds[0], BITBLOOM_IOC_BPF_HOLD, &longer) < 0 ?
				   errno :
				   0);
	EXPECT_EQ(0, close(holds[0]) | close(holds[1]) | bitbloom_close(bitmap));
	EXPECT_EQ(0, bitbloom_destroy("seen"));

	ASSERT_EQ(0, seteuid(1001));
	EXPECT_EQ(-EACCES, bitbloom_bpf_hold("seen", 0, &first));
	ASSERT_EQ(0, seteuid(0));
}

TEST(kfuncs_work_or_say_why_not)
{
	struct utsname kernel;
	struct bpf_object *object;
	uint32_t id;

	uname(&kernel);
	if (!strncmp(kernel.release, "6.1.", 4)) {
		EXPECT_NE(0, system("modprobe bitbloom_bpf"));
		EXPECT_EQ(-ENODEV, bitbloom_bpf_hold("seen", 0, &id));
		EXPECT_NE(NULL, strstr(bitbloom_last_error(), "module BTF"));
		return;
	}
	ASSERT_EQ(0, system("modprobe bitbloom_bpf"));
	EXPECT_EQ(-ENOENT, bitbloom_bpf_hold("seen", 0, &id));
	check_holds(_metadata);
	object = bpf_object__open("build/tests/net/kfuncs.bpf.o");
	ASSERT_EQ(0, bpf_object__load(object));
	check_bytes(_metadata, object, "in_xdp");
	check_bytes(_metadata, object, "in_tc");
	check_addresses(_metadata, object, false);
	check_addresses(_metadata, object, true);
	check_upkeep(_metadata, object,
		     (struct bitbloom_bloom_spec){ 1000, 1e-9,
						   .kind = BITBLOOM_KIND_GROW });
	check_upkeep(_metadata, object,
		     (struct bitbloom_bloom_spec){ 10000, 1e-9,
						   .kind = BITBLOOM_KIND_WINDOW,
						   .window_ns = 600000000 });
}

TEST_HARNESS_MAIN
