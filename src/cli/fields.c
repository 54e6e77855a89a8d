#include "cli/fields.h"

#include "base/types.h"
#include "cli/lines.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

const char *const separator_sets[] = {";", "\t", ",", " \t"};

bool is_listed(const char *text, size_t length, const char *words) {
  for (; *words; words += strspn(words, " ")) {
    size_t word_length = strcspn(words, " ");
    if (word_length == length && !strncasecmp(text, words, length))
      return true;
    words += word_length;
  }
  return false;
}

static FieldType classify_field(const char *text, bool is_word, double *value) {
  if (!*text)
    return FIELD_EMPTY;
  if (!parse_coordinate(text, value))
    return FIELD_NUMBER;
  size_t length = strlen(text);
  if (is_listed(text, length, "n/a n.a. na nan -nan inf -inf null none") ||
      (!is_word && is_listed(text, length, "- -- ? \u2013 \u2014")) ||
      (*text == '#' && !strpbrk(text, "123456789")))
    return FIELD_MISSING;
  /* These lead bytes start the punctuation and the symbols of UTF-8. */
  while (ispunct(*text) || (*text && strchr("\xc2\xe2\xef", *text)) || (*text & 0xc0) == 0x80)
    text++;
  int date_length = 0;
  sscanf(text, "%*[0-9]%*1[-/:.]%*[0-9]%*1[-/:.]%*[0-9]%n", &date_length);
  return isdigit(*text) && !date_length ? FIELD_MALFORMED : FIELD_TEXT;
}

void split_fields(const char *line, const char *separators, Row *row) {
  row->is_delimited = !strchr(separators, '\t');
  row->count = row->number_count = 0;
  for (int i = 0; *line && i < MAX_FIELD_COUNT; i++) {
    line += strspn(line, row->is_delimited ? " \t" : separators);
    const char *closing = *line == '"' ? strchr(line + 1, '"') : NULL;
    const char *end = closing ? closing : line;
    end += strcspn(end, separators);
    Field *field = &row->fields[i];
    size_t length = end - line;
    while (length > 0 && isblank(line[length - 1]))
      length--;
    *(char *)mempcpy(field->text, line, MIN(length, sizeof field->text - 1)) = '\0';
    const char *bare = strip_quotes(field->text);
    memmove(field->text, bare, strlen(bare) + 1);
    field->type = classify_field(field->text, strchr(separators, ' '), &field->value);
    row->number_count += field->type == FIELD_NUMBER;
    row->count = field->type == FIELD_EMPTY ? row->count : i + 1;
    line = end + (*end != '\0');
  }
}

void split_row(const char *line, Row *row) {
  int best_set = SEPARATOR_SET_COUNT - 1, best_count = 0;
  for (int set = 0; set < SEPARATOR_SET_COUNT; set++) {
    if (!strpbrk(line, separator_sets[set]))
      continue;
    split_fields(line, separator_sets[set], row);
    if (row->number_count >= 3)
      return;
    if (row->number_count > best_count) {
      best_set = set;
      best_count = row->number_count;
    }
  }
  split_fields(line, separator_sets[best_set], row);
}

Status parse_vector(const char *text, double vector[3]) {
  Row row;
  split_row(text + strspn(text, ",;"), &row);
  if (row.count != 3)
    return set_error(MINIBEM_BAD_INPUT, "'%.80s' is not three numbers X,Y,Z with decimal points",
                     text);
  Status status = MINIBEM_OK;
  for (int i = 0; i < 3 && !status; i++)
    status = parse_coordinate(row.fields[i].text, &vector[i]);
  return status;
}
