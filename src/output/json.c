#include "output/json.h"

#include "output/decimal.h"
#include "output/escape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KEY_SIZE = 64 };

static bool exhausted;

static void *allocate_and_record_failure(size_t bytes) {
  void *memory = malloc(bytes);
  exhausted |= !memory;
  return memory;
}

void json_memory_watch(void) { json_set_alloc_funcs(allocate_and_record_failure, free); }

Status json_memory_status(void) {
  return exhausted ? set_error(MINIBEM_NO_RESOURCES, "out of memory for JSON values") : MINIBEM_OK;
}

json_t *json_numbers(const double *values, int64_t count) {
  json_t *array = json_array();
  for (int64_t i = 0; i < count; i++)
    json_array_append_new(array, isfinite(values[i]) ? json_real(values[i]) : json_null());
  return array;
}

void json_set_number(json_t *object, const char *key, double value) {
  if (isfinite(value))
    json_object_set_new(object, key, json_real(value));
}

void json_set_integer(json_t *object, const char *key, int64_t value) {
  json_object_set_new(object, key, json_integer(value));
}

void json_set_text(json_t *object, const char *key, const char *text) {
  if (text && *text)
    json_object_set_new(object, key, json_string_nocheck(text));
}

json_t *json_add_object(json_t *object, const char *key) {
  json_object_set_new(object, key, json_object());
  return json_object_get(object, key);
}

json_t *json_add_array(json_t *object, const char *key) {
  json_object_set_new(object, key, json_array());
  return json_object_get(object, key);
}

json_t *json_at(const json_t *object, const char *path) {
  size_t length = strcspn(path, ".");
  char key[MAX_KEY_SIZE];
  snprintf(key, sizeof key, "%.*s", (int)length, path);
  json_t *value = json_object_get(object, key);
  return path[length] ? json_at(value, path + length + 1) : value;
}

double number_of(const json_t *value) {
  return json_is_number(value) ? json_number_value(value) : NAN;
}

double number_at(const json_t *object, const char *path) {
  return number_of(json_at(object, path));
}

const char *string_at(const json_t *object, const char *path) {
  const char *text = json_string_value(json_at(object, path));
  return text ? text : "";
}

void json_escape_strings(json_t *value) {
  const char *key = NULL, *text = json_string_value(value);
  json_t *member = NULL;
  json_object_foreach(value, key, member) { json_escape_strings(member); }
  for (size_t i = 0; i < json_array_size(value); i++)
    json_escape_strings(json_array_get(value, i));
  if (!text || json_string_set(value, text) == 0)
    return;
  char *escaped = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&escaped, &size);
  if (stream) {
    print_escaped(stream, json_string_value(value));
    fclose(stream);
  }
  exhausted |= json_string_set(value, escaped) != 0;
  free(escaped);
}

void json_print_members(FILE *stream, json_t *object, int indent) {
  const char *key = NULL, *separator = "";
  json_t *member = NULL;
  json_escape_strings(object);
  json_object_foreach(object, key, member) {
    fprintf(stream, "%s\n%*s\"%s\": ", separator, indent, "", key);
    json_dumpf(member, stream, JSON_ENCODE_ANY | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
    separator = ",";
  }
}
