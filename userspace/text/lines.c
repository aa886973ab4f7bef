// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <stdio.h>

#include "columns.h"
#include "lines.h"
#include "scan.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define CONVERT "convert UTF-16 text with 'iconv -f UTF-16 -t UTF-8'"
/* Line ends are found for this much text at a time. */
#define STRETCH 4096

void batch_fail(struct batch *batch, uint64_t line, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(batch->error, sizeof(batch->error), format, arguments);
	va_end(arguments);
	batch->error_line = line;
	batch->last = true;
}

static void fail_long_line(const struct cutter *cutter, struct batch *batch,
			   uint64_t line)
{
	const struct layout *layout = &cutter->layout;

	batch_fail(batch, line,
		   "this line is longer than the limit of %.4g MiB%s%s",
		   layout->longest / 1048576.0,
		   layout->longest < BITBLOOM_MAX_KEY_SIZE && !layout->numbers ?
			   ", which rises with --memory" :
			   "",
		   layout->delimiter ? "; is a quote not closed?" : "");
}

void fail_nul(const struct cutter *cutter, struct batch *batch)
{
	batch_fail(batch, cutter->line + 1,
		   "there is a NUL byte here; " CONVERT ", or use %s",
		   cutter->layout.numbers ? "--binary for raw numbers" :
					    "-z for keys that end with NUL");
}

/* The first line shows how the file was saved. False if it cannot be read. */
static bool accept_first_line(const struct cutter *cutter, struct batch *batch,
			      struct bitbloom_key row)
{
	const char *text = row.data;
	const char *quote = cutter->layout.delimiter ?
				    memchr(text, '"', row.size) :
				    NULL;

