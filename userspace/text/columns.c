// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "columns.h"
#include "scan.h"

static bool is_padding(char byte, char delimiter)
{
	return (byte == ' ' || byte == '\t') && byte != delimiter;
}

static const char *skip_padding(const char *at, const char *end, char delimiter)
{
	while (at < end && is_padding(*at, delimiter))
		at++;
	return at;
}

/* Edges are where blanks turn to words or back, so word N lies between two. */
size_t find_word(struct bitbloom_key row, size_t number,
		 struct bitbloom_key *field)
{
	const char *text = row.data, *start = text;
	uint64_t was_blank = 1;
	size_t seen = 0;

	for (size_t at = 0; at <= row.size; at += SCAN_BYTES) {
		uint64_t blanks = scan_for(text + at, ' ', '\t') |
				  scan_past(row.size - at);

		for (uint64_t edges = blanks ^ (blanks << 1 | was_blank); edges;
		     edges &= edges - 1) {
			const char *edge = text + at + __builtin_ctzll(edges);

			if (++seen == 2 * number) {
				*field = (struct bitbloom_key){ start,
								edge - start };
				return number;
			}
			start = edge;
		}
		was_blank = blanks >> (SCAN_BYTES - 1);
	}
	return seen / 2;
}

/* The first @a or @b, or @end. */
static inline const char *find_either(const char *at, const char *end, char a,
				      char b)
{
	for (; at < end; at += SCAN_BYTES) {
		uint64_t found = scan_for(at, a, b) & ~scan_past(end - at);

		if (found)
			return at + __builtin_ctzll(found);
	}
	return end;
}

/* From just inside the opening quote; @end if it is not closed. */
static const char *closing_quote(const char *at, const char *end)
{
	for (;; at += 2) {
		at = find_either(at, end, '"', '"');
		if (at + 1 >= end || at[1] != '"')
			return at;
	}
}

enum row_state end_of_row(const char *at, const char **end, char delimiter,
			  char separator)
{
	for (;; at++) {
		at = skip_padding(at, *end, delimiter);
		if (at < *end && *at == '"') {
			at = closing_quote(at + 1, *end);
			if (at == *end)
				return ROW_IN_QUOTES;
			at = skip_padding(at + 1, *end, delimiter);
			at += at < *end && *at == '\r' &&
			      (at + 1 == *end || at[1] == separator);
			if (at < *end && *at != delimiter && *at != separator)
				return ROW_STRAY_QUOTE;
		}
		at = find_either(at, *end, delimiter, separator);
		if (at == *end || *at == separator) {
			*end = at;
			return ROW_WHOLE;
		}
	}
}

size_t find_cell(struct bitbloom_key row, char delimiter, size_t number,
		 struct bitbloom_key *field, bool *quoted)
{
	const char *at = row.data, *end = at + row.size;

	for (size_t seen = 1;; seen++, at++) {
		const char *first = skip_padding(at, end, delimiter), *last;

		*quoted = first < end && *first == '"';
		first = *quoted ? first + 1 : at;
		last = *quoted ? closing_quote(first, end) : first;
		at = find_either(last, end, delimiter, delimiter);
		*field = (struct bitbloom_key){ first,
						(*quoted ? last : at) - first };
		if (seen == number || at == end)
			return seen;
	}
}

size_t undouble_quotes(struct bitbloom_key field, char *to)
{
	const char *text = field.data;
	size_t size = 0;

	for (size_t i = 0; i < field.size; i += text[i] == '"' ? 2 : 1)
		to[size++] = text[i];
	return size;
}

bool row_is_blank(struct bitbloom_key row, char delimiter)
{
	const char *text = row.data;

	for (size_t i = 0; i < row.size; i++)
		if (text[i] != ' ' && text[i] != '\t' &&
		    (!delimiter || text[i] != delimiter))
			return false;
	return true;
}
