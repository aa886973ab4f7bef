// SPDX-License-Identifier: GPL-2.0-only
/*
 * storm SECONDS DEVICE: every kind of call on the same few names at once, while
 * packets and disk writes flow. tests/stress/run sets the scene:
 *
 *   allowed   an ip filter, without which iptables drops packets from 127.0.0.2
 *   written   a bitmap that tracks DEVICE
 */
#include <arpa/inet.h>
#include <bitbloom.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../kmod/bench_calls.h"
#include "random.h"
#include "require.h"

#define POOL_BLOCKS 30000
#define DISK_BLOCKS 2048
#define KEYS 64

static atomic_bool stop;
static struct bitbloom *pool, *grown, *written;
static int disk;

/* No block is given out twice. */
static void allocate(void)
{
	static atomic_bool taken[POOL_BLOCKS];
	struct bitbloom_request request = { random_size(300),
					    .policy = random_below(4) };
	uint64_t start;

	require(!bitbloom_bitmap_alloc(pool, &request, &start));
	for (uint64_t i = 0; i < request.count; i++)
		require(!atomic_exchange(&taken[start + i], true));
	require(bitbloom_bitmap_test(pool, start) == 1);
	for (uint64_t i = 0; i < request.count; i++)
		taken[start + i] = false;
	require(!bitbloom_bitmap_free(
		pool, &(struct bitbloom_range){ start, request.count }, 1));
}

/* Whether a module, which cannot wait for growth, got all of them in. */
static bool add_from_kernel(const uint64_t *keys)
{
	uint64_t sizes[KEYS];
	struct bench_call call = { "grown", (uintptr_t)keys, KEYS * 8,
				   (uintptr_t)sizes, KEYS };
	int fd = open(BENCH_CALLS_DEVICE, O_RDWR), err;

	for (int i = 0; i < KEYS; i++)
		sizes[i] = 8;
	err = ioctl(fd, BENCH_ADD_KEYS, &call) ? errno : 0;
	require(!err || err == EAGAIN);
	close(fd);
	return !err;
}

static void make_keys(uint64_t series, uint64_t batch, uint64_t *keys)
{
	for (int i = 0; i < KEYS; i++)
		keys[i] = series + batch * KEYS + i;
}

/* No key is lost: not by a racing add, by growth, or in a copy. */
static void add_and_test(void)
{
	static __thread uint64_t series, batches;
	struct bitbloom *copy = NULL;
	uint64_t keys[KEYS];
	uint8_t found[KEYS];

	series = series ?: random_below(1ULL << 62);
	make_keys(series, batches++, keys);
	if (random_below(2) || !add_from_kernel(keys))
		require(!bitbloom_bloom_add_array(grown, keys, 8, KEYS, NULL,
						  NULL));
	if (!random_below(30))
		require(!bitbloom_clone(grown, &copy));
	make_keys(series, batches - random_size(batches), keys);
	require(!bitbloom_bloom_test_array(copy ?: grown, keys, 8, KEYS, found,
					   NULL));
	require(!memchr(found, 0, KEYS));
	bitbloom_close(copy);
}

static struct bitbloom *random_object(enum bitbloom_keys keys)
{
	struct bitbloom_bloom_spec spec = { 100 + random_size(3000), .keys = keys,
					    .kind = random_below(4) };
	struct bitbloom *object;

	spec.window_ns = spec.kind != BITBLOOM_KIND_WINDOW ? 0 :
			 keys				   ? 1ULL << 50 :
				BITBLOOM_MIN_WINDOW_NS;
	require(!(keys || random_below(3) ?
			  bitbloom_bloom_create(NULL, &spec, 0, &object) :
			  bitbloom_bitmap_create(NULL, 100 + random_size(200000),
						 0, &object)));
	return object;
}

/* Each list has the sender in it, so no packet may be dropped meanwhile. */
static void replace_list(void)
{
	struct bitbloom_prefix prefixes[BITBLOOM_MAX_PREFIXES];
	struct bitbloom *list = random_object(BITBLOOM_KEYS_IP);
	bool swap = random_below(2);

	require(bitbloom_parse_addresses("127.0.0.2/31", 9 + 3 * random_below(2),
					 prefixes) == 1);
	require(bitbloom_bloom_add(list, prefixes, sizeof(*prefixes)) >= 0);
	require(!bitbloom_save(list, swap ? "next" : "allowed", BITBLOOM_REPLACE));
	bitbloom_close(list);
	if (!swap)
		return;
	require(!bitbloom_swap("next", "allowed") &&
		!bitbloom_open("next", BITBLOOM_WRITE, &list));
	require(!bitbloom_flush(list) && !bitbloom_close(list) &&
		!bitbloom_destroy("next"));
}

static void send_packet(void)
{
	static struct sockaddr_in self = { AF_INET };
	static int fd;
	char byte = 1;

	if (!fd) {
		fd = socket(AF_INET, SOCK_DGRAM, 0);
		self.sin_addr.s_addr = inet_addr("127.0.0.2");
		self.sin_port = htons(4242);
		require(!bind(fd, (void *)&self, sizeof(self)) &&
			!connect(fd, (void *)&self, sizeof(self)));
		setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ 60 },
			   sizeof(struct timeval));
	}
	require(send(fd, &byte, 1, 0) == 1 && recv(fd, &byte, 1, 0) == 1);
}

/* Every write that has finished is marked, or has been taken since it began. */
static atomic_ulong takes_begun, takes_ended;

