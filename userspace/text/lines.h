/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Cutting text into items. This is the one place that knows how text files are
 * really saved.
 */
#ifndef LINES_H
#define LINES_H

#include <bitbloom.h>
#include <stdbool.h>

#define INPUT_BATCH 8192

/**
 * struct layout - how a file is to be read
 * @separator: of lines: '\n' for text, '\0' for exact bytes
 * @field: that is the item, from 1; or 0 for the whole line
 * @delimiter: of fields, or 0 for runs of blanks
 * @header: the first line is skipped
 * @numbers: a line may be a comment; and with no @field, one of any length is
 *	handed over in pieces that end at a blank
 * @record_size: instead of all that, an item is a whole number of such records
 * @longest: line, in bytes; 0 for the longest key
 */
struct layout {
	char separator;
	size_t field;
	char delimiter;
	bool header, numbers;
	size_t record_size, longest;
};

#define TEXT_LINES (&(struct layout){ .separator = '\n' })

/**
 * struct batch - items, and how reading went on after them
 * @items: they point into the text, or into @spare
 * @rows: the line that each is a field of, if there is a @layout.field
 * @lines: the number of that line
 * @count: of each
 * @spare: room for as much text again, for fields that must be rewritten
 * @error: why there is no more, or empty
 * @error_line: that is to blame, or 0
 * @last: nothing follows
 * @bytes: of the file that have been read
 */
struct batch {
	struct bitbloom_key items[INPUT_BATCH], rows[INPUT_BATCH];
	uint64_t lines[INPUT_BATCH];
	size_t count;
	char *spare;
	char error[256];
	uint64_t error_line;
	bool last;
	uint64_t bytes;
};

/**
 * struct cutter - progress through one file
 * @layout: of it
 * @line: lines that have ended
 * @begun: a line that is not empty has been seen
 */
struct cutter {
	struct layout layout;
	uint64_t line;
	bool begun;
};

/*
 * Add the whole lines of [@start, @end) to the batch, until it is full or has an
 * error. Returns where the rest begins. With @at_end, the text needs no last
 * separator. It is followed by SCAN_BYTES that may be read.
 */
const char *cut_lines(struct cutter *cutter, struct batch *batch,
		      const char *start, const char *end, bool at_end);

/* For @layout.numbers: the same, for the start of a line that is very long. */
const char *cut_piece(struct cutter *cutter, struct batch *batch,
		      const char *start, const char *end);

void batch_fail(struct batch *batch, uint64_t line, const char *format, ...)
	__attribute__((format(printf, 3, 4), cold));
void fail_endless_line(const struct cutter *cutter, struct batch *batch,
		       const char *start, const char *end);
void fail_nul(const struct cutter *cutter, struct batch *batch);

#endif /* LINES_H */
