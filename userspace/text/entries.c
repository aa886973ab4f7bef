// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <string.h>

#include "entries.h"
#include "number.h"
#include "output.h"

static void reserve(struct entries *entries, size_t count)
{
	if (count <= entries->room)
		return;
	entries->room = 2 * count;
	entries->found = check_memory(realloc(entries->found, entries->room));
	entries->prefixes =
		check_memory(reallocarray(entries->prefixes, entries->room,
					  sizeof(*entries->prefixes)));
	entries->own_keys =
		check_memory(reallocarray(entries->own_keys, entries->room,
					  sizeof(*entries->own_keys)));
}

/* What is printed of a line that has been parsed: no blanks, no comment. */
static struct bitbloom_key bare(struct bitbloom_key line)
{
	struct text text = { line.data, line.data + line.size };

	drop_comment(&text, "#;");
	skip_blanks(&text);
	while (isblank((unsigned char)text.end[-1]))
		text.end--;
	return (struct bitbloom_key){ text.at, text.end - text.at };
}

static void parse_addresses(struct input *input, struct entries *entries)
{
	entries->count = 0;
	entries->items = 0;
	for (size_t i = 0; i < input->count; i++) {
		int count;

		reserve(entries, entries->count + BITBLOOM_MAX_PREFIXES);
		count = bitbloom_parse_addresses(input->items[i].data,
						 input->items[i].size,
						 entries->prefixes +
							 entries->count);
		if (count < 0) {
			input_reject(input, i, bitbloom_last_error(), "");
			break;
		}
		if (!count && input->layout.field) {
			input_reject(input, i, "expected an address", "");
			break;
		}
		if (!count)
			continue;
		entries->count += count;
		input->rows[entries->items] = input->rows[i];
		input->items[entries->items] = bare(input->items[i]);
		input->lines[entries->items] = input->lines[i];
		entries->ends[entries->items++] = entries->count;
	}
	for (size_t i = 0; i < entries->count; i++)
		entries->own_keys[i] = (struct bitbloom_key){
			&entries->prefixes[i], sizeof(*entries->prefixes)
		};
	entries->keys = entries->own_keys;
}

bool next_entries(struct input *input, struct entries *entries)
{
	if (!input_next(input))
		return false;
	if (entries->kind == BITBLOOM_KEYS_IP) {
		parse_addresses(input, entries);
		return true;
	}
	reserve(entries, input->count);
	entries->keys = input->items;
	entries->count = input->count;
	return true;
}

size_t fold_results(struct entries *entries, size_t done)
{
	size_t item = 0;

	if (entries->kind != BITBLOOM_KEYS_IP)
		return done;
	for (size_t start = 0;
	     item < entries->items && entries->ends[item] <= done;
	     start = entries->ends[item++])
		entries->found[item] = !memchr(entries->found + start, 0,
					       entries->ends[item] - start);
	return item;
}

size_t entries_in(enum bitbloom_keys kind, const struct bitbloom_key *line)
{
	struct bitbloom_prefix prefixes[BITBLOOM_MAX_PREFIXES];
	const char *text = line->data;
	int count;

	/* Only a range or a comment makes other than one, so most need no parsing. */
	if (kind != BITBLOOM_KEYS_IP ||
	    (line->size && isxdigit((unsigned char)*text) &&
	     !memchr(text, '-', line->size)))
		return 1;
	count = bitbloom_parse_addresses(text, line->size, prefixes);
	return count > 0 ? count : 0;
}

void free_entries(struct entries *entries)
{
	free(entries->found);
	free(entries->prefixes);
	free(entries->own_keys);
}
