// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <arpa/inet.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "escape.h"
#include "output.h"
#include "progress.h"
#include "decimal.h"

static bool to_terminal;

void output_init(void)
{
	static char buffer[128 << 10];

	setlocale(LC_CTYPE, "C.UTF-8");
	to_terminal = isatty(STDOUT_FILENO);
	setvbuf(stdout, buffer, to_terminal ? _IOLBF : _IOFBF, sizeof(buffer));
	setvbuf(stderr, NULL, _IOLBF, 0);
}

int output_finish(int status)
{
	progress_clear();
	if (fflush(stdout))
		complain("cannot write the output: %m");
	else if (ferror(stdout))
		complain("cannot write the output");
	return ferror(stdout) ? EXIT_ERROR : status;
}

void complain(const char *format, ...)
{
	char message[8192];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);

	progress_clear();
	fflush(stdout);
	fputs("bitbloom: ", stderr);
	write_escaped(stderr, message, strlen(message));
	fputc('\n', stderr);
}

const char *remedy_for(int err)
{
	if (err == -EISDIR)
		return "; name a file instead";
	if (err == -EALREADY)
		return "; 'bitmap clear' frees blocks whatever their state";
	return err == -EEXIST ? "; use --force to replace it" : "";
}

int check(int result)
{
	if (result < 0)
		die("%s%s", bitbloom_last_error(), remedy_for(result));
	return result;
}

int check_job(int result)
{
	if (result == -ENOMEM)
		die("%s; give a smaller --memory", bitbloom_last_error());
	return check(result);
}

void *check_memory(void *pointer)
{
	if (!pointer)
		die("out of memory");
	return pointer;
}

void *make_room(void *array, size_t count, size_t *room, size_t item_size)
{
	if (count < *room)
		return array;
	*room = *room * 2 ?: 1024;
	return check_memory(reallocarray(array, *room, item_size));
}

static void write_json(struct json_object *value)
{
	int style = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;

	fputs(check_memory((void *)json_object_to_json_string_ext(
		      check_memory(value), style)),
	      stdout);
	json_object_put(value);
}

void print_json(struct json_object *value)
{
	write_json(value);
	putchar('\n');
}

void json_add_number(struct json_object *object, const char *name, uint64_t number)
{
	json_object_object_add(check_memory(object), name,
			       json_object_new_uint64(number));
}

struct json_object *json_real(double number, int digits)
{
	char text[32];

	snprintf(text, sizeof(text), "%.*g", digits, number);
	return json_object_new_double_s(number, text);
}

struct json_object *json_range(const struct bitbloom_range *range)
{
	struct json_object *object = json_object_new_object();

	json_add_number(object, "first", range->start);
	json_add_number(object, "last", range->start + range->count - 1);
	json_add_number(object, "count", range->count);
	return object;
}

void print_report(bool json, struct json_object *report)
{
	if (json) {
		print_json(report);
		return;
	}
	json_object_object_foreach(report, name, value) {
		const char *text = value ? json_object_get_string(value) :
					   "unlimited";

		for (const char *letter = name; *letter; letter++)
			putchar(*letter == '_' ? ' ' : *letter);
		printf(":%*s", 21 - (int)strlen(name), "");
		write_escaped(stdout, text, strlen(text));
		putchar('\n');
	}
	json_object_put(report);
}

void print_count(bool json, const char *name, uint64_t count)
{
	struct json_object *object;

	progress_clear();
	if (!json) {
		printf("%" PRIu64 "\n", count);
		return;
	}
	object = json_object_new_object();
	json_add_number(object, name, count);
	print_json(object);
}

/* With the character @after, unless that is NUL. */
static void write_number(uint64_t number, char after)
{
	char text[24], *end = number < 10000000000000000 ?
				      format_digits(text, number) :
				      text + sprintf(text, "%" PRIu64, number);

	*end = after;
	fwrite_unlocked(text, 1, end + !!after - text, stdout);
}

static void begin_item(struct listing *listing)
{
	if (to_terminal)
		progress_clear();
	if (listing->json)
		fputs(listing->count ? ",\n" : "[", stdout);
	listing->count++;
}

void list_json(struct listing *listing, struct json_object *value)
{
	begin_item(listing);
	write_json(value);
}

/* The fewest prefixes that make up the range; one address has no length. */
static void list_prefixes(struct listing *listing, uint64_t first, uint64_t count)
{
	while (count) {
		int fits = 63 - __builtin_clzll(count),
		    aligned = __builtin_ctzll(first | 1ULL << 32);
		int host_bits = fits < aligned ? fits : aligned;
		const char *quote = listing->json ? "\"" : "";

		begin_item(listing);
		printf("%s%s", quote,
		       inet_ntoa((struct in_addr){ htonl(first) }));
		if (host_bits)
			printf("/%d", 32 - host_bits);
		fputs(listing->json ? quote : "\n", stdout);
		first += 1ULL << host_bits;
		count -= 1ULL << host_bits;
	}
}

void list_number(struct listing *listing, uint64_t number)
{
	if (listing->addresses) {
		list_prefixes(listing, number, 1);
		return;
	}
	begin_item(listing);
	write_number(number, listing->json ? '\0' : '\n');
}

void list_range(struct listing *listing, const struct bitbloom_range *range)
{
	uint64_t first = range->start, last = first + range->count - 1;

	if (listing->addresses) {
		list_prefixes(listing, first, range->count);
	} else if (listing->json) {
		list_json(listing, json_range(range));
	} else if (first == last) {
		list_number(listing, first);
	} else {
		begin_item(listing);
		write_number(first, '-');
		write_number(last, '\n');
	}
}

static void write_key(const struct listing *listing,
		      const struct bitbloom_key *key)
{
	if (listing->json) {
		write_json_bytes(stdout, key->data, key->size);
		return;
	}
	if (to_terminal)
		write_escaped(stdout, key->data, key->size);
	else
		fwrite_unlocked(key->data, 1, key->size, stdout);
	putchar_unlocked(listing->terminator);
}

/* Lines that follow each other in the input go out as the one piece that they are. */
void list_keys(struct listing *listing, const struct bitbloom_key *keys,
	       const uint8_t *found, size_t count, bool wanted)
{
	bool raw = !listing->json && !to_terminal;

	for (size_t i = 0; i < count; i++) {
		struct bitbloom_key piece = keys[i];

		if (found[i] != wanted)
			continue;
		for (; raw && i + 1 < count && found[i + 1] == wanted &&
		       keys[i + 1].data == piece.data + piece.size + 1 &&
		       ((const char *)piece.data)[piece.size] ==
			       listing->terminator;
		     listing->count++)
			piece.size += 1 + keys[++i].size;
		begin_item(listing);
		write_key(listing, &piece);
	}
}

void list_counted_key(struct listing *listing, const struct bitbloom_key *key,
		      uint64_t count)
{
	begin_item(listing);
	if (listing->json)
		printf("{\"count\":%" PRIu64 ",\"key\":", count);
	else
		write_number(count, '\t');
	write_key(listing, key);
	if (listing->json)
		putchar('}');
}

void list_end(const struct listing *listing)
{
	if (listing->json)
		puts(listing->count ? "]" : "[]");
}
