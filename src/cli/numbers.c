#include "cli/numbers.h"

#include "base/types.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t", DIGITS[] = "0123456789";

/* `comma` is the character that replaces each comma. */
static Status convert_number(const char *text, char comma, double *number) {
  char ascii[MAX_NUMBER_LENGTH + 1] = "", *end = NULL;
  const char *next = text;
  for (size_t i = 0; *next && i < MAX_NUMBER_LENGTH; i++) {
    bool is_minus = !strncmp(next, "\u2212", 3) || !strncmp(next, "\u2013", 3); /* or an en dash */
    ascii[i] = (char)(is_minus ? '-' : *next == ',' ? comma : *next);
    next += is_minus ? 3 : 1;
  }
  *number = strtod(ascii, &end);
  if (*next || end == ascii || end[strspn(end, BLANKS)] || strpbrk(ascii, "xX"))
    return set_error(MINIBEM_BAD_INPUT, "'%.80s' is not a number%s", text,
                     strchr(text, ',') ? "; write one number, with a decimal point and no commas"
                                       : "");
  if (!isfinite(*number))
    return set_error(MINIBEM_BAD_INPUT, "'%s' is not a finite number", text);
  return MINIBEM_OK;
}

Status parse_real(const char *text, double *number) { return convert_number(text, ',', number); }

Status parse_coordinate(const char *text, double *number) {
  const char *comma = strchr(text, ',');
  if (!comma || !isdigit(comma[1]))
    return parse_real(text, number);
  Status status = convert_number(text, '.', number);
  if (!status && fabs(*number) >= 1 && fabs(*number) < 1000 && strspn(comma + 1, DIGITS) == 3 &&
      !comma[4])
    return set_error(MINIBEM_BAD_INPUT,
                     "the comma in '%s' is either a decimal or a thousands separator; write a "
                     "decimal point, or no separator",
                     text);
  return status;
}

/* ---- Commas that have two readings ---- */

/* The digits on both sides of a comma. */
typedef struct {
  const char *start, *comma;
  double left, right;
  int right_length;
  bool has_leading_zero, has_trailing_zero; /* on the right */
} DigitPair;

/* Returns false unless digits touch `comma` on both sides, and the left ones are no exponent. */
static bool get_digit_pair(const char *text, const char *comma, DigitPair *pair) {
  const char *start = comma;
  while (start > text && isdigit(start[-1]))
    start--;
  int length = (int)strspn(comma + 1, DIGITS);
  *pair = (DigitPair){start,
                      comma,
                      strtod(start, NULL),
                      strtod(comma + 1, NULL),
                      length,
                      .has_leading_zero = length > 1 && comma[1] == '0',
                      .has_trailing_zero = comma[length] == '0'};
  const char *sign = start > text && strchr("+-", start[-1]) ? start - 1 : start;
  return start < comma && length > 0 && (sign == text || tolower(sign[-1]) != 'e');
}

static Status report_ambiguous_comma(const DigitPair *pair, const char *two_number_reading) {
  int left_length = (int)MIN(pair->comma - pair->start, 40);
  int right_length = (int)MIN(strspn(pair->comma + 1, "0123456789eE+-"), 40);
  char left[48], right[48], thousands[128] = "";
  snprintf(left, sizeof left, "%.*s", left_length, pair->start);
  snprintf(right, sizeof right, "%.*s", right_length, pair->comma + 1);
  if (pair->right_length == 3 && pair->left > 0)
    snprintf(thousands, sizeof thousands, " (%s%s for a thousands separator)", left, right);
  return set_error(MINIBEM_BAD_INPUT,
                   "'%s,%s' is either one number with a decimal comma or %s; write %s.%s%s for the "
                   "former, or %s.0,%s for the latter",
                   left, right, two_number_reading, left, right, thousands, left, right);
}

/* `previous` and `next` are the list's numbers around the pair, or NaN where the list ends or a
 * blank follows the comma. A fraction seldom ends in 0, and a list seldom loses its order. */
static bool is_one_number(const DigitPair *pair, double previous, double next) {
  bool is_fraction = pair->right_length <= 2 && !pair->has_trailing_zero;
  bool breaks_order = pair->right < pair->left && !(previous > pair->left) && !(next < pair->left);
  if (pair->has_leading_zero || (is_fraction && breaks_order)) /* 1,000 and 25,31,5,40 */
    return true;
  if (!isnan(previous) || !isnan(next))
    return false;
  if (pair->right_length == 3) /* 1,500 and 12,500, but not 10,100 */
    return pair->left < 10 || (pair->left < 20 && pair->right > 25 * pair->left);
  /* 2,5 and 3,14 and 1,2e3, but not 1,2 */
  return is_fraction && pair->left < 10 && (pair->right == 5 || pair->right > 10);
}

Status check_list_commas(const char *text) {
  double previous = NAN;
  const char *comma = strchr(text, '.') ? NULL : strchr(text, ',');
  for (; comma; comma = strchr(comma + 1, ',')) {
    DigitPair pair;
    bool is_pair = get_digit_pair(text, comma, &pair);
    const char *end = comma + 1 + pair.right_length;
    double next = *end == ',' && isdigit(end[1]) ? strtod(end + 1, NULL) : NAN;
    if (is_pair && is_one_number(&pair, previous, next))
      return report_ambiguous_comma(&pair, "two list items");
    previous = isdigit(comma[1]) ? pair.left : NAN;
  }
  return MINIBEM_OK;
}

Status check_complex_comma(const char *text) {
  DigitPair pair;
  const char *comma = strchr(text, '.') ? NULL : strchr(text, ',');
  if (!comma || !get_digit_pair(text, comma, &pair) || (pair.right == 0 && pair.right_length == 1))
    return MINIBEM_OK;
  /* 0,50 and 1,500, but not 0,400 or 600,400 */
  bool is_short = pair.left < 10 && pair.right_length <= (pair.left > 0 ? 3 : 2);
  if (pair.has_leading_zero || !pair.has_trailing_zero || is_short)
    return report_ambiguous_comma(&pair, "a real and an imaginary part");
  return MINIBEM_OK;
}
