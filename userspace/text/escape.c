// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/param.h>
#include <wchar.h>
#include <wctype.h>

#include "escape.h"
#include "output.h"

#define JSON_PIECE 4096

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

static bool is_utf8(const char *bytes, size_t size)
{
	wchar_t character;

	for (size_t at = 0, length; at < size; at += length) {
		length = decode(bytes + at, size - at, &character);
		if (!length)
			return false;
	}
	return true;
}

static void put_hex(FILE *to, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		fprintf(to, "%02x", (unsigned char)bytes[i]);
}

/* In pieces, since json-c builds its text in memory at up to six times the size. */
void write_json_bytes(FILE *to, const char *bytes, size_t size)
{
	if (!is_utf8(bytes, size)) {
		fputs("{\"hex\":\"", to);
		put_hex(to, bytes, size);
		fputs("\"}", to);
		return;
	}
	fputc('"', to);
	for (size_t at = 0, length; at < size; at += JSON_PIECE) {
		struct json_object *piece = check_memory(
			json_object_new_string_len(bytes + at,
						   MIN(size - at, JSON_PIECE)));
		const char *text = json_object_to_json_string_length(
			piece, JSON_C_TO_STRING_NOSLASHESCAPE, &length);

		fwrite((char *)check_memory((void *)text) + 1, 1, length - 2, to);
		json_object_put(piece);
	}
	fputc('"', to);
}

struct json_object *json_bytes(const char *bytes, size_t size)
{
	struct json_object *value;
	char *text;
	size_t length;
	FILE *to = check_memory(open_memstream(&text, &length));

	write_json_bytes(to, bytes, size);
	fclose(to);
	value = check_memory(json_tokener_parse(text));
	free(text);
	return value;
}
