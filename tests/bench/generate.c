// SPDX-License-Identifier: GPL-2.0-only
/*
 * generate KIND COUNT SEED: print COUNT lines, fast enough to feed a pipe.
 *
 *   numbers    random 32-bit values
 *   repeats    the same, but drawn from COUNT values, so that about a third of
 *              the lines come once, and two seeds have many in common
 *   addresses  IPv4 addresses from COUNT / 10, by Zipf's law
 *   log        a web server's lines that begin with those
 */
#include <math.h>
#include <stdio.h>

#include "text/decimal.h"
#include "inputs.h"

static uint64_t next_random(void)
{
	return scramble(random_state += 0x9e3779b97f4a7c15);
}

static char *put_address(char *to, double log_range)
{
	uint32_t address =
		scramble(exp2((next_random() >> 11) * 0x1p-53 * log_range));

	for (int shift = 24; shift >= 0; shift -= 8) {
		to = format_digits(to, address >> shift & 255);
		*to++ = '.';
	}
	return to - 1;
}

static char *put_request(char *to)
{
	uint64_t entropy = next_random();

	to = stpcpy(to,
		    " - - [02/Jan/2027:12:00:00 +0000] \"GET /catalogue/item/");
	to = format_digits(to, entropy % 1000000);
	to = stpcpy(to, " HTTP/1.1\" 200 ");
	return format_digits(to, entropy >> 48);
}

int main(int argc, char **argv)
{
	static char buffer[1 << 18];
	uint64_t count = argc == 4 ? strtod(argv[2], NULL) : 0;
	double log_range = log2(count / 10 + 2);
	char *end = buffer;

	if (!count)
		return 2;
	random_state = scramble(2 * atoll(argv[3]) + tuning);
	for (uint64_t left = count; left--;) {
		if (*argv[1] == 'n')
			end = format_digits(end, next_random() >> 32);
		else if (*argv[1] == 'r')
			end = format_digits(end, scramble(next_random() % count) >>
							 32);
		else
			end = put_address(end, log_range);
		if (*argv[1] == 'l')
			end = put_request(end);
		*end++ = '\n';
		if (left && end < buffer + sizeof(buffer) - 256)
			continue;
		if (!fwrite(buffer, end - buffer, 1, stdout))
			return 1;
		end = buffer;
	}
	return 0;
}
