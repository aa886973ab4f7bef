/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Numbers and ranges as people write them. */
#ifndef NUMBER_H
#define NUMBER_H

#include <bitbloom.h>
#include <stdbool.h>

/* Text that is being read, and need not end with a NUL. */
struct text {
	const char *at;
	const char *end;
};

/* These step over what they read, and return why it is wrong, or NULL. */
const char *read_number(struct text *text, uint64_t *number);
const char *read_range(struct text *text, struct bitbloom_range *range);

void skip_blanks(struct text *text);

/* End the text before the first of the @marks that start a comment. */
void drop_comment(struct text *text, const char *marks);

/* Step over @character, and blanks around it, if it is next. */
bool skip_past(struct text *text, char character);

/* These parse the whole of @value, which was given for @name, or die. */
uint64_t parse_number(const char *name, const char *value, uint64_t least,
		      uint64_t most);
uint64_t parse_power_of_two(const char *name, const char *value);
uint64_t parse_bytes(const char *name, const char *value, uint64_t least);
uint64_t parse_nanoseconds(const char *name, const char *value);
double parse_rate(const char *name, const char *value);

#endif /* NUMBER_H */
