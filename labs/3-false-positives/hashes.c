// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "hashes.h"

uint32_t bkdr(const unsigned char *key)
{
	/* TODO */
	return 0;
}

uint32_t ap(const unsigned char *key)
{
	/* TODO */
	return 0;
}

uint32_t djb(const unsigned char *key)
{
	/* TODO */
	return 0;
}

double predicted(double bits, double keys, double hashes)
{
	/* TODO */
	return 0;
}
