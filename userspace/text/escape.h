/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Users' bytes, made safe for where they are going. */
#ifndef ESCAPE_H
#define ESCAPE_H

#include <json-c/json.h>
#include <stdio.h>

/* For a terminal: whatever is not printable becomes \xNN. */
void write_escaped(FILE *to, const char *bytes, size_t size);

/* A JSON string; or {"hex": "..."} for bytes that are not UTF-8. */
struct json_object *json_bytes(const char *bytes, size_t size);
void write_json_bytes(FILE *to, const char *bytes, size_t size);

#endif /* ESCAPE_H */
