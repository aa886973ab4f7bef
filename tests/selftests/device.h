/* SPDX-License-Identifier: GPL-2.0-only */
/* The ioctls by hand, with no library in between. */
#ifndef DEVICE_H
#define DEVICE_H

#include <endian.h>
#include <fcntl.h>
#include <linux/bitbloom.h>
#include <stdint.h>
#include <sys/ioctl.h>

#include "harness.h"

#define PARAMETERS "/sys/module/bitbloom/parameters/"
#define POINTER(pointer) ((uintptr_t)(pointer))

/* Returns 0 or a negative errno. */
#define CALL(fd, command, argument)              \
	((argument)->size = sizeof(*(argument)), \
	 call(fd, BITBLOOM_IOC_##command, argument))

static inline int call(int fd, unsigned long command, void *argument)
{
	return ioctl(fd, command, argument) ? -errno : 0;
}

static inline int open_device(void)
{
	int fd = open("/dev/bitbloom", O_RDWR);

	if (fd < 0)
		ksft_exit_fail_msg("cannot open /dev/bitbloom: %s\n",
				   strerror(errno));
	return fd;
}

static inline struct bitbloom_name name_of(const char *text)
{
	struct bitbloom_name name = {};

	memcpy(name.text, text, strlen(text));
	return name;
}

static inline struct bitbloom_header bitmap_of(uint64_t bits)
{
	return (struct bitbloom_header){ .type = htole32(BITBLOOM_TYPE_BITMAP),
					 .table.bits = htole64(bits) };
}

static inline struct bitbloom_header filter_of(uint64_t capacity, uint32_t seed)
{
	return (struct bitbloom_header){
		.type = htole32(BITBLOOM_TYPE_BLOOM),
		.seed = htole32(seed),
		.table.bits = htole64(512 * capacity),
		.table.capacity = htole64(capacity),
		.table.probes = htole32(1),
		.table.lanes = htole32(8),
	};
}

/* A descriptor that this call has bound, or a negative errno. */
static inline int bind_new(unsigned long command, void *argument)
{
	int fd = open_device(), err = call(fd, command, argument);

	if (err)
		close(fd);
	return err ?: fd;
}

static inline int load(const char *name, const void *image, size_t size,
		       uint32_t flags)
{
	struct bitbloom_ioc_create argument = {
		sizeof(argument), flags, name_of(name), POINTER(image), size, 0
	};

	return bind_new(BITBLOOM_IOC_CREATE, &argument);
}

static inline int create(const char *name, struct bitbloom_header header)
{
	return load(name, &header, sizeof(header), 0);
}

/* A bitmap with every even block set. */
static inline int load_stripes(const char *name, uint64_t bits)
{
	struct bitbloom_header *image = malloc(sizeof(*image) + bits / 8);
	int fd;

	*image = bitmap_of(bits);
	memset(image + 1, 0x55, bits / 8);
	fd = load(name, image, sizeof(*image) + bits / 8, 0);
	free(image);
	return fd;
}

static inline int open_name(struct bitbloom_name name)
{
	struct bitbloom_ioc_name argument = { sizeof(argument), 0, name };

	return bind_new(BITBLOOM_IOC_OPEN, &argument);
}

static inline int closed(int fd)
{
	return fd < 0 ? fd : close(fd);
}

static inline int destroy_name(struct bitbloom_name name)
{
	struct bitbloom_ioc_name argument = { sizeof(argument), 0, name };

	return closed(bind_new(BITBLOOM_IOC_DESTROY, &argument));
}

static inline int destroy(const char *name)
{
	return destroy_name(name_of(name));
}

static inline int swap_names(struct bitbloom_name a, struct bitbloom_name b)
{
	struct bitbloom_ioc_swap argument = { sizeof(argument), 0, { a, b } };

	return closed(bind_new(BITBLOOM_IOC_SWAP, &argument));
}

/* What the bit was before, or a negative errno. */
static inline int on_bit(int fd, unsigned long command, uint64_t bit)
{
	uint8_t before = 9;
	struct bitbloom_ioc_bits argument = {
		sizeof(argument), 0, 1, POINTER(&bit), POINTER(&before), 0
	};

	return call(fd, command, &argument) ?: before;
}

#define set_one(fd, bit) on_bit(fd, BITBLOOM_IOC_SET_BITS, bit)
#define test_one(fd, bit) on_bit(fd, BITBLOOM_IOC_TEST_BITS, bit)

static inline int64_t count_set(int fd)
{
	struct bitbloom_ioc_count argument = {};

	return CALL(fd, COUNT, &argument) ?: (int64_t)argument.out_bits_set;
}

static inline bool reason_has(int fd, const char *words)
{
	struct bitbloom_ioc_reason reason = {};

	return !CALL(fd, REASON, &reason) && strstr(reason.out_text, words);
}

/* Room for @size bytes, after which an access faults. */
static inline void *fenced(size_t size)
{
	size_t page = getpagesize(), room = (size / page + 1) * page;
	char *start = mmap(NULL, room + page, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(start + room, page, PROT_NONE);
	return start + room - size;
}

static inline bool write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	return write(fd, text, strlen(text)) > 0 && !close(fd);
}

#endif /* DEVICE_H */