static void write_block(void)
{
	static char block[4096] __attribute__((aligned(4096)));
	uint64_t number = random_below(DISK_BLOCKS), ended = takes_ended;

	require(pwrite(disk, block, sizeof(block), number * sizeof(block)) ==
		sizeof(block));
	require(bitbloom_bitmap_test(written, number) == 1 ||
		takes_begun != ended);
}

static void take_writes(void)
{
	struct bitbloom_range runs[100];
	struct bitbloom *copy;

	usleep(20000);
	takes_begun++;
	require(!bitbloom_bitmap_runs(written, BITBLOOM_RUNS_TAKE,
				      random_below(DISK_BLOCKS), runs, 100, NULL));
	if (!random_below(4))
		require(!bitbloom_clone(written, &copy) &&
			!bitbloom_save(copy, "written", BITBLOOM_REPLACE) &&
			!bitbloom_close(copy));
	takes_ended++;
}

/* A mapping stays what it was, whatever becomes of the object. */
static void outlive(const char *name)
{
	struct bitbloom_ioc_name call = { sizeof(call), .name.text = { *name } };
	int fd = open("/dev/bitbloom", O_RDONLY);
	const volatile struct bitbloom_header *header;

	ioctl(fd, BITBLOOM_IOC_OPEN, &call);
	header = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
	close(fd);
	bitbloom_destroy(name);
	if (header == MAP_FAILED)
		return;
	require(le32toh(header->type) == BITBLOOM_TYPE_BITMAP ||
		le32toh(header->type) == BITBLOOM_TYPE_BLOOM);
	munmap((void *)header, 1);
}

static int use(struct bitbloom *object)
{
	uint64_t numbers[KEYS], start;
	struct bitbloom_key key = { numbers, 8 };
	struct bitbloom_info info;

	for (int i = 0; i < KEYS; i++)
		numbers[i] = random_below(100);
	switch (random_below(8)) {
	case 0:
		return bitbloom_flush(object);
	case 1:
		return bitbloom_info(object, &info);
	case 2:
		return bitbloom_bitmap_alloc(object,
					     &(struct bitbloom_request){
						     random_size(100) },
					     &start);
	case 3:
		return bitbloom_bitmap_set_bits(object, numbers, KEYS, NULL,
						NULL);
	case 4:
		return bitbloom_bloom_remove_keys(object, &key, 1, NULL, NULL);
	case 5:
		return bitbloom_bloom_exclude_keys(object, &key, 1, NULL, NULL);
	case 6:
		return bitbloom_bloom_test_array(object, numbers, 8, KEYS, NULL,
						 NULL);
	default:
		random_bytes(numbers + 1, sizeof(numbers) - 8);
		return bitbloom_bloom_add_array(object, numbers, 8, KEYS, NULL,
						NULL);
	}
}

/* Each call may lose a race, but only in these ways. */
static void fight(void)
{
	const char *name = random_below(2) ? "x" : "y";
	struct bitbloom *object = NULL;
	int choice = random_below(8), err = 0;

	if (choice < 2) {
		object = random_object(BITBLOOM_KEYS_BYTES);
		err = bitbloom_save(object, name, choice ? BITBLOOM_REPLACE : 0);
	} else if (choice == 2) {
		err = bitbloom_swap("x", "y");
	} else if (choice == 3) {
		outlive(name);
	} else {
		err = bitbloom_open(name, BITBLOOM_WRITE, &object);
		for (int i = 0;
		     i < 10 && (!err || err == -EMEDIUMTYPE || err == -ENOTSUP);
		     i++)
			err = use(object);
	}
	require(!err || err == -EEXIST || err == -ENOENT || err == -EIDRM ||
		err == -EMEDIUMTYPE || err == -ENOTSUP || err == -ENOSPC);
	bitbloom_close(object);
}

static struct worker {
	void (*step)(void);
	pthread_t thread;
	uint64_t seed, steps;
} workers[] = { { allocate },	  { allocate },	    { add_and_test },
		{ add_and_test }, { replace_list }, { send_packet },
		{ write_block },  { take_writes },  { fight },
		{ fight },	  { fight } };

static void *work(void *data)
{
	struct worker *worker = data;

	random_state = worker->seed;
	do
		worker->step();
	while (++worker->steps < 3 || !stop);
	return NULL;
}

int main(int argc, char **argv)
{
	const size_t count = sizeof(workers) / sizeof(*workers);
	uint64_t steps = 0, left;

	disk = open(argv[2], O_WRONLY | O_DIRECT);
	require(!bitbloom_bitmap_create("pool", POOL_BLOCKS, 0, &pool) &&
		!bitbloom_open("written", BITBLOOM_WRITE, &written));
	require(!bitbloom_bloom_create("grown",
				       &(struct bitbloom_bloom_spec){
					       100, .kind = BITBLOOM_KIND_GROW },
				       0, &grown));
	for (size_t i = 0; i < count; i++) {
		workers[i].seed = random_below(UINT64_MAX);
		require(!pthread_create(&workers[i].thread, NULL, work,
					&workers[i]));
	}
	sleep(atoi(argv[1]));
	stop = true;
	for (size_t i = 0; i < count; i++) {
		pthread_join(workers[i].thread, NULL);
		steps += workers[i].steps;
	}
	require(!bitbloom_bitmap_count(pool, &left) && !left);
	printf("%llu\n", (unsigned long long)steps);
	return 0;
}
