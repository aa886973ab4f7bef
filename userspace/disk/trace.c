// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading a trace, with its names turned into numbers. */
#include <search.h>
#include <string.h>

#include "text/number.h"
#include "trace.h"

#define MOST_FIELDS 3
#define LONGEST_FIELD 255
/* Besides blanks, what a spreadsheet would put between columns. */
#define SEPARATORS " \t,;"

/* An allocation that is not yet freed. */
struct named {
	const char *name;
	uint64_t allocation;
};

struct reader {
	struct trace trace;
	size_t capacity;
	void *live; /* a tree of struct named */
};

struct fields {
	char text[MOST_FIELDS][LONGEST_FIELD + 1];
	int count;
};

static bool is_separator(char character)
{
	return memchr(SEPARATORS, character, sizeof(SEPARATORS) - 1);
}

static const char *split(const char *at, const char *end, struct fields *fields)
{
	for (fields->count = 0;; fields->count++) {
		const char *start;

		while (at < end && is_separator(*at))
			at++;
		if (at == end || *at == '#')
			return NULL;
		for (start = at; at < end && !is_separator(*at);)
			at++;
		if (fields->count == MOST_FIELDS)
			return "there are too many fields";
		if (at - start > LONGEST_FIELD)
			return "a field is longer than 255 bytes";
		*(char *)mempcpy(fields->text[fields->count], start,
				 at - start) = '\0';
	}
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((struct named *)a)->name, ((struct named *)b)->name);
}

static const char *take_alloc(struct reader *reader, const struct fields *fields,
			      struct operation *operation)
{
	struct text count = { fields->text[2], strchr(fields->text[2], '\0') };
	size_t size = strlen(fields->text[1]) + 1;
	struct named *named;

	if (read_number(&count, &operation->blocks) || count.at != count.end ||
	    !operation->blocks)
		return "the number of blocks must be a whole number from 1 up";
	operation->allocation = reader->trace.allocations++;
	named = check_memory(malloc(sizeof(*named) + size));
	*named = (struct named){ memcpy(named + 1, fields->text[1], size),
				 operation->allocation };
	if (*(struct named **)check_memory(
		    tsearch(named, &reader->live, by_name)) == named)
		return NULL;
	free(named);
	return "this name is in use; free it first";
}

static const char *take_free(struct reader *reader, const char *name,
			     struct operation *operation)
{
	struct named **found = tfind(&(struct named){ name, 0 }, &reader->live,
				     by_name),
		     *named;

	if (!found)
		return "nothing of this name is allocated at this point";
	named = *found;
	*operation = (struct operation){ 0, named->allocation };
	tdelete(named, &reader->live, by_name);
	free(named);
	return NULL;
}

static const char *take_line(struct reader *reader,
			     const struct bitbloom_key *line)
{
	struct trace *trace = &reader->trace;
	struct operation *next;
	struct fields fields;
	const char *why = split(line->data, line->data + line->size, &fields);

	if (why || !fields.count)
		return why;
	if (trace->count == MAX_OPERATIONS)
		return "a trace has at most 1G operations";
	trace->operations = make_room(trace->operations, trace->count,
				      &reader->capacity, sizeof(*next));
	next = &trace->operations[trace->count++];
	if (fields.count == 3 && !strcasecmp(fields.text[0], "alloc"))
		return take_alloc(reader, &fields, next);
	if (fields.count == 2 && !strcasecmp(fields.text[0], "free"))
		return take_free(reader, fields.text[1], next);
	return "expected 'alloc NAME BLOCKS' or 'free NAME'; # starts a comment";
}

struct trace read_trace(struct input *input)
{
	struct reader reader = {};

	while (input_next(input)) {
		for (size_t i = 0; i < input->count; i++) {
			const char *why = take_line(&reader, &input->items[i]);

			if (why) {
				input_reject(input, i, why, "");
				break;
			}
		}
	}

	tdestroy(reader.live, free);
	return reader.trace;
}
