/* Building JSON values with Jansson, reading them, and printing them. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "base/status.h"

#include <jansson.h>
#include <stdio.h>

/* Jansson's functions accept the NULL that a failed allocation gives, and leave that value out.
 * After memory_watch, one call of memory_status therefore checks all that has been built. */
void json_memory_watch(void);
Status json_memory_status(void);

/* Numbers that are not finite become null. */
json_t *json_numbers(const double *values, int64_t count);

/* Leaves the key out if the number is not finite. */
void json_set_number(json_t *object, const char *key, double value);
void json_set_integer(json_t *object, const char *key, int64_t value);

/* The text need not be UTF-8. Leaves the key out if it is NULL or empty. */
void json_set_text(json_t *object, const char *key, const char *text);

/* Adds an empty object or array under `key`, and lends it to the caller. */
json_t *json_add_object(json_t *object, const char *key);
json_t *json_add_array(json_t *object, const char *key);

/* `path` is keys joined by dots. What is missing or of another type is NULL, NaN or "". */
json_t *json_at(const json_t *object, const char *path);
double number_of(const json_t *value);
double number_at(const json_t *object, const char *path);
const char *string_at(const json_t *object, const char *path);

/* Jansson serializes only UTF-8. This replaces other bytes by \xNN in all strings of `value`. */
void json_escape_strings(json_t *value);

/* Escapes the strings of `object`, and prints it without its braces, one member per line. */
void json_print_members(FILE *stream, json_t *object, int indent);

#endif
