/* Splits a line of a table into typed fields. */
#ifndef CLI_FIELDS_H
#define CLI_FIELDS_H

#include "cli/numbers.h"

#include <stddef.h>

enum { MAX_FIELD_COUNT = 64 };

typedef enum {
  FIELD_EMPTY,
  FIELD_TEXT,
  FIELD_MALFORMED, /* starts like a number, and is neither a number nor a date */
  FIELD_MISSING,   /* n/a, NaN, #REF! and the like */
  FIELD_NUMBER
} FieldType;

typedef struct {
  FieldType type;
  double value;
  char text[MAX_NUMBER_LENGTH + 2]; /* without quotes; truncated if it is too long for a number */
} Field;

typedef struct {
  bool is_delimited; /* by commas or semicolons, so that a field can be empty */
  int count;         /* without trailing empty fields; at most MAX_FIELD_COUNT */
  int number_count;
  Field fields[MAX_FIELD_COUNT];
} Row;

/* The sets of separators, in order of precedence. The last one is for words. */
enum { SEPARATOR_SET_COUNT = 4 };
extern const char *const separator_sets[SEPARATOR_SET_COUNT];

/* Adjacent separators count as one if whitespace is among `separators`. */
void split_fields(const char *line, const char *separators, Row *row);

/* Splits at the first set of separators that gives three numbers, or else at the best one. */
void split_row(const char *line, Row *row);

/* Whether the first `length` bytes of `text` are one of the blank-separated `words`, in any case.
 */
bool is_listed(const char *text, size_t length, const char *words);

/* X,Y,Z. Where commas do not separate the numbers, they may be decimal separators. */
Status parse_vector(const char *text, double vector[3]);

#endif
