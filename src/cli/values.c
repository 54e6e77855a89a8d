#include "cli/values.h"

#include "base/text.h"
#include "base/vec3.h"
#include "cli/fields.h"
#include "cli/lines.h"
#include "output/json.h"
#include "output/names.h"

#include <ctype.h>
#include <string.h>

enum { MAX_RUN_COUNT = 100000 };

Status parse_text(const Option *option, const char *text, json_t **value) {
  (void)option;
  *value = json_string_nocheck(text);
  return MINIBEM_OK;
}

int choice_index(const char *const *choices, const char *text) {
  for (int i = 0; choices[i]; i++)
    if (!strcasecmp(choices[i], text))
      return i;
  return -1;
}

Status parse_choice(const Option *option, const char *text, json_t **value) {
  int index = choice_index(option->choices, text);
  if (index >= 0)
    return parse_text(option, option->choices[index], value);
  set_error(MINIBEM_BAD_INPUT, "'%.80s' is not one of: %s", text, option->choices[0]);
  for (int i = 1; option->choices[i]; i++)
    set_error(MINIBEM_BAD_INPUT, "%s, %s", minibem_message(), option->choices[i]);
  return MINIBEM_BAD_INPUT;
}

Status parse_number(const Option *option, const char *text, json_t **value) {
  double number = 0;
  Status status = parse_real(text, &number);
  if (!status && (number < option->low || number > option->high))
    return set_error(MINIBEM_BAD_INPUT, "%s is outside the range from %g to %g", text, option->low,
                     option->high);
  *value = json_real(number);
  return status;
}

Status parse_positive(const Option *option, const char *text, json_t **value) {
  (void)option;
  double number = 0;
  Status status = parse_real(text, &number);
  *value = json_real(number);
  return status || number > 0 ? status : set_error(MINIBEM_BAD_INPUT, "%s is not positive", text);
}

Status parse_count(const Option *option, const char *text, json_t **value) {
  double number = 0;
  if (parse_real(text, &number) || number != floor(number) || number < 1 || number > option->high)
    return set_error(MINIBEM_BAD_INPUT, "'%.80s' is not a whole number from 1 to %.0f", text,
                     option->high);
  *value = json_integer((json_int_t)number);
  return MINIBEM_OK;
}

Status parse_count_or_auto(const Option *option, const char *text, json_t **value) {
  return strcasecmp(text, "auto") ? parse_count(option, text, value)
                                  : parse_text(option, "auto", value);
}

/* A prefix alone is binary, as in SLURM's --mem. */
Status parse_size(const Option *option, const char *text, json_t **value) {
  static const char *const units[] = {"",    "B", "bytes", "K",   "KB", "KiB", "M",   "MB",
                                      "MiB", "G", "GB",    "GiB", "T",  "TB",  "TiB", NULL};
  int length = (int)strlen(text);
  while (length > 0 && isalpha((unsigned char)text[length - 1]))
    length--;
  char digits[MAX_NUMBER_LENGTH + 2];
  snprintf(digits, sizeof digits, "%.*s", length, text);
  int unit = choice_index(units, text + length), power = unit / 3;
  double number = 0;
  if (unit < 0 || parse_real(digits, &number))
    return set_error(MINIBEM_BAD_INPUT, "'%.80s' is not a size such as 512MiB, 1.5GiB or 2GB",
                     text);
  number = floor(number * pow(unit % 3 == 1 ? 1000 : 1024, power));
  if (number < option->low || number > option->high)
    return set_error(MINIBEM_BAD_INPUT, "%s is %g bytes, outside the range from %g to %g", text,
                     number, option->low, option->high);
  *value = json_integer((json_int_t)number);
  return MINIBEM_OK;
}

static const char *get_separator(const char *list) { return strchr(list, ';') ? ";" : ","; }

static Status parse_list(const Option *option, Parser *parse, const char *text,
                         const char *separator, json_t **list) {
  SCOPED_POOL(pool);
  char *rest = pool_printf(&pool, "%s", text);
  Status status = pool_status(&pool);
  *list = json_array();
  while (rest && !status) {
    json_t *item = NULL;
    status = parse(option, strip_quotes(strsep(&rest, separator)), &item);
    json_array_append_new(*list, item);
  }
  if (status && strstr(text, separator))
    return set_error(status, "%s, in '%.80s'", minibem_message(), text);
  return status;
}

