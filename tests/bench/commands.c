// SPDX-License-Identifier: GPL-2.0-only
/*
 * Race two shell commands, which fail if their answer is wrong:
 *
 *   commands NAME ITEMS TARGET SETUP OURS PEER_NAME PEER
 *
 * SETUP runs before each, and is not timed.
 */
#include "race.h"

static double timed(const char *setup, const char *command)
{
	double start;

	require(!system(setup));
	start = now();
	require(!system(command));
	return now() - start;
}

static double ours(void *argv)
{
	return timed(((char **)argv)[4], ((char **)argv)[5]);
}

static double peer(void *argv)
{
	return timed(((char **)argv)[4], ((char **)argv)[7]);
}

int main(int argc, char **argv)
{
	require(argc == 8);
	RACE(argv, ("%s", argv[1]), atof(argv[2]), ours, argv[6], peer,
	     atof(argv[3]), atoi(getenv("ROUNDS") ?: "5"));
	return 0;
}
