/* SPDX-License-Identifier: GPL-2.0-only */
/* Boost.Bloom's filters, for C. Weak, so that a benchmark can say it is missing. */
#ifndef BENCH_BOOST_H
#define BENCH_BOOST_H

#include <bitbloom.h>

#define BOOST_LAYOUTS 7

struct boost_filter;

#pragma weak boost_new

#pragma weak boost_name
#pragma weak boost_clear
#pragma weak boost_run

/* For 8-byte @numbers, or else for an array of struct bitbloom_key. */
struct boost_filter *boost_new(int layout, int numbers, size_t capacity,
			       double rate);

const char *boost_name(const struct boost_filter *filter);
void boost_clear(struct boost_filter *filter);

/* Look the keys up or, if @found is NULL, add them; in its @bulk mode or singly. */
void boost_run(struct boost_filter *filter, int bulk, const void *keys,
	       size_t count, uint8_t *found);

#endif /* BENCH_BOOST_H */
