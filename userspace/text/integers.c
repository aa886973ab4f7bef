// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <sys/param.h>

#include "integers.h"
#include "number.h"
#include "output.h"
#include "decimal.h"

#define ALLOWED "a whole number from -2147483648 to 4294967295"

struct pending {
	struct bitbloom_ints *ints;
	size_t count;
	int64_t values[2048];
};

static void flush(struct pending *pending)
{
	check_job(bitbloom_ints_add(pending->ints, pending->values,
				    pending->count, NULL));
	pending->count = 0;
}

static inline void keep(struct pending *pending, int64_t value)
{
	pending->values[pending->count++] = value;
	if (pending->count == ARRAY_SIZE(pending->values))
		flush(pending);
}

/*
 * With no branch on the sign, which may be anyone's guess. An empty field may take
 * the byte after it for one; its size then wraps, and is refused all the same.
 */
static inline bool parse_integer(const char *text, size_t size, int64_t *value)
{
	uint64_t negative = *text == '-', digits;
	bool valid = parse_digits(text + size, size - negative, &digits);

	*value = (digits ^ -negative) + negative;
	return valid && *value >= BITBLOOM_INT_MIN && *value <= BITBLOOM_INT_MAX;
}

/* With a plus sign, or any number of zeros in front. */
static bool parse_padded(struct text word, int64_t *value)
{
	bool negative = *word.at == '-';

	word.at += negative || *word.at == '+';
	while (word.end - word.at > 1 && *word.at == '0')
		word.at++;
	if (!isdigit((unsigned char)*word.at) ||
	    !parse_integer(word.at, word.end - word.at, value))
		return false;
	*value = negative ? -*value : *value;
	return *value >= BITBLOOM_INT_MIN;
}

static bool holds(struct text word, char character)
{
	return memchr(word.at, character, word.end - word.at);
}

static void reject(struct input *input, size_t item, struct text word)
{
	bool numeric = word.at < word.end &&
		       (isdigit((unsigned char)*word.at) || *word.at == '-');
	const char *why = "expected " ALLOWED, *hint = "";

	if (input->first && !item && !input->layout.header)
		hint = "; if this line is a title, skip it with --header";
	if (numeric && holds(word, ',')) {
		why = "a comma is ambiguous: it may group thousands, start decimals or separate numbers";
		hint = input->layout.delimiter ?
			       "; save numbers without commas" :
			       "; remove the commas, or pick a column with --delimiter , --field N";
	} else if (!input->layout.delimiter && holds(word, ';')) {
		hint = *hint ? hint :
			       "; pick a column with --delimiter ';' --field N";
	}
	input->items[item] = (struct bitbloom_key){ word.at, word.end - word.at };
	input_reject(input, item, why, hint);
}

/* A line may have any number of them, and a comment. A field has exactly one. */
static bool take_words(struct input *input, size_t item, struct pending *pending)
{
	struct text line = { input->items[item].data,
			     input->items[item].data + input->items[item].size };
	bool field = input->layout.field;

	if (!field)
		drop_comment(&line, "#");
	while (line.end > line.at && isblank((unsigned char)line.end[-1]))
		line.end--;
	for (skip_blanks(&line); field || line.at < line.end;
	     skip_blanks(&line), field = false) {
		struct text word = { line.at, field ? line.end : line.at };
		int64_t value;

		while (word.end < line.end && *word.end != ' ' &&
		       *word.end != '\t')
			word.end++;
		if (word.at == word.end ||
		    (!parse_integer(word.at, word.end - word.at, &value) &&
		     !parse_padded(word, &value))) {
			reject(input, item, word);
			return false;
		}
		keep(pending, value);
		line.at = word.end;
	}
	return true;
}

/* Lines that are one number and nothing else. Returns where they end. */
static __attribute__((noinline)) size_t take_plain(const struct bitbloom_key *items,
						   size_t first, size_t end,
						   int64_t *restrict values)
{
	while (first < end &&
	       parse_integer(items[first].data, items[first].size, values++))
		first++;
	return first;
}

static void take_lines(struct input *input, struct pending *pending)
{
	for (size_t i = 0; i < input->count;) {
		size_t end = MIN(input->count, i + ARRAY_SIZE(pending->values) -
						       pending->count);
		size_t plain = take_plain(input->items, i, end,
					  pending->values + pending->count);

		pending->count += plain - i;
		i = plain;
		if (i == end)
			flush(pending);
		else if (!take_words(input, i++, pending))
			return;
	}
}

static void take_raw(struct bitbloom_key words, bool is_signed,
		     struct pending *pending)
{
	for (size_t at = 0; at < words.size; at += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, words.data + at, sizeof(word));
		keep(pending, is_signed ? (int64_t)(int32_t)le32toh(word) :
					  le32toh(word));
	}
}

void read_integers(struct input *input, bool is_signed, struct bitbloom_ints *ints)
{
	struct pending pending = { .ints = ints };

	while (input_next(input)) {
		if (input->layout.record_size)
			take_raw(input->items[0], is_signed, &pending);
		else
			take_lines(input, &pending);
	}
	flush(&pending);
}
