// SPDX-License-Identifier: GPL-2.0-only
/* urls FIRST COUNT: print distinct URLs of about 65 bytes. */
#include "inputs.h"

int main(int argc, char **argv)
{
	uint64_t first = atoll(argv[1]), end = first + atoll(argv[2]);
	char path[LONGEST_PATH];

	for (uint64_t n = first; n < end; n++) {
		make_path(n, path);
		printf("https://www%u.example.org%s\n",
		       (unsigned int)(scramble(~n) % 3000), path);
	}
	return 0;
}
