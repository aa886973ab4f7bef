// SPDX-License-Identifier: GPL-2.0-only
/* Refreshing a list under traffic. */
#include <arpa/inet.h>
#include <bitbloom.h>
#include <pthread.h>
#include <stdatomic.h>

#include "harness.h"

FIXTURE(rule)
{
	int listener;
};

FIXTURE_VARIANT(rule)
{
	const char *tables, *destination, *listed, *stranger;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(rule, ipv4) { "iptables", "::ffff:127.0.0.1", "::ffff:127.1.2.3", "::ffff:127.9.9.9" };
FIXTURE_VARIANT_ADD(rule, ipv6) { "ip6tables", "::1", "2001:db8:1::3", "2001:db8:9::9" };
/* clang-format on */

static atomic_bool stop;
static atomic_long sent;

static struct sockaddr_in6 address_of(const char *text, int port)
{
	struct sockaddr_in6 address = { AF_INET6, htons(port) };

	inet_pton(AF_INET6, text, &address.sin6_addr);
	return address;
}

static int socket_at(const char *text, int port)
{
	struct sockaddr_in6 address = address_of(text, port);
	int fd = socket(AF_INET6, SOCK_DGRAM | SOCK_NONBLOCK, 0);

	setsockopt(fd, IPPROTO_IPV6, IPV6_FREEBIND, &(int){ 1 }, sizeof(int));
	if (bind(fd, (void *)&address, sizeof(address)))
		abort();
	return fd;
}

static bool send_one(int fd, const char *destination)
{
	struct sockaddr_in6 to = address_of(destination, 4000);

	return sendto(fd, "x", 1, 0, (void *)&to, sizeof(to)) == 1;
}

static void *flood(void *data)
{
	const struct _fixture_variant_rule *variant = data;
	int fd = socket_at(variant->listed, 0);

	while (!stop)
		sent += send_one(fd, variant->destination);
	return NULL;
}

/* Each list has its own seed, and covers the source at its own length. */
static int fill(struct bitbloom *list, const char *source, int round)
{
	struct bitbloom_prefix prefix = { .length = 128 - round % 9 };

	inet_pton(AF_INET6, source, prefix.address);
	return bitbloom_flush(list) ?:
		       bitbloom_bloom_add(list, &prefix, sizeof(prefix));
}

static int change_rule(const char *tables, char how)
{
	char command[128];

	snprintf(command, sizeof(command),
		 "%s -%c INPUT -m bitbloom --member live src -j DROP", tables,
		 how);
	return system(command);
}

FIXTURE_SETUP(rule)
{
	self->listener = socket_at(variant->destination, 4000);
}

FIXTURE_TEARDOWN(rule)
{
	EXPECT_EQ(0, change_rule(variant->tables, 'D'));
	EXPECT_EQ(0, bitbloom_destroy("live"));
	EXPECT_EQ(0, bitbloom_destroy("spare"));
}

TEST_F_TIMEOUT(rule, a_source_on_both_lists_never_passes, 120)
{
	struct bitbloom_bloom_spec spec = { .capacity = 10,
					    .keys = BITBLOOM_KEYS_IP };
	struct bitbloom *live, *spare;
	pthread_t thread;
	char byte;

	ASSERT_EQ(0, bitbloom_bloom_create("live", &spec, 0, &live));
	ASSERT_EQ(0, bitbloom_bloom_create("spare", &spec, 0, &spare));
	ASSERT_EQ(0, fill(live, variant->listed, 0));
	ASSERT_EQ(0, change_rule(variant->tables, 'A'));

	ASSERT_EQ(0, pthread_create(&thread, NULL, flood, (void *)variant));
	for (int round = 1; round <= 1000; round++) {
		/* So that packets flow all through the swaps. */
		while (sent < 5 * round)
			sched_yield();
		ASSERT_EQ(0, fill(spare, variant->listed, round));
		ASSERT_EQ(0, bitbloom_swap("live", "spare"));
	}
	stop = true;
	pthread_join(thread, NULL);
	EXPECT_EQ(-1, recv(self->listener, &byte, 1, 0));

	ASSERT_TRUE(send_one(socket_at(variant->stranger, 0),
			     variant->destination));
	usleep(100000);
	EXPECT_EQ(1, recv(self->listener, &byte, 1, 0));
}

TEST_HARNESS_MAIN
