/* An option, and the kinds of value that it can have. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "base/status.h"

#include <complex.h>
#include <jansson.h>

/* Where an option applies, as a set of bits. `solve` has one for each minibem_problem_kind. */
typedef uint64_t Scope;
enum {
  CAPACITANCE = 1 << MINIBEM_CAPACITANCE,
  SOFT = 1 << MINIBEM_SOFT,
  HARD = 1 << MINIBEM_HARD,
  TRANSMISSION = 1 << MINIBEM_TRANSMISSION,
  ACOUSTICS = SOFT | HARD | TRANSMISSION,
  SOLVE = CAPACITANCE | ACOUSTICS,
  BENCH = 1 << 8,
  COMPARE = 1 << 9,
  PLOT = 1 << 10,
  CHECK = 1 << 11,
  CALIBRATE = 1 << 12,
  PREDICT = 1 << 13
};

typedef struct Option Option;

/* Turns an option's text into its value. A message names the text; the caller adds its place. */
typedef Status Parser(const Option *option, const char *text, json_t **value);

struct Option {
  const char *name;
  Scope scope;
  Parser *parse;
  const char *form;     /* what stands for the value in the help, unless there are choices */
  const char *fallback; /* the default, as a user would write it, or NULL */
  const char *help;
  const char *const *choices; /* ends with NULL */
  double low, high;           /* the range of a number */
  enum { SINGLE, LIST /* of values between commas */, REPEATED } count;
  enum { NO_FILE, INPUT, OUTPUT } file;
  const char *rival; /* the next in a cycle of options that exclude each other */
  const char *needs; /* an earlier option; without that or its rival, this one does not apply */
  bool required;
};

Parser parse_text;          /* a string, in any encoding */
Parser parse_choice;        /* a string, spelled as in `choices` */
Parser parse_number;        /* from `low` to `high` */
Parser parse_positive;      /* a number */
Parser parse_count;         /* an integer from 1 to `high` */
Parser parse_count_or_auto; /* that, or the string "auto" */
Parser parse_size;          /* an integer of bytes from `low` to `high`, from text with a unit */
Parser parse_sweep;         /* an array of positive numbers */
Parser parse_point;         /* an array of three numbers */
Parser parse_direction;     /* the same, not all zero */
Parser parse_source;        /* a string that parse_source_text accepts */
Parser parse_velocity;      /* a string that parse_condition accepts */
Parser parse_impedance;     /* the same, with a value that is not zero */

/* Parses one value, or an array of them if the option takes a list. The caller releases `value`,
 * after a failure too. */
Status value_parse(const Option *option, const char *text, json_t **value);

Status parse_source_text(const char *text, minibem_source *source);

/* GROUP=RE[,IM]. The group is the start of the text, and may itself hold `=`. */
typedef struct {
  const char *group;
  int length;
  double complex value;
} Condition;

Status parse_condition(const char *text, Condition *condition);

/* The index of `text` among `choices`, whatever its case, or -1. */
int choice_index(const char *const *choices, const char *text);

#endif
