// SPDX-License-Identifier: GPL-2.0-only
/* device NAME: make a bitmap in the kernel and use it, with no library. */
#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <linux/bitbloom.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>

static void call(int fd, unsigned long command, void *argument)
{
	struct bitbloom_ioc_reason reason = { .size = sizeof(reason) };

	if (!ioctl(fd, command, argument))
		return;
	warn("command %#lx", command);
	ioctl(fd, BITBLOOM_IOC_REASON, &reason);
	errx(1, "%s",
	     reason.out_text[0] ?
		     reason.out_text :
		     "see the errno's meaning in <linux/bitbloom.h>");
}

static void create(int fd, const char *name, uint64_t bits)
{
	struct bitbloom_header header = { .type = htole32(BITBLOOM_TYPE_BITMAP),
					  .table.bits = htole64(bits) };
	struct bitbloom_ioc_create argument = { .size = sizeof(argument),
						.image = (uintptr_t)&header,
						.image_size = sizeof(header) };

	snprintf(argument.name.text, sizeof(argument.name.text), "%s", name);
	call(fd, BITBLOOM_IOC_CREATE, &argument);
}

/* In one call. Each byte of @before gets what its bit was. */
static void set_bits(int fd, const uint64_t *bits, size_t count, uint8_t *before)
{
	struct bitbloom_ioc_bits argument = { .size = sizeof(argument),
					      .count = count,
					      .bits = (uintptr_t)bits,
					      .results = (uintptr_t)before };

	call(fd, BITBLOOM_IOC_SET_BITS, &argument);
}

/* By best fit. Returns the first block. */
static unsigned long long allocate(int fd, uint64_t blocks)
{
	struct bitbloom_ioc_alloc argument = {
		.size = sizeof(argument),
		.request = { .count = blocks, .policy = BITBLOOM_BEST_FIT }
	};

	call(fd, BITBLOOM_IOC_ALLOC, &argument);
	return argument.out_start;
}

static unsigned long long count_bits(int fd)
{
	struct bitbloom_ioc_count argument = { .size = sizeof(argument) };

	call(fd, BITBLOOM_IOC_COUNT, &argument);
	return argument.out_bits_set;
}

int main(int argc, char **argv)
{
	int fd = open("/dev/bitbloom", O_RDWR);
	uint8_t before[4] = {};

	if (argc != 2)
		errx(2, "usage: device NAME");
	if (fd < 0)
		err(2, "/dev/bitbloom");
	create(fd, argv[1], 100);
	set_bits(fd, (uint64_t[]){ 10, 15, 10, 99 }, 4, before);
	printf("before: %d %d %d %d\n", before[0], before[1], before[2],
	       before[3]);
	printf("start: %llu\n", allocate(fd, 3));
	printf("count: %llu\n", count_bits(fd));
	return 0;
}