static Status expand_range(json_t *range, const char *text, json_t **value) {
  double from = 0, to = 0, count = 0;
  if (json_unpack(range, "[FFF!]", &from, &to, &count) || count != floor(count) ||
      count > MAX_RUN_COUNT || (count == 1 && from != to))
    return set_error(MINIBEM_BAD_INPUT,
                     "'%.80s' is not FROM:TO:COUNT with a whole COUNT from 2 to %d", text,
                     MAX_RUN_COUNT);
  *value = json_array();
  for (int i = 0; i < count - 1; i++)
    json_array_append_new(*value, json_real(from + (to - from) * (i / (count - 1))));
  json_array_append_new(*value, json_real(to));
  return MINIBEM_OK;
}

Status parse_sweep(const Option *option, const char *text, json_t **value) {
  if (!strchr(text, ':')) {
    Status status = check_list_commas(text);
    return status ? status : parse_list(option, parse_positive, text, get_separator(text), value);
  }
  json_auto_t *range = NULL;
  Status status = parse_list(option, parse_positive, text, ":", &range);
  return status ? status : expand_range(range, text, value);
}

static Status parse_nonzero_vector(const char *text, double xyz[3]) {
  Status status = parse_vector(text, xyz);
  if (!status && !isnormal(vec3_norm(vec3_from(xyz))))
    return set_error(MINIBEM_BAD_INPUT, "'%s' cannot be scaled to a direction of length 1", text);
  return status;
}

Status parse_point(const Option *option, const char *text, json_t **value) {
  (void)option;
  double xyz[3] = {0};
  Status status = parse_vector(text, xyz);
  *value = json_numbers(xyz, 3);
  return status;
}

Status parse_direction(const Option *option, const char *text, json_t **value) {
  Status status = parse_nonzero_vector(text, (double[3]){0});
  return status ? status : parse_point(option, text, value);
}

Status parse_source_text(const char *text, minibem_source *source) {
  for (int kind = 0; source_names[kind]; kind++) {
    size_t length = strlen(source_names[kind]);
    if (strncasecmp(text, source_names[kind], length) != 0 || text[length] != ':')
      continue;
    source->kind = kind;
    return kind == MINIBEM_PLANE_WAVE ? parse_nonzero_vector(text + length + 1, source->vector)
                                      : parse_vector(text + length + 1, source->vector);
  }
  return set_error(MINIBEM_BAD_INPUT, "'%.80s' is neither plane:DX,DY,DZ nor point:X,Y,Z", text);
}

Status parse_source(const Option *option, const char *text, json_t **value) {
  Status status = parse_source_text(text, &(minibem_source){0});
  return status ? status : parse_text(option, text, value);
}

Status parse_condition(const char *text, Condition *condition) {
  const char *equals = strrchr(text, '=');
  char real[128];
  if (!equals || equals == text ||
      snprintf(real, sizeof real, "%s", equals + 1) >= (int)sizeof real)
    return set_error(MINIBEM_BAD_INPUT, "'%.80s' is not GROUP=RE or GROUP=RE,IM", text);
  char *imaginary = real;
  strsep(&imaginary, ",");
  double parts[2] = {0, 0};
  if (parse_real(real, &parts[0]) || (imaginary && parse_real(imaginary, &parts[1])))
    return set_error(MINIBEM_BAD_INPUT, "%s, in '%.80s'", minibem_message(), text);
  while (equals > text && isblank(equals[-1]))
    equals--;
  *condition = (Condition){text, (int)(equals - text), parts[0] + I * parts[1]};
  return MINIBEM_OK;
}

Status parse_velocity(const Option *option, const char *text, json_t **value) {
  Condition condition;
  Status status = parse_condition(text, &condition);
  /* Not part of parse_condition, which also reads the values in existing reports. */
  if (!status)
    status = check_complex_comma(strrchr(text, '=') + 1);
  SCOPED_POOL(pool);
  const char *utf8 = convert_to_utf8((Text){text, strlen(text)}, &pool); /* like a mesh's names */
  return status ? status : utf8 ? parse_text(option, utf8, value) : pool_status(&pool);
}

Status parse_impedance(const Option *option, const char *text, json_t **value) {
  Condition condition = {0};
  Status status = parse_velocity(option, text, value);
  if (!status && !parse_condition(text, &condition) && condition.value == 0)
    return set_error(MINIBEM_BAD_INPUT,
                     "'%.80s' is zero; give a small impedance, or --problem soft", text);
  return status;
}

Status value_parse(const Option *option, const char *text, json_t **value) {
  Status status = option->count == LIST
                      ? parse_list(option, option->parse, text, get_separator(text), value)
                      : option->parse(option, text, value);
  return status ? status : json_memory_status();
}
