// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <string.h>

#include "number.h"
#include "output.h"
#include "ranges.h"
#include "decimal.h"

void append_range(struct range_list *list, const struct bitbloom_range *range)
{
	list->ranges = make_room(list->ranges, list->count, &list->room,
				 sizeof(*range));
	list->ranges[list->count++] = *range;
}

/* Nobody lists blocks 1 and 0 as "1,000", unless they pad the first one too. */
static bool is_thousands(const char *line, const struct text *text)
{
	return *line != '0' && text->at[-1] == ',' && text->end - text->at >= 3 &&
	       text->at[0] == '0' && isdigit((unsigned char)text->at[1]) &&
	       isdigit((unsigned char)text->at[2]);
}

static const char *parse_line(struct text text, struct range_list *list)
{
	const char *line;

	drop_comment(&text, "#");
	skip_blanks(&text);
	if (text.at == text.end)
		return NULL;
	for (line = text.at;;) {
		struct bitbloom_range range;
		const char *why = read_range(&text, &range);

		if (why)
			return why;
		append_range(list, &range);
		if (!skip_past(&text, ','))
			return text.at == text.end ?
				       NULL :
				       "expected a comma or the end of the line";
		if (is_thousands(line, &text))
			return "commas separate ranges, so leave them out of a number";
	}
}

bool is_ipv4(const struct bitbloom_prefix *prefix)
{
	static const uint8_t mapped[12] = { [10] = 0xff, 0xff };

	return prefix->length >= 96 &&
	       !memcmp(prefix->address, mapped, sizeof(mapped));
}

static const char *append_prefix(const struct bitbloom_prefix *prefix,
				 struct range_list *list)
{
	uint32_t address;

	if (!is_ipv4(prefix))
		return "this bitmap holds only IPv4 addresses; for both families, use 'bloom create --keys ip'";
	memcpy(&address, prefix->address + 12, sizeof(address));
	append_range(list,
		     &(struct bitbloom_range){ ntohl(address),
					       1ULL << (128 - prefix->length) });
	return NULL;
}

static const char *parse_addresses(struct text text, struct range_list *list)
{
	struct bitbloom_prefix prefixes[BITBLOOM_MAX_PREFIXES];
	const char *why = NULL;

	drop_comment(&text, "#;");
	while (!why && text.at < text.end) {
		const char *comma = memchr(text.at, ',', text.end - text.at) ?:
					    text.end;
		int count = bitbloom_parse_addresses(text.at, comma - text.at,
						     prefixes);

		if (count < 0)
			return bitbloom_last_error();
		for (int i = 0; !why && i < count; i++)
			why = append_prefix(&prefixes[i], list);
		text.at = comma + (comma < text.end);
	}
	return why;
}

/* Most lines of a long list are one block. Only a file's have room to be read so. */
static bool take_block(const struct input *input, size_t item,
		       struct range_list *list)
{
	struct bitbloom_key line = input->items[item];
	uint64_t block;

	if (!input->name || list->addresses ||
	    !parse_digits(line.data + line.size, line.size, &block) ||
	    block >= list->limit)
		return false;
	append_range(list, &(struct bitbloom_range){ block, 1 });
	return true;
}

static bool take_line(struct input *input, size_t item, struct range_list *list)
{
	const char *line = input->items[item].data;
	size_t size = input->items[item].size, first = list->count;
	const char *why =
		size ? (list->addresses ? parse_addresses : parse_line)(
			       (struct text){ line, line + size }, list) :
		       "it is empty";

	if (why) {
		input_reject(input, item, why,
			     list->addresses ?
				     "" :
				     " (ranges look like 7, 10-19 or 10+10; # starts a comment)");
		return false;
	}
	for (size_t i = first; i < list->count; i++) {
		const struct bitbloom_range *range = &list->ranges[i];

		if (range->start < list->limit &&
		    range->count <= list->limit - range->start)
			continue;
		input_fail(input, input->lines[item],
			   "%s %" PRIu64
			   " is past the end of %s, which has %ss 0-%" PRIu64,
			   list->noun,
			   range->start > list->limit ? (uint64_t)range->start :
							list->limit,
			   list->object, list->noun, list->limit - 1);
		return false;
	}
	return true;
}

bool read_ranges(struct input *input, struct range_list *list)
{
	if (!input_next(input))
		return false;
	for (size_t item = 0; item < input->count; item++) {
		size_t before = list->count;

		if (!take_block(input, item, list) &&
		    !take_line(input, item, list)) {
			list->count = before;
			break;
		}
	}
	return true;
}
