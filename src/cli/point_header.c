#include "cli/point_header.h"

#include "base/types.h"
#include "cli/fields.h"

#include <ctype.h>
#include <string.h>

static const char AXES[] = "xyz", WORD_SEPARATORS[] = " \t,;()[]/";
static const char METRE_WORDS[] = "in m metre metres meter meters";

bool is_unsupported_unit(const char *word, size_t length) {
  return is_listed(
             word, length,
             "km dm cm mm um \u00b5m \u03bcm \xb5m nm inch inches ft foot feet yd yards mil "
             "mils thou micron microns deg degree degrees \u00b0 rad radians theta \u03b8 phi "
             "\u03c6 az azi azim azimuth el elev elevation bearing lat latitude lon "
             "longitude xzy yxz yzx zxy zyx") ||
         (length > 5 && is_listed(word, 5, "kilom decim centi milli micro nanom") &&
          (is_listed(word + length - 5, 5, "metre meter") ||
           is_listed(word + length - 6, 6, "metres meters")));
}

static size_t get_word_length(const char *text) {
  size_t length = 0;
  while (isalpha(text[length]) || !isascii(text[length]))
    length++;
  return length;
}

/* Whether `text` starts with a unit in brackets that is not metres: a short symbol or a scale
 * factor, as in [nmi] or (1e-3 m). Unlike a direction, a unit recurs at the next axis. */
static bool is_bracketed_unit(const char *text) {
  size_t length = strcspn(text, ")]");
  return (*text == '(' || *text == '[') && text[length] &&
         (length <= 4 || strcspn(text, "0123456789") < length) &&
         !is_listed(text + 1, length - 1, METRE_WORDS) &&
         memmem(text + length, strlen(text + length), text, length + 1);
}

/* A unit after a number belongs to a quantity, as in "5 cm high", and not to the coordinates. */
static Status check_units(const char *text) {
  bool follows_number = false;
  for (const char *word = text; *word;) {
    size_t length = get_word_length(word);
    size_t prefix = length > 2 && strchr(AXES, tolower(*word)) ? 1 : 0; /* as in xmm */
    const char *axis = memchr(word, 'X', length);
    prefix =
        axis && axis > word && islower(axis[-1]) ? (size_t)(axis + 1 - word) : prefix; /* posXmm */
    const char *next = word + length + strspn(word + length, " ");
    bool is_inch = is_listed(word + prefix, length - prefix, "in") &&
                   (strchr(",;\t)]\".", *next) || (word > text && strchr("_/", word[-1])));
    bool has_unit = length && tolower(word[length - 1]) == 'x' && is_bracketed_unit(next);
    if (!follows_number && (is_inch || has_unit || is_unsupported_unit(word, length) ||
                            is_unsupported_unit(word + prefix, length - prefix)))
      return set_error(MINIBEM_BAD_INPUT,
                       "unsupported unit or coordinate '%.*s'; convert the points to x, y, z in "
                       "metres",
                       (int)(has_unit ? next + strcspn(next, ")]") + 1 - word : (ptrdiff_t)length),
                       word);
    follows_number = isdigit(*word) || (follows_number && *word == ' ');
    word += MAX(length, 1);
  }
  return MINIBEM_OK;
}

/* Splits `text` into column names. Between words, a caption and a unit are not columns. */
static void split_names(const char *text, int set, Row *row) {
  const char *colon = strstr(text, ": ");
  bool is_words = set == SEPARATOR_SET_COUNT - 1;
  split_fields(colon && strpbrk(colon, "xX") ? colon + 2 : text,
               is_words ? WORD_SEPARATORS : separator_sets[set], row);
  int count = 0;
  for (int i = 0; i < row->count; i++)
    if (!is_words || !is_listed(row->fields[i].text, strlen(row->fields[i].text), METRE_WORDS))
      row->fields[count++] = row->fields[i];
  row->count = count;
}

/* Finds the names that equal that of `x_column` but for a y and a z at `offset`. */
static bool find_sibling_columns(const Row *row, int x_column, size_t offset, int columns[3]) {
  Field name = row->fields[x_column];
  for (int axis = 0; axis < 3; axis++) {
    name.text[offset] = AXES[axis];
    columns[axis] = 0;
    while (columns[axis] < row->count &&
           strcasecmp(row->fields[columns[axis]].text, name.text) != 0)
      columns[axis]++;
    if (columns[axis] == row->count)
      return false;
  }
  return true;
}

/* Whether `name` is x, alone or with the unit. */
static bool is_plain_name(const char *name) {
  const char *unit = name + 1 + strspn(name + 1, " _([/");
  return !*unit || is_listed(unit, strcspn(unit, ")]"), METRE_WORDS);
}

/* Of several triples, such as x y z nx ny nz, only one with plain names gives the coordinates. */
static bool find_axis_columns(const Row *row, int columns[3]) {
  int triple_count = 0, plain_count = 0;
  for (int i = 0; i < row->count; i++) {
    const char *name = row->fields[i].text;
    for (const char *x = strpbrk(name, "xX"); x; x = strpbrk(x + 1, "xX")) {
      int triple[3];
      if (!find_sibling_columns(row, i, x - name, triple))
        continue;
      bool is_plain = x == name && is_plain_name(name);
      if (is_plain || !triple_count)
        memcpy(columns, triple, sizeof triple);
      triple_count++;
      plain_count += is_plain;
    }
  }
  return triple_count == 1 || plain_count == 1;
}

bool find_header(const char *text, PointHeader *header) {
  for (int set = 0; set < SEPARATOR_SET_COUNT; set++) {
    Row row;
    split_names(text, set, &row);
    *header = (PointHeader){row.count, .is_delimited = row.is_delimited};
    if (row.number_count >= 3 || !find_axis_columns(&row, header->columns))
      continue;
    for (int axis = 0; axis < 3; axis++) {
      for (int other = 0; other < 3; other++)
        header->order[axis] += header->columns[other] < header->columns[axis];
      header->is_permuted |= header->order[axis] != axis;
    }
    return true;
  }
  return false;
}

/* For names that are no header: axes must be in their default columns, and none may be polar. */
static bool has_unclear_names(const Row *row) {
  int axis_count = 0, misplaced_count = 0, polar_count = 0;
  for (int i = 0; i < row->count; i++) {
    const char *name = row->fields[i].text;
    size_t length = get_word_length(name);
    bool is_axis = is_listed(name, length, "x y z");
    axis_count += is_axis;
    misplaced_count += is_axis && tolower(*name) - 'x' != i;
    polar_count +=
        is_listed(name, length, "r rho radius range angle heading") && !strpbrk(name, "0123456789");
  }
  return !row->number_count && (polar_count || (axis_count > 1 && misplaced_count));
}

Status check_heading(const char *text) {
  PointHeader header;
  Status status = check_units(text);
  if (status || find_header(text, &header))
    return status;
  for (int set = 0; set < SEPARATOR_SET_COUNT; set++) {
    Row row;
    split_names(text, set, &row);
    bool is_words = set == SEPARATOR_SET_COUNT - 1;
    if (row.count >= 3 && (!is_words || row.count == 3) && has_unclear_names(&row))
      return set_error(MINIBEM_BAD_INPUT,
                       "the columns '%.80s' are not x, y and z; give Cartesian coordinates under "
                       "these three names",
                       text);
  }
  return MINIBEM_OK;
}
