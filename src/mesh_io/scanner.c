#include "mesh_io/scanner.h"

#include <endian.h>
#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Scanner create_scanner(Text text) {
  size_t mark = text.length >= 3 && memcmp(text.start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  return (Scanner){.start = text.start, .at = text.start + mark, .end = text.start + text.length};
}

/* ---- Failures ---- */

static size_t get_line_number(const Scanner *scanner) {
  size_t line = 1;
  for (const char *c = scanner->start; c < scanner->at; c++)
    line += *c == '\r' || (*c == '\n' && (c == scanner->start || c[-1] != '\r'));
  return line;
}

void scan_check(Scanner *scanner, Status status) {
  if (!status || scanner->status)
    return;
  size_t position =
      scanner->binary ? (size_t)(scanner->at - scanner->start) : get_line_number(scanner);
  scanner->status = set_error(status, "%s %zu: %s", scanner->binary ? "byte" : "line", position,
                              minibem_message());
  scanner->at = scanner->end;
}

void scan_fail(Scanner *scanner, const char *format, ...) {
  if (scanner->status)
    return;
  char text[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (char *c = text; *c; c++) /* a damaged file must not send control codes to a terminal */
    if (*c < ' ' || *c > '~')
      *c = '?';
  scan_check(scanner, set_error(MINIBEM_BAD_INPUT, "%s", text));
}

void scan_unexpected(Scanner *scanner, const char *expected, Text found) {
  if (found.length)
    scan_fail(scanner, "expected %s, found '%.*s'%s", expected, QUOTED(found),
              scanner->at == scanner->end ? " at the end: the file is truncated" : "");
  else
    scan_fail(scanner, "the file is truncated: it ends where %s should follow", expected);
}

int64_t scan_check_count(Scanner *scanner, int64_t count, size_t bytes, const char *item_name) {
  size_t remaining = (size_t)(scanner->end - scanner->at);
  if (count < 0)
    scan_fail(scanner, "the number of %s is negative: %lld", item_name, (long long)count);
  else if ((size_t)count > remaining / bytes)
    scan_fail(scanner,
              "%lld %s are announced but only %zu bytes follow: the file is truncated or damaged",
              (long long)count, item_name, remaining);
  return scanner->status ? 0 : count;
}

/* ---- Words and lines ---- */

static bool ends_line(char c) { return c == '\n' || c == '\r'; }
static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

bool text_equals(Text text, const char *word) {
  return text.length == strlen(word) && strncasecmp(text.start, word, text.length) == 0;
}

Text scan_rest_of_line(Scanner *scanner) {
  const char *first = scanner->at;
  while (scanner->at < scanner->end && !ends_line(*scanner->at))
    scanner->at++;
  const char *last = scanner->at;
  while (first < last && is_space(*first))
    first++;
  while (first < last && is_space(last[-1]))
    last--;
  return (Text){first, (size_t)(last - first)};
}

static void skip_line(Scanner *scanner) {
  scan_rest_of_line(scanner);
  scanner->at += scanner->at < scanner->end && *scanner->at == '\r';
  scanner->at += scanner->at < scanner->end && *scanner->at == '\n';
}

bool scan_line_continues(Scanner *scanner) {
  while (scanner->at < scanner->end && !ends_line(*scanner->at)) {
    if (is_space(*scanner->at))
      scanner->at++;
    else if (*scanner->at == '#')
      scan_rest_of_line(scanner);
    else if (*scanner->at == '\\' && scanner->at + 1 < scanner->end && ends_line(scanner->at[1]))
      skip_line(scanner); /* a backslash joins two lines */
    else
      return true;
  }
  return false;
}

Text scan_word(Scanner *scanner) {
  while (!scan_line_continues(scanner) && scanner->at < scanner->end)
    scanner->at++;
  const char *first = scanner->at, *last = first;
  while (last < scanner->end && !is_space(*last))
    last++;
  scanner->at = last;
  return (Text){first, (size_t)(last - first)};
}

bool scan_accept(Scanner *scanner, const char *word) {
  const char *before = scanner->at;
  if (text_equals(scan_word(scanner), word))
    return true;
  scanner->at = before;
  return false;
}

void scan_expect(Scanner *scanner, const char *word) {
  Text found = scan_word(scanner);
  if (!text_equals(found, word))
    scan_unexpected(scanner, word, found);
}

/* ---- Binary fields ---- */

static size_t get_field_size(Field field) {
  static const size_t bytes[] = {
      [INT8] = 1,   [UINT8] = 1, [INT16] = 2,   [UINT16] = 2, [INT32] = 4,
      [UINT32] = 4, [INT64] = 8, [FLOAT32] = 4, [FLOAT64] = 8};
  return bytes[field];
}

void scan_begin_binary(Scanner *scanner) {
  skip_line(scanner);
  scanner->binary = true;
}

void scan_skip_bytes(Scanner *scanner, size_t count) {
  if (count > (size_t)(scanner->end - scanner->at))
    scan_unexpected(scanner, "more data", (Text){0});
  else
    scanner->at += count;
}

static uint64_t read_field_bits(Scanner *scanner, Field field) {
  const unsigned char *bytes = (const unsigned char *)scanner->at;
  size_t count = get_field_size(field);
  scan_skip_bytes(scanner, count);
  uint64_t bits = 0;
  for (size_t i = 0; i < count && !scanner->status; i++)
    bits = bits << 8 | bytes[scanner->big_endian ? i : count - 1 - i];
  return bits;
}

static void record_precision(Scanner *scanner, int digit_count) {
  enum { MIN_ROUNDED_DIGITS = 5 };
  scanner->max_digits = MAX(scanner->max_digits, digit_count);
  scanner->rounded_majority += digit_count >= MIN_ROUNDED_DIGITS ? 1 : -(digit_count > 0);
}

static double read_binary_real(Scanner *scanner, Field field) {
  if (field < FLOAT32)
    return (double)scan_integer(scanner, field);
  union {
    uint64_t bits;
    double wide;
    float narrow[2];
  } value = {read_field_bits(scanner, field)};
  record_precision(scanner, field == FLOAT32 ? FLT_DIG + 1 : DBL_DECIMAL_DIG);
  return field == FLOAT32 ? value.narrow[BYTE_ORDER == BIG_ENDIAN] : value.wide;
}

/* ---- Numbers ---- */

int64_t scan_parse_integer(Scanner *scanner, Text word) {
  size_t first = word.length && (*word.start == '-' || *word.start == '+'), i = first;
  int64_t value = 0;
  for (; i < word.length && word.start[i] >= '0' && word.start[i] <= '9' && value < INT64_MAX / 10;
       i++)
    value = 10 * value + (word.start[i] - '0');
  if (i > first && i == word.length)
    return *word.start == '-' ? -value : value;
  scan_unexpected(scanner, "a whole number", word);
  return 0;
}

int64_t scan_integer(Scanner *scanner, Field field) {
  if (!scanner->binary)
    return scan_parse_integer(scanner, scan_word(scanner));
  uint64_t bits = read_field_bits(scanner, field);
  bool narrow_signed = field == INT8 || field == INT16 || field == INT32;
  uint64_t sign = narrow_signed ? (uint64_t)1 << (8 * get_field_size(field) - 1) : 0;
  return (int64_t)((bits ^ sign) - sign);
}

static double read_text_real(Scanner *scanner) {
  Text word = scan_word(scanner);
  char digits[128], *end = NULL;
  size_t length = MIN(word.length, sizeof digits - 1);
  memcpy(digits, word.start, length);
  digits[length] = 0;
  double value = strtod(digits, &end);
  if (*end == 'D' || *end == 'd') { /* Fortran's exponent */
    *end = 'e';
    value = strtod(digits, &end);
  }
  if (!length || (size_t)(end - digits) != word.length)
    scan_unexpected(scanner, "a number", word);
  int digit_count = 0;
  for (const char *c = digits + strspn(digits, "+-0."); *c >= '.' && *c <= '9'; c++)
    digit_count += *c != '.';
  record_precision(scanner, digit_count);
  return value;
}

double scan_real(Scanner *scanner, Field field) {
  double value = scanner->binary ? read_binary_real(scanner, field) : read_text_real(scanner);
  if (!isfinite(value))
    scan_fail(scanner, "a coordinate is %s", isnan(value) ? "NaN" : "infinite");
  return scanner->status ? 0 : value;
}

Vec3 scan_point(Scanner *scanner, Field field) {
  double xyz[3];
  for (int axis = 0; axis < 3; axis++)
    xyz[axis] = scan_real(scanner, field);
  return vec3_from(xyz);
}

void scan_skip(Scanner *scanner, Field field, int64_t count) {
  count = scan_check_count(scanner, count, 1, "numbers");
  if (scanner->binary)
    scan_skip_bytes(scanner, (size_t)count * get_field_size(field));
  else
    for (int64_t i = 0; i < count && !scanner->status; i++)
      if (!scan_word(scanner).length)
        scan_unexpected(scanner, "a number", (Text){0});
}
