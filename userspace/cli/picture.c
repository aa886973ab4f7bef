// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "picture.h"
#include "text/output.h"

#define ROW_BITS 64
#define LABEL_WIDTH 7

/* In groups of eight, which are the bytes. */
static void print_row(const char *cells, int count)
{
	for (int at = 0; at < count; at += 8)
		printf(" %.*s", MIN(count - at, 8), cells + at);
	putchar('\n');
}

static void draw_table(const uint8_t *bytes, const char *marks, int bits)
{
	for (int start = 0; start < bits; start += ROW_BITS) {
		int count = MIN(bits - start, ROW_BITS);
		const char *last = memrchr(marks + start, '^', count);
		char cells[ROW_BITS];

		for (int i = 0; i < count; i++)
			cells[i] = bytes[(start + i) / 8] >> i % 8 & 1 ? '#' :
									 '.';
		printf("%*d ", LABEL_WIDTH, start);
		print_row(cells, count);
		if (last) {
			printf("%*s ", LABEL_WIDTH, "");
			print_row(marks + start, last + 1 - (marks + start));
		}
	}
}

bool draw_bits(struct bitbloom *object, const struct bitbloom_probe *probes,
	       size_t count)
{
	uint8_t bytes[MOST_DRAWN_BITS / 8];
	char marks[MOST_DRAWN_BITS];
	struct bitbloom_shape shape;
	uint64_t bits;

	check(bitbloom_shape(object, &shape));
	for (uint32_t table = 0; shape.bits <= MOST_DRAWN_BITS; table++) {
		int err = bitbloom_peek(object, table, bytes, sizeof(bytes),
					&bits);

		if (err == -ERANGE)
			return true;
		check(err);
		/* It may have been swapped for a larger one just now. */
		bits = MIN(bits, MOST_DRAWN_BITS);
		memset(marks, ' ', bits);
		for (size_t i = 0; i < count; i++)
			if (probes[i].table == table && probes[i].bit < bits)
				marks[probes[i].bit] = '^';
		if (bits < shape.bits)
			printf("table %" PRIu32 ":\n", table);
		draw_table(bytes, marks, bits);
	}
	return false;
}
