#include "cli/case_file.h"

#include "cli/lines.h"
#include "cli/values.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Returns the option if `text` starts with its name and `=`, or else NULL. */
static const Option *find_assigned_option(const char *text) {
  char name[32];
  int length = 0;
  sscanf(text, " %31[-_a-zA-Z] =%n", name, &length);
  return length ? option_find(name, SOLVE) : NULL;
}

typedef struct {
  AssignmentHandler *handler;
  void *context;
} CaseReader;

static Status parse_line(void *context, char *line, int number) {
  const CaseReader *reader = context;
  char *section_end = *line == '[' ? strchr(line, ']') : NULL;
  if (section_end && find_assigned_option(line + 1))
    return set_error(MINIBEM_BAD_INPUT,
                     "'%.80s' is either a section or an option; remove the '=' or the brackets",
                     line);
  if (section_end)
    line = section_end + 1 + strspn(section_end + 1, " \t");
  char *comment = find_comment(line, "#;");
  Assignment assignment = {.comment = *comment == ';' ? comment + 1 : NULL, .line = number};
  *comment = '\0';
  if (!*line)
    return MINIBEM_OK;
  char *text = strpbrk(line, "=:");
  if (!text)
    return set_error(MINIBEM_BAD_INPUT, "expected 'name = value', found '%.80s'",
                     strip_quotes(line));
  *text++ = '\0';
  text += strspn(text, " \t");
  for (const char *next = text; *next && !strchr("\"'", *text); next++)
    if (isblank(*next) && !isblank(next[1]) && find_assigned_option(next))
      return set_error(MINIBEM_BAD_INPUT,
                       "'%.80s' is either part of the value or another option; quote the value, "
                       "or write one option on each line",
                       next + 1);
  assignment.name = strip_quotes(line);
  assignment.text = strip_quotes(text);
  return reader->handler(reader->context, assignment);
}

Status read_case_file(const char *path, Pool *pool, AssignmentHandler *handler, void *context) {
  return read_lines(path, pool, parse_line, &(CaseReader){handler, context});
}

static bool is_valid_value(const Option *option, const char *text) {
  json_auto_t *value = NULL;
  return !value_parse(option, text, &value);
}

static bool is_numeric(const char *text) {
  return strpbrk(text, "0123456789") && !text[strspn(text, "0123456789+-.,:eE \t")];
}

Status check_comment(const Assignment *assignment, Pool *pool) {
  if (!assignment->comment)
    return MINIBEM_OK;
  char *item = pool_printf(pool, "%s", assignment->comment + strspn(assignment->comment, "; \t"));
  if (!item)
    return pool_status(pool);
  item[strcspn(item, ";#")] = '\0';
  item = strip_quotes(item);
  const Option *option = assignment->option, *other = find_assigned_option(item);
  char *equals = strchr(item, '=');
  bool is_list = option->count == LIST || option->parse == parse_sweep;
  bool is_value = (is_list || option->count == REPEATED) &&
                  (is_numeric(equals ? equals + 1 : item) || is_valid_value(option, item));
  if (other && is_valid_value(other, strip_quotes(equals + 1)))
    return set_error(MINIBEM_BAD_INPUT,
                     "'; %.80s' is either a comment or another option; start a comment with '#', "
                     "or write one option on each line",
                     item);
  if (!is_value)
    return MINIBEM_OK;
  return set_error(MINIBEM_BAD_INPUT,
                   "'; %.80s' is either a comment or a further value; write '%.80s # %.80s' for a "
                   "comment, or %s",
                   item, assignment->text, item,
                   is_list ? "separate the values with commas"
                           : "one value on each line, with commas between its components");
}
