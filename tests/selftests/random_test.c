// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeded random calls that are nearly right: valid headers with a field changed,
 * sizes at their edges, pointers that fault. FUZZ_SECONDS says for how long.
 *
 * Every failure must be one that the header documents, nothing that comes back may
 * look like a kernel address or poison, and whatever was saved must load again.
 */
#include <bitbloom.h>
#include <time.h>

#include "device.h"
#include "random.h"

/* It ends by its own clock. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1000000

#define DESCRIPTORS 4
#define BUFFER_BYTES (1 << 20)
#define LIMIT PARAMETERS "limit_mb"

static int fds[DESCRIPTORS];
static uint8_t *input, *output;
static struct {
	uint8_t bytes[300 << 10];
	size_t size;
} images[9];

static bool rarely(void)
{
	return !random_below(30);
}

static uint64_t number(uint64_t usual)
{
	static const uint64_t edges[] = { 0,	      1,	 63,
					  64,	      511,	 512,
					  4096,	      INT32_MAX, 1ULL << 32,
					  1ULL << 40, INT64_MAX, UINT64_MAX };

	return rarely() ? edges[random_below(ARRAY_SIZE(edges))] +
				  random_below(3) - 1 :
			  random_size(usual) - !random_below(4);
}

/* Somewhere in a buffer that ends at a page which faults; or worse. */
static uint64_t pointer(uint8_t *buffer)
{
	if (rarely())
		return rarely() ?
			       -random_size(UINT64_MAX) :
			       POINTER(buffer + BUFFER_BYTES - random_size(5000));
	return rarely() ? 0 : POINTER(buffer);
}

static struct bitbloom_name random_name(void)
{
	struct bitbloom_name name = name_of(
		(char[]){ random_below(5) ? 'a' + random_below(3) : 0, 0 });

	if (rarely())
		random_bytes((void *)&name + random_below(sizeof(name) - 1), 2);
	/* Another owner's objects would outlast the test. */
	name.owner = 0;
	return name;
}

static void keep_image(size_t index, int fd)
{
	struct bitbloom_ioc_save save = { .image = POINTER(images[index].bytes),
					  .image_size =
						  sizeof(images[index].bytes) };

	if (!CALL(fd, SAVE, &save))
		images[index].size = save.out_image_size;
}