	if (row.size >= 2 &&
	    (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
		batch_fail(batch, 1,
			   "this is a UTF-16 byte-order mark; " CONVERT "%s",
			   cutter->layout.numbers ?
				   "" :
				   ", or use -z for exact bytes");
	else if (memchr(text, '\r', quote ? (size_t)(quote - text) : row.size))
		batch_fail(batch, 1,
			   "there is a carriage return inside this line; if lines end that way, convert with tr '\\r' '\\n'");
	return !batch->last;
}

static const char *delimiter_hint(const struct cutter *cutter,
				  struct bitbloom_key row)
{
	static const char *const hints[] = {
		",; are its fields separated by --delimiter ','?",
		";; are its fields separated by --delimiter ';'?",
		"\t; are its fields separated by --delimiter tab?"
	};

	for (size_t i = 0; i < 3; i++)
		if (*hints[i] != (cutter->layout.delimiter ?: '\t') &&
		    memchr(row.data, *hints[i], row.size))
			return hints[i] + 1;
	return cutter->begun || cutter->layout.header ?
		       "" :
		       "; if it is a title, skip it with --header";
}

static bool pick_field(const struct cutter *cutter, struct batch *batch,
		       struct bitbloom_key row, struct bitbloom_key *field)
{
	const struct layout *layout = &cutter->layout;
	bool quoted = false;
	size_t seen = layout->delimiter ?
			      find_cell(row, layout->delimiter, layout->field,
					field, &quoted) :
			      find_word(row, layout->field, field);

	if (seen < layout->field) {
		batch_fail(batch, cutter->line,
			   "there is no field %zu: this line has %zu%s",
			   layout->field, seen, delimiter_hint(cutter, row));
		return false;
	}
	if (quoted && memchr(field->data, '"', field->size)) {
		*field = (struct bitbloom_key){
			batch->spare, undouble_quotes(*field, batch->spare)
		};
		batch->spare += field->size;
	}
	return true;
}

static bool is_comment(struct bitbloom_key row)
{
	const char *text = row.data;
	size_t blanks = 0;

	while (blanks < row.size && (text[blanks] == ' ' || text[blanks] == '\t'))
		blanks++;
	return blanks < row.size && text[blanks] == '#';
}

/* Any line may start a file, once files have been through cat. */
static const char *skip_mark(const struct cutter *cutter, const char *start,
			     const char *end)
{
	return cutter->layout.separator && end - start >= 3 &&
			       !memcmp(start, BYTE_ORDER_MARK, 3) ?
		       start + 3 :
		       start;
}

static bool is_skipped(struct cutter *cutter, struct bitbloom_key row)
{
	const struct layout *layout = &cutter->layout;
	bool first = !cutter->begun;

	if (!row.size || ((layout->field || layout->numbers) &&
			  row_is_blank(row, layout->delimiter)))
		return true;
	/* Excel's way of naming the delimiter. */
	if (first && row.size == 5 && layout->delimiter &&
	    !memcmp(row.data, "sep=", 4))
		return true;
	/* A header such as "#,name" is the header, and no comment. */
	if (first && layout->header) {
		cutter->begun = true;
		return true;
	}
	/* In a table, a cell such as #1001 or #N/A may come first. */
	return layout->numbers && layout->field && !layout->delimiter &&
	       is_comment(row);
}

/* Take the line [@start, @end), with every check. */
static void take_line(struct cutter *cutter, struct batch *batch,
		      const char *start, const char *end)
{
	const struct layout *layout = &cutter->layout;
	struct bitbloom_key row, item;

	cutter->line++;
	end -= layout->separator && end > start && end[-1] == '\r';
	start = skip_mark(cutter, start, end);
	row = (struct bitbloom_key){ start, end - start };
	item = row;
	if (layout->separator && cutter->line == 1 &&
	    !accept_first_line(cutter, batch, row))
		return;
	if (row.size > layout->longest) {
		fail_long_line(cutter, batch, cutter->line);
		return;
	}
	if (is_skipped(cutter, row) ||
	    (layout->field && !pick_field(cutter, batch, row, &item)))
		return;
	cutter->begun = true;
	batch->items[batch->count] = item;
	if (layout->field)
		batch->rows[batch->count] = row;
	batch->lines[batch->count++] = cutter->line;
}

/* Returns how many. Stores are not branched on, which would often mispredict. */
static size_t find_ends(const char *text, size_t size, char separator,
			uint16_t ends[STRETCH + 1])
{
	size_t count = 0;

	for (size_t at = 0; at < size; at += SCAN_BYTES) {
		uint64_t found = scan_for(text + at, separator, separator) &
				 ~scan_past(size - at);

		do {
#pragma GCC unroll 3
			for (int i = 0; i < 3; i++, found &= found - 1) {
				ends[count] = at + __builtin_ctzll(found |
								   1ULL << 63);
				count += !!found;
			}
		} while (found);
	}
	return count;
}

/* Nearly every line needs none of take_line()'s checks. Returns how many did not. */
static size_t take_plain_lines(struct cutter *cutter, struct batch *batch,
			       const char **from, const char *base,
			       const uint16_t *ends, size_t count)
{
	struct bitbloom_key *items = batch->items + batch->count;
	uint64_t *lines = batch->lines + batch->count, line = cutter->line;
	bool text = cutter->layout.separator;
	const char *start = *from;
	size_t i;

	for (i = 0; i < count; start = base + ends[i++] + 1) {
		size_t size = base + ends[i] - start;

		if (size - 1 >= STRETCH || *start == *BYTE_ORDER_MARK ||
		    *start == '\r')
			break;
		items[i] = (struct bitbloom_key){
			start, size - (text & (start[size - 1] == '\r'))
		};
		lines[i] = ++line;
	}
	batch->count += i;
	cutter->line = line;
	*from = start;
	return i;
}

static const char *cut_plain(struct cutter *cutter, struct batch *batch,
			     const char *start, const char *end)
{
	uint16_t ends[STRETCH + 1];

	for (const char *base = start; base < end; base += STRETCH) {
		size_t count = find_ends(base,
					 end - base < STRETCH ? end - base :
								STRETCH,
					 cutter->layout.separator, ends);

		if (count > INPUT_BATCH - batch->count)
			return start;
		for (size_t i = 0; i < count; i++) {
			if (cutter->begun && !cutter->layout.field)
				i += take_plain_lines(cutter, batch, &start,
						      base, ends + i, count - i);
			if (i == count)
				break;
			take_line(cutter, batch, start, base + ends[i]);
			if (batch->last)
				return start;
			start = base + ends[i] + 1;
		}
	}
	return start;
}

static uint64_t count_separators(const char *at, const char *end, char separator)
{
	uint64_t count = 0;

	for (; (at = memchr(at, separator, end - at)); at++)
		count++;
	return count;
}

/* Between quotes, a row may go on for several lines. */
static const char *cut_quoted(struct cutter *cutter, struct batch *batch,
			      const char *start, const char *end, bool at_end)
{
	const struct layout *layout = &cutter->layout;

	while (start < end && batch->count < INPUT_BATCH && !batch->last) {
		const char *stop = end, *text = skip_mark(cutter, start, end);
		enum row_state state = end_of_row(text, &stop, layout->delimiter,
						  layout->separator);

		if (state == ROW_STRAY_QUOTE &&
		    (cutter->line ||
		     accept_first_line(cutter, batch,
				       (struct bitbloom_key){ text, end - text })))
			batch_fail(batch, cutter->line + 1,
				   "a quoted field goes on after its closing quote; a quote inside one is written twice, or is --delimiter wrong?");
		else if (state == ROW_IN_QUOTES && at_end)
			batch_fail(batch, cutter->line + 1,
				   "a quote opens here and is never closed");
		if (state != ROW_WHOLE || stop == end)
			break;
		take_line(cutter, batch, start, stop);
		cutter->line += count_separators(start, stop, layout->separator);
		start = stop + 1;
	}
	return start;
}

const char *cut_lines(struct cutter *cutter, struct batch *batch,
		      const char *start, const char *end, bool at_end)
{
	if (cutter->layout.delimiter && memchr(start, '"', end - start))
		start = cut_quoted(cutter, batch, start, end, at_end);
	else
		start = cut_plain(cutter, batch, start, end);
	/* With items in hand there may be whole lines left; the next batch will tell. */
	if (!at_end || start == end || batch->count || batch->last)
		return start;
	take_line(cutter, batch, start, end);
	return end;
}

void fail_endless_line(const struct cutter *cutter, struct batch *batch,
		       const char *start, const char *end)
{
	if (cutter->line || !cutter->layout.separator ||
	    accept_first_line(cutter, batch,
			      (struct bitbloom_key){ start, end - start - 1 }))
		fail_long_line(cutter, batch, cutter->line + 1);
}

const char *cut_piece(struct cutter *cutter, struct batch *batch,
		      const char *start, const char *end)
{
	if (cutter->layout.field || (cutter->layout.header && !cutter->begun) ||
	    memchr(start, '#', end - start))
		return start;
	while (end > start && end[-1] != ' ' && end[-1] != '\t')
		end--;
	if (end > start) {
		take_line(cutter, batch, start, end);
		cutter->line--;
	}
	return end;
}
