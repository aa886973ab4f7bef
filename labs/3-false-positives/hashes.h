/* SPDX-License-Identifier: GPL-2.0-only */
#include <stdint.h>

/* Of a string, without its NUL. README.md has the recurrences. */
uint32_t bkdr(const unsigned char *key);
uint32_t ap(const unsigned char *key);
uint32_t djb(const unsigned char *key);

/* The chance, from 0 to 1, that an absent key is found. */
double predicted(double bits, double keys, double hashes);
