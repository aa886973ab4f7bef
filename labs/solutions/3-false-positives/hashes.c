// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "hashes.h"

static uint32_t polynomial(const unsigned char *key, uint32_t hash, uint32_t base)
{
	while (*key)
		hash = hash * base + *key++;
	return hash;
}

uint32_t bkdr(const unsigned char *key)
{
	return polynomial(key, 0, 131);
}

uint32_t ap(const unsigned char *key)
{
	uint32_t hash = 0;

	for (int i = 0; key[i]; i++)
		hash ^= i % 2 ? ~(hash << 11 ^ key[i] ^ hash >> 5) :
				hash << 7 ^ key[i] ^ hash >> 3;
	return hash;
}

uint32_t djb(const unsigned char *key)
{
	return polynomial(key, 5381, 33);
}

double predicted(double bits, double keys, double hashes)
{
	return pow(1 - exp(-hashes * keys / bits), hashes);
}
