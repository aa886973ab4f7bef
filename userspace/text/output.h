/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Results go to standard output, and complaints to standard error. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <bitbloom.h>
#include <json-c/json.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* As grep's. */
enum {
	EXIT_DONE,
	EXIT_NONE_SELECTED,
	EXIT_ERROR
};

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PLURAL(count) ((count) == 1 ? "" : "s")

void output_init(void);

/* Flush, and turn @status into EXIT_ERROR if anything could not be written. */
int output_finish(int status);

/* The whole message is escaped, so it may quote anything. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define die(...) (complain(__VA_ARGS__), exit(EXIT_ERROR))

/* What to do about a library call's failure, as "; ..." or "". */
const char *remedy_for(int err);

/* Die if a library call failed; otherwise return its result. */
int check(int result);

/* The same, for a job that has a memory budget. */
int check_job(int result);

/* Die if an allocation failed; otherwise return it. */
void *check_memory(void *pointer);

/* @array, with room for an item after its @count; *@room is how many it has. */
void *make_room(void *array, size_t count, size_t *room, size_t item_size);

/* Print a JSON value on a line of its own, and free it. */
void print_json(struct json_object *value);
void json_add_number(struct json_object *object, const char *name,
		     uint64_t number);
struct json_object *json_real(double number, int digits);
struct json_object *json_range(const struct bitbloom_range *range);

/* Print and free a flat object: as JSON, or as a line for each field. */
void print_report(bool json, struct json_object *report);

/* Print one number, alone or as the only field of a JSON object. */
void print_count(bool json, const char *name, uint64_t count);

/**
 * struct listing - results that are printed as they are found
 * @json: as an array, instead of one a line
 * @addresses: numbers are IPv4 addresses, and ranges print as prefixes
 * @terminator: of each key
 * @count: so far
 */
struct listing {
	bool json, addresses;
	char terminator;
	uint64_t count;
};

void list_json(struct listing *listing, struct json_object *value);
void list_number(struct listing *listing, uint64_t number);
void list_range(struct listing *listing, const struct bitbloom_range *range);

/* The keys whose byte in @found is @wanted. */
void list_keys(struct listing *listing, const struct bitbloom_key *keys,
	       const uint8_t *found, size_t count, bool wanted);
void list_counted_key(struct listing *listing, const struct bitbloom_key *key,
		      uint64_t count);
void list_end(const struct listing *listing);

#endif /* OUTPUT_H */
