// SPDX-License-Identifier: GPL-2.0-only
/*
 * Race shell commands, which fail if their answer is wrong:
 *
 *   commands NAME ITEMS TARGET SETUP OURS [PEER_NAME PEER]
 *
 * SETUP runs before each, and is not timed. In the environment, ROUNDS says how
 * often, and LIMIT names the files that cat must read to set the limit.
 */
#include "race.h"

static double timed(const char *setup, const char *command)
{
	require(!system(setup));
	return TIMED(require(!system(command)));
}

static double ours(void *argv)
{
	return timed(((char **)argv)[4], ((char **)argv)[5]);
}

static double peer(void *argv)
{
	return timed(((char **)argv)[4], ((char **)argv)[7]);
}

static double limit(void *argv)
{
	return timed(":", "cat $LIMIT >/dev/null");
}

int main(int argc, char **argv)
{
	require(argc == 6 || argc == 8);
	RACE(argv, ("%s", argv[1]), atof(argv[2]), ours, argv[6],
	     argv[6] ? peer : NULL, atof(argv[3]),
	     atoi(getenv("ROUNDS") ?: "5"), getenv("LIMIT") ? limit : NULL);
	return 0;
}
