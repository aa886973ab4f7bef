// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <wchar.h>
#include <wctype.h>

#include "escape.h"
#include "output.h"

/* The size of the UTF-8 character at @bytes, or 0 if there is none. */
static size_t decode(const char *bytes, size_t size, wchar_t *character)
{
	size_t length = mbrtowc(character, bytes, size, &(mbstate_t){});

	return length <= size && *character <= 0x10ffff ? length : 0;
}

void write_escaped(FILE *to, const char *bytes, size_t size)
{
	for (size_t at = 0, length; at < size; at += length) {
		wchar_t character;

		length = decode(bytes + at, size - at, &character);
		if (length && (iswprint(character) || character == '\t')) {
			fwrite(bytes + at, 1, length, to);
		} else {
			fprintf(to, "\\x%02x", (unsigned char)bytes[at]);
			length = 1;
		}
	}
}

static struct json_object *json_hex(const char *bytes, size_t size)
{
	struct json_object *object = check_memory(json_object_new_object());
	char *hex = check_memory(malloc(2 * size + 1));

	for (size_t i = 0; i < size; i++)
		sprintf(hex + 2 * i, "%02x", (unsigned char)bytes[i]);
	json_object_object_add(object, "hex",
			       json_object_new_string_len(hex, 2 * size));
	free(hex);
	return object;
}

struct json_object *json_bytes(const char *bytes, size_t size)
{
	wchar_t character;

	for (size_t at = 0, length; at < size; at += length) {
		length = decode(bytes + at, size - at, &character);
		if (!length)
			return json_hex(bytes, size);
	}
	return json_object_new_string_len(bytes, size);
}
