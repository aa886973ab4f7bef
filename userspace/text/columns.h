/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Fields of a row: between blanks as in awk, or delimited and perhaps quoted. */
#ifndef COLUMNS_H
#define COLUMNS_H

#include <bitbloom.h>
#include <stdbool.h>

/* Each stores field @number, from 1, if it is there, and returns how many it saw. */
size_t find_word(struct bitbloom_key row, size_t number,
		 struct bitbloom_key *field);

/* The row has passed end_of_row(). A quoted field keeps its doubled quotes. */
size_t find_cell(struct bitbloom_key row, char delimiter, size_t number,
		 struct bitbloom_key *field, bool *quoted);

/* Copy a quoted field to @to, with one quote for each pair. Returns its size. */
size_t undouble_quotes(struct bitbloom_key field, char *to);

enum row_state {
	ROW_WHOLE,
	ROW_IN_QUOTES,
	ROW_STRAY_QUOTE
};

/*
 * Find the @separator that ends the row at @start, outside quotes. *@end is the
 * limit of the search, and stays so if there is none.
 */
enum row_state end_of_row(const char *start, const char **end, char delimiter,
			  char separator);

/* Nothing but blanks and delimiters, as spreadsheets save an empty row. */
bool row_is_blank(struct bitbloom_key row, char delimiter);

#endif /* COLUMNS_H */
