// SPDX-License-Identifier: GPL-2.0-only
/*
 * The iptables match beside ipset's. Run in the VM: match COUNT...
 *
 * Each packet passes RULES copies of a match on its destination, and is then
 * dropped. The time of the same packets with no such rule is taken off.
 */
#include <arpa/inet.h>
#include <bitbloom.h>
#include <stdarg.h>
#include <unistd.h>

#include "race.h"

#define RULES 100
#define PACKETS 1000

/* Destination ports, each with its own chain. */
enum port {
	NO_RULE = 1,
	OURS,
	PEER
};

struct trial {
	int socket;
	uint32_t first, step;
};

static void __attribute__((format(printf, 1, 2))) shell(const char *format, ...)
{
	char command[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(command, sizeof(command), format, arguments);
	va_end(arguments);
	require(!system(command));
}

/* Scattered over 32.0.0.0/3, each in a /29 of its own. */
static uint32_t address(uint32_t n)
{
	return htonl(1 << 29 | n * 2654435761U % (1 << 26) << 3);
}

static double send_all(const struct trial *trial, enum port port)
{
	double start = now();

	for (uint32_t i = 0; i < PACKETS; i++) {
		struct sockaddr_in to = { AF_INET,
					  htons(port),
					  { address(trial->first +
						    i * trial->step) } };

		sendto(trial->socket, "", 1, 0, (void *)&to, sizeof(to));
	}
	return now() - start;
}

static double ours(void *trial)
{
	return send_all(trial, OURS) - send_all(trial, NO_RULE);
}

static double peer(void *trial)
{
	return send_all(trial, PEER) - send_all(trial, NO_RULE);
}

/* With @lengths over 1, a mix of /32, /31 and so on. */
static void write_lists(uint32_t count, int lengths)
{
	static const char *const suffixes[] = { "", "/31", "/30", "/29" };
	FILE *list = fopen("list", "w"), *restore = fopen("restore", "w");

	fprintf(restore, "create peer hash:%s maxelem %u\n",
		lengths > 1 ? "net" : "ip", count);
	for (uint32_t n = 0; n < count; n++) {
		const char *text = inet_ntoa((struct in_addr){ address(n) });
		const char *length = suffixes[n % lengths];

		fprintf(list, "%s%s\n", text, length);
		fprintf(restore, "add peer %s%s\n", text, length);
	}
	require(!fclose(list) && !fclose(restore));
}

static double load_ours(void *unused)
{
	double start = now();

	shell("bitbloom bloom create ours --keys ip --from list");
	return now() - start;
}

static double load_peer(void *unused)
{
	double start = now();

	shell("ipset restore <restore");
	return now() - start;
}

static void install_rules(void)
{
	FILE *rules = popen("iptables-legacy-restore", "w");

	fprintf(rules,
		"*raw\n:ours -\n:peer -\n-A OUTPUT -p udp --dport %d -j ours\n-A OUTPUT -p udp --dport %d -j peer\n-A OUTPUT -j DROP\n",
		OURS, PEER);
	for (int i = 0; i < RULES; i++)
		fputs("-A ours -m bitbloom --member ours dst\n-A peer -m set --match-set peer dst\n",
		      rules);
	fputs("COMMIT\n", rules);
	require(!pclose(rules));
}

static double number_from(const char *command)
{
	FILE *output = popen(command, "r");
	char line[64];

	require(fgets(line, sizeof(line), output) && !pclose(output));
	return atof(line);
}

/* The packets that each chain's first rule has matched since the last call. */
static void require_matches(double expected)
{
	require(number_from("iptables-legacy -t raw -vxnL ours 1") == expected);
	require(number_from("iptables-legacy -t raw -vxnL peer 1") == expected);
	shell("iptables-legacy -t raw -Z");
}

static void race_with(uint32_t count, int lengths)
{
	struct trial trial = { socket(AF_INET, SOCK_DGRAM, 0), 0,
			       (count / PACKETS - 1) | 1 };
	const char *set = lengths > 1 ? "hash:net" : "hash:ip";
	const char *kind = lengths > 1 ? "prefixes" : "addresses";

	write_lists(count, lengths);
	RACE(NULL, ("%u %s, load", count, kind), count, load_ours, set,
	     load_peer, count == 1000000 && lengths == 1 ? 10 : 0, 1);
	install_rules();
	RACE(&trial, ("%u %s, hit", count, kind), RULES * PACKETS, ours, set,
	     peer, 1);
	require_matches(5 * PACKETS);
	trial.first = count;
	RACE(&trial, ("%u %s, miss", count, kind), RULES * PACKETS, ours, set,
	     peer, 1);
	require_matches(0);
	if (lengths == 1) {
		double our_bytes =
			number_from("bitbloom info --json ours | jq .bytes");
		double peer_bytes = number_from(
			"ipset list -t peer | sed -n 's/Size in memory: //p'");

		printf("  bytes an address: %.2f and %.2f, %.1fx  %s 5x\n",
		       our_bytes / count, peer_bytes / count,
		       peer_bytes / our_bytes,
		       peer_bytes >= 5 * our_bytes ? "meets" : "MISSES");
	}
	shell("iptables-legacy -t raw -F && ipset destroy peer && bitbloom destroy ours");
}

int main(int argc, char **argv)
{
	require(!chdir(getenv("TMPDIR")));
	setlinebuf(stdout);
	shell("ip route replace local 32.0.0.0/3 dev lo");
	puts("iptables, for each entry loaded and each match");
	for (int i = 1; i < argc; i++) {
		race_with(atoi(argv[i]), 1);
		race_with(atoi(argv[i]), 4);
	}
	return 0;
}
