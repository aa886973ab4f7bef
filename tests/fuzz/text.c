// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tool's readers: ranges, numbers, columns and traces. The first byte chooses
 * the reader and its options, and the rest is the file.
 */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "text/integers.h"
#include "text/ranges.h"
#include "disk/trace.h"
#include "require.h"

static void try_ranges(struct input *input, uint8_t options)
{
	struct range_list list = { .object = "a",
				   .noun = "block",
				   .limit = 1ULL << 32,
				   .addresses = options & 1 };

	while (read_ranges(input, &list))
		;
	for (size_t i = 0; i < list.count; i++)
		require(list.ranges[i].count &&
			list.ranges[i].count <= list.limit &&
			list.ranges[i].start <= list.limit - list.ranges[i].count);
	free(list.ranges);
}

/* A plain list must give a number that strtoll() sees in it too. */
static void try_numbers(struct input *input, const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *end;
	long long first = strtoll(text, &end, 10);
	bool seen = end == text || input->layout.field ||
		    input->layout.header || input->layout.record_size;
	struct bitbloom_ints *ints;
	const int64_t *values;
	int count;

	require(!bitbloom_ints_create(BITBLOOM_INTS_UNION, 0, 0, &ints));
	read_integers(input, true, ints);
	while (!input->error[0] && !seen &&
	       (count = bitbloom_ints_read(ints, &values)) > 0)
		while (count--)
			seen |= values[count] == first;
	require(seen || input->error[0]);
	bitbloom_ints_free(ints);
	free(text);
}

static void try_columns(struct input *input, const uint8_t *data, size_t size)
{
	uint64_t line = 0;

	while (input_next(input)) {
		for (size_t i = 0; i < input->count; line = input->lines[i++]) {
			struct bitbloom_key item = input->items[i],
					    row = input->rows[i];

			require(input->lines[i] > line && row.size &&
				item.size <= row.size);
			require(memmem(data, size, row.data, row.size));
			require(memchr(row.data, '"', row.size) ||
				memmem(row.data, row.size, item.data, item.size));
		}
	}
}

static struct layout layout_for(int reader, uint8_t options)
{
	struct layout layout = { '\n', options & 3, " ,\t"[options >> 2 & 3],
				 options & 16, reader == 1 };

	if (reader == 0 || reader == 3)
		return *TEXT_LINES;
	if (!layout.field)
		layout.delimiter = 0;
	if (options & 32 && reader == 1)
		layout.record_size = 4;
	if (options & 32 && reader == 2)
		layout.separator = '\0';
	layout.longest = 2000;
	return layout;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct layout layout;
	struct input *input;
	int fd, reader;

	if (!size--)
		return 0;
	reader = *data & 3;
	layout = layout_for(reader, *data >> 2);
	fd = memfd_create("text", 0);
	require(pwrite(fd, data + 1, size, 0) == (ssize_t)size);
	input = input_from_fd(fd, "text", &layout);
	if (reader == 0)
		try_ranges(input, *data >> 2);
	else if (reader == 1)
		try_numbers(input, data + 1, size);
	else if (reader == 2)
		try_columns(input, data + 1, size);
	else
		free(read_trace(input).operations);
	input_close(input);
	return 0;
}
