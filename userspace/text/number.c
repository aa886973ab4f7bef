// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "number.h"
#include "output.h"

#define TOO_LARGE "the number is too large"

static char peek(const struct text *text, int ahead)
{
	return ahead < text->end - text->at ? text->at[ahead] : '\0';
}

void skip_blanks(struct text *text)
{
	while (peek(text, 0) == ' ' || peek(text, 0) == '\t')
		text->at++;
}

void drop_comment(struct text *text, const char *marks)
{
	for (; *marks; marks++)
		text->end = memchr(text->at, *marks, text->end - text->at) ?:
				    text->end;
}

bool skip_past(struct text *text, char character)
{
	skip_blanks(text);
	if (peek(text, 0) != character)
		return false;
	text->at++;
	skip_blanks(text);
	return true;
}

static unsigned int digit_value(unsigned char character)
{
	if (isdigit(character))
		return character - '0';
	return isxdigit(character) ? tolower(character) - 'a' + 10 : 16;
}

/* k M G T are powers of 1000; Ki Mi Gi Ti of 1024. */
static uint64_t read_unit(struct text *text)
{
	bool binary = peek(text, 1) == 'i';
	const char *letters = binary ? "KMGT" : "kMGT";
	const char *letter = memchr(letters, peek(text, 0), 4);
	uint64_t unit = 1;

	if (!letter)
		return 1;
	text->at += 1 + binary;
	for (; letters <= letter; letters++)
		unit *= binary ? 1024 : 1000;
	return unit;
}

/* Not strtoull(), which needs a NUL and takes a minus sign for a large number. */
const char *read_number(struct text *text, uint64_t *number)
{
	unsigned int base = 10, digit;

	if (peek(text, 0) == '0' &&
	    (peek(text, 1) == 'x' || peek(text, 1) == 'X')) {
		base = 16;
		text->at += 2;
	}
	if (digit_value(peek(text, 0)) >= base)
		return "expected a number";
	for (*number = 0; (digit = digit_value(peek(text, 0))) < base; text->at++)
		if (__builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit, number))
			return TOO_LARGE;
	return __builtin_mul_overflow(*number, read_unit(text), number) ?
		       TOO_LARGE :
		       NULL;
}

const char *read_range(struct text *text, struct bitbloom_range *range)
{
	uint64_t first = 0, count = 1, last;
	const char *why = read_number(text, &first);

	if (!why && skip_past(text, '-')) {
		why = read_number(text, &last);
		if (why || last < first)
			return why ?: "the range ends before it starts";
		count = last - first + 1;
		why = count ? NULL : TOO_LARGE;
	} else if (!why && skip_past(text, '+')) {
		why = read_number(text, &count);
		if (!why && !count)
			why = "a range must have at least 1 block";
	}
	*range = (struct bitbloom_range){ first, count };
	return why;
}

uint64_t parse_number(const char *name, const char *value, uint64_t least,
		      uint64_t most)
{
	struct text text = { value, value + strlen(value) };
	uint64_t number;

	if (read_number(&text, &number) || text.at != text.end)
		die("%s must be a whole number from %" PRIu64 " to %" PRIu64
		    ", such as 1500, 20k, 3M or 4Ki, not '%s'",
		    name, least, most, value);
	if (number < least || number > most)
		die("%s must be from %" PRIu64 " to %" PRIu64 ", not %s", name,
		    least, most, value);
	return number;
}

uint64_t parse_power_of_two(const char *name, const char *value)
{
	uint64_t number = parse_number(name, value, 1, BITBLOOM_MAX_BITS);
	int digits = strlen(value) - 1;

	if (!(number & (number - 1)))
		return number;
	if (strchr("kMGT", value[digits]))
		die("%s must be a power of two, and %s is %" PRIu64
		    "; did you mean %.*s%ci?",
		    name, value, number, digits, value, toupper(value[digits]));
	die("%s must be a power of two, such as 8 or 4Ki, not %s", name, value);
}

/* As sort -S reads them: 64M is 64 MiB. */
uint64_t parse_bytes(const char *name, const char *value, uint64_t least)
{
	static const char units[] = "KMGT";
	char *end;
	double bytes = strtod(value, &end);
	const char *unit = memchr(units, toupper((unsigned char)*end), 4);

	if (unit) {
		bytes *= 1ULL << 10 * (unit - units + 1);
		end += 1 + (end[1] == 'i');
	}
	end += *end == 'B';
	if (*end || !(bytes >= least && bytes <= 1ULL << 50))
		die("%s must be from %" PRIu64
		    "M to 1024T, such as 64M or 2G, not '%s'",
		    name, least >> 20, value);
	return bytes;
}

double parse_rate(const char *name, const char *value)
{
	char *end;
	double rate = strtod(value, &end);

	if (*end || !(rate >= BITBLOOM_MIN_ERROR_RATE && rate < 1))
		die("%s must be between 0 and 1 (at least %g, less than 1), such as 0.01 or 1e-6, not '%s'",
		    name, BITBLOOM_MIN_ERROR_RATE, value);
	return rate;
}

uint64_t parse_nanoseconds(const char *name, const char *value)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "ms", 1e-3 },
		      { "s", 1 },
		      { "m", 60 },
		      { "h", 3600 },
		      { "d", 86400 } };
	char *unit;
	double amount = strtod(value, &unit);

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		double seconds = amount * units[i].seconds;

		if (!strcmp(unit, units[i].name) && seconds >= 0.1 &&
		    seconds <= 3650 * 86400.0)
			return seconds * 1e9 + 0.5;
	}
	die("%s must be from 100ms to 3650d, with its unit, such as 30s, 10m, 12h or 7d; not '%s'",
	    name, value);
}