static void make_images(void)
{
	static const struct bitbloom_bloom_spec specs[] = {
		{ 300 },
		{ 50, 0.2 },
		{ .bits = 1001, .hashes = 3 },
		{ 300, .keys = BITBLOOM_KEYS_IP },
		{ 10, .keys = BITBLOOM_KEYS_PATH, .kind = BITBLOOM_KIND_GROW },
		{ 10, .kind = BITBLOOM_KIND_GROW },
		{ 300, .kind = BITBLOOM_KIND_COUNTING },
		{ 300, .kind = BITBLOOM_KIND_WINDOW,
		  .window_ns = BITBLOOM_MIN_WINDOW_NS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(images); i++) {
		struct bitbloom_bloom_spec spec = specs[i % ARRAY_SIZE(specs)];
		struct bitbloom *object;
		int fd;

		spec.has_seed = 1;
		if (i < ARRAY_SIZE(specs) ?
			    bitbloom_bloom_create("a", &spec, BITBLOOM_REPLACE,
						  &object) :
			    bitbloom_bitmap_create("a", 70001, BITBLOOM_REPLACE,
						   &object))
			abort();
		if (!i)
			bitbloom_bloom_exclude_keys(object,
						    &(struct bitbloom_key){ "x",
									    1 },
						    1, NULL, NULL);
		fd = open_name(name_of("a"));
		keep_image(i, fd);
		close(fd);
		bitbloom_close(object);
	}
}

static size_t mutated_image(void)
{
	size_t which = random_below(3) ? random_below(ARRAY_SIZE(images)) :
					 ARRAY_SIZE(images) - 1;
	size_t size = images[which].size;

	memcpy(input, images[which].bytes, size);
	while (random_below(2)) {
		size_t at = random_below(random_below(3) ?
						 sizeof(struct bitbloom_header) :
						 random_size(size)) &
			    ~3;
		uint64_t value = htole64(number(100000));

		memcpy(input + at, &value, random_below(2) ? 4 : 8);
	}
	if (!random_below(4))
		random_bytes(input + size - size / 2, size < 4000 ? size / 2 : 0);
	return random_below(4) ? size :
	       rarely()	       ? number(size) :
				 sizeof(struct bitbloom_header);
}

static size_t fill_numbers(size_t words_each)
{
	size_t count = random_size(300);
	uint64_t *words = (void *)input, base = 0;

	for (size_t i = 0; i < count * words_each; i++)
		words[i] = words_each == 2 ?
				   (i % 2 ? number(100) : (base += number(500))) :
				   number(70100);
	return rarely() ? number(1000) : count;
}

static size_t put_key(uint8_t *to, int style)
{
	size_t size = style ? random_size(rarely() ? 9000 : 20) :
			      sizeof(struct bitbloom_prefix);

	memset(to, 0, size);
	if (!style) {
		random_bytes(to + 14, 2);
		memset(to + 10, random_below(2) ? 0xff : 1, 2);
		to[16] = random_below(130);
	}
	for (size_t i = 0; style && i < size; i++)
		to[i] = i ? "/ab/c.x"[random_below(7)] : '/';
	return size;
}

static struct bitbloom_ioc_keys random_keys(void)
{
	static uint32_t sizes[300];
	struct bitbloom_ioc_keys keys = { .count = random_size(ARRAY_SIZE(sizes)),
					  .keys = pointer(input),
					  .results = pointer(output) };
	int style = random_below(2);

	for (size_t i = 0, at = 0; i < keys.count; i++) {
		sizes[i] = put_key(input + at, style);
		at = (at + sizes[i]) % (BUFFER_BYTES / 2);
	}
	if (rarely())
		sizes[random_below(keys.count)] = number(100);
	if (random_below(3))
		keys.key_sizes = POINTER(sizes);
	else
		keys.key_size = random_below(2) ? sizes[0] : number(30);
	return keys;
}

#define ARGUMENT(type, ...)                                    \
	({                                                     \
		struct bitbloom_ioc_##type made = __VA_ARGS__; \
		made.size = sizeof(made);                      \
		memcpy(argument, &made, sizeof(made));         \
	})

static unsigned long random_call(void *argument)
{
	unsigned int index = random_below(3) ? 0x10 + random_below(9) :
					       random_below(9);
	size_t count;

	index = random_below(3) ? index : 0x20 + random_below(4);
	switch (BITBLOOM_IOC(index)) {
	case BITBLOOM_IOC_OPEN:
	case BITBLOOM_IOC_DESTROY:
	case BITBLOOM_IOC_LIST:
		ARGUMENT(name, { .name = random_name() });
		break;
	case BITBLOOM_IOC_SWAP:
		ARGUMENT(swap, { .names = { random_name(), random_name() } });
		break;
	case BITBLOOM_IOC_SAVE:
		ARGUMENT(save, { 0, random_below(2), pointer(output),
				 random_below(2) ? BUFFER_BYTES : number(9000) });
		break;
	case BITBLOOM_IOC_TEST_BITS ... BITBLOOM_IOC_CLEAR_BITS:
		count = fill_numbers(1);
		ARGUMENT(bits, { 0, 0, count, pointer(input), pointer(output) });
		break;
	case BITBLOOM_IOC_SET_RANGES:
	case BITBLOOM_IOC_CLEAR_RANGES:
	case BITBLOOM_IOC_FREE:
		count = fill_numbers(2);
		ARGUMENT(ranges, { 0, 0, count, pointer(input) });
		break;
	case BITBLOOM_IOC_RUNS:
		ARGUMENT(runs, { 0, random_below(4), number(70100),
				 number(1000), pointer(output) });
		break;
	case BITBLOOM_IOC_ALLOC:
		ARGUMENT(alloc,
			 { .request = {
				   number(9000),
				   random_below(2) ? 0 : number(70100),
				   random_below(2) ? 0 : 1ULL << random_size(63),
				   random_below(5), random_below(2) } });
		break;
	case BITBLOOM_IOC_ADD_KEYS ... BITBLOOM_IOC_EXCLUDE_KEYS:
		ARGUMENT(keys, random_keys());
		break;
	default:
		ARGUMENT(info, {});
	}
	return BITBLOOM_IOC(index);
}

static bool is_documented(int err)
{
	static const int errors[] = {
		0,	   EINVAL,   E2BIG,  EFAULT, ENOTTY,	 EBADFD,
		EISCONN,   ENOENT,   EEXIST, EIDRM,  ESTALE,	 EMEDIUMTYPE,
		ERANGE,	   EMSGSIZE, EILSEQ, ENOSPC, EOPNOTSUPP, EALREADY,
		EOVERFLOW, EDQUOT,   ENOMEM
	};

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (err == -errors[i])
			return true;
	return false;
}

/* Whether the call wrote a kernel address, or slab or stack poison. */
static bool leaks(const uint64_t *before, const uint64_t *after, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (after[i] != before[i] &&
		    (after[i] >> 40 == 0xffff88 || after[i] >> 40 == 0xffffc9 ||
		     after[i] >> 31 == 0x1ffffffff ||
		     after[i] == 0x6b6b6b6b6b6b6b6b ||
		     after[i] == 0x5a5a5a5a5a5a5a5a) &&
		    after[i] < UINT64_MAX - 1)
			return true;
	return false;
}

static void rebind(struct __test_metadata *_metadata, int *fd)
{
	struct bitbloom_ioc_create create = { .flags = random_below(2),
					      .name = random_name() };
	struct bitbloom_ioc_save save = { .image = POINTER(output),
					  .image_size = BUFFER_BYTES };
	int err;

	if (!CALL(*fd, SAVE, &save)) {
		err = closed(load("", output, save.out_image_size, 0));
		ASSERT_TRUE(!err || err == -EDQUOT);
	}
	close(*fd);
	*fd = open_device();
	create.image_size = mutated_image();
	create.image = pointer(input);
	err = CALL(*fd, CREATE, &create);
	ASSERT_TRUE(is_documented(err));
	if (err && !rarely())
		ASSERT_TRUE(is_documented(
			CALL(*fd, OPEN,
			     &((struct bitbloom_ioc_name){
				     .size = sizeof(struct bitbloom_ioc_name),
				     .name = name_of("a") }))));
}

static void read_mapping(int fd)
{
	size_t size = random_size(100000);
	const volatile uint8_t *mapping =
		mmap(NULL, size, PROT_READ, MAP_SHARED, fd,
		     (random_size(40) - 1) * getpagesize());

	if (mapping != MAP_FAILED) {
		(void)mapping[size - 1];
		munmap((void *)mapping, size);
	}
}

TEST(random_calls_do_no_harm)
{
	time_t end = time(NULL) + atoi(getenv("FUZZ_SECONDS") ?: "3");
	uint64_t calls = 0, successes = 0;
	char limit[32] = "";

	ASSERT_GT(read(open(LIMIT, O_RDONLY), limit, sizeof(limit) - 1), 0);
	ASSERT_TRUE(write_text(LIMIT, "16"));
	input = fenced(BUFFER_BYTES);
	output = fenced(BUFFER_BYTES);
	make_images();
	for (int i = 0; i < DESCRIPTORS; i++)
		fds[i] = open_device();
	for (; time(NULL) < end || calls < 2000; calls++) {
		uint64_t argument[40] = {}, before[40];
		int err, *fd = &fds[random_below(DESCRIPTORS)];
		unsigned long command;

		if (!random_below(15))
			rebind(_metadata, fd);
		if (rarely())
			read_mapping(*fd);
		command = random_call(argument);
		if (rarely())
			((uint8_t *)argument)[random_below(8)] ^=
				1 << random_below(3);
		memcpy(before, argument, sizeof(before));
		err = call(*fd, command, argument);
		successes += !err;
		/* A loaded header is the caller's own, and INFO gives it back. */
		ASSERT_TRUE(is_documented(err) &&
			    !leaks(before, argument,
				   command == BITBLOOM_IOC_INFO ? 4 : 40))
		TH_LOG("call %llu, command %#lx: %s", (unsigned long long)calls,
		       command, strerror(-err));
	}
	TH_LOG("%llu calls, of which %llu succeeded", (unsigned long long)calls,
	       (unsigned long long)successes);
	EXPECT_GT(successes, calls / 10);
	for (struct bitbloom_ioc_name next = {}; !CALL(fds[0], LIST, &next);)
		destroy_name(next.name);
	EXPECT_TRUE(write_text(LIMIT, limit));
}

TEST_HARNESS_MAIN
