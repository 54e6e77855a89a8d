#include "cli/options.h"

#include "cli/case_file.h"
#include "cli/lines.h"
#include "cli/values.h"
#include "cli/world.h"
#include "output/calibration.h"
#include "output/json.h"
#include "output/names.h"
#include "runtime/checksum.h"

#include <string.h>

typedef struct {
  Options *options;
  Assignment *assignments;
  size_t count;
} AssignmentList;

/* ---- Collecting the assignments ---- */

static Status add_assignment(void *context, Assignment assignment) {
  AssignmentList *list = context;
  const char *name = assignment.name;
  const Command *command = list->options->command;
  assignment.option = option_find(name, command->scope);
  const char *dashes = assignment.line ? "" : "--";
  if (!assignment.option)
    return set_error(MINIBEM_BAD_INPUT, "unknown option '%s%.80s'; see 'minibem %s --help'", dashes,
                     name, command->name);
  if (!*assignment.text)
    return set_error(MINIBEM_BAD_INPUT, "%s%s needs a value", dashes, name);
  list->assignments =
      pool_reserve(&list->options->pool, list->assignments, list->count + 1, sizeof(Assignment));
  if (list->assignments)
    list->assignments[list->count++] = assignment;
  return pool_status(&list->options->pool);
}

static bool is_option(const char *argument) { return !strncmp(argument, "--", 2); }

static Status parse_arguments(AssignmentList *list, int count, char **arguments) {
  Options *options = list->options;
  const Command *command = options->command;
  options->files = pool_alloc(&options->pool, count, sizeof *options->files);
  Status status = pool_status(&options->pool);
  for (int i = 0; i < count && !status; i++) {
    if (is_option(arguments[i])) {
      char *text = pool_printf(&options->pool, "%s", arguments[i] + 2);
      const char *name = strsep(&text, "=");
      if (!text && i + 1 < count && !is_option(arguments[i + 1]))
        text = arguments[++i];
      status = name ? add_assignment(list, (Assignment){name, .text = text ? text : ""})
                    : pool_status(&options->pool);
    } else if (*arguments[i] == '-' || options->file_count == command->most_files) {
      status = set_error(MINIBEM_BAD_INPUT, "unexpected argument '%s'; see 'minibem %s --help'",
                         arguments[i], command->name);
    } else {
      options->files[options->file_count++] = arguments[i];
    }
  }
  if (!status && options->file_count < command->least_files)
    return set_error(MINIBEM_BAD_INPUT, "too few files: minibem %s %s", command->name,
                     command->operands);
  return status;
}

/* ---- From assignments to values ---- */

/* To iterate over the rivals of `option`, start with `previous` = `option`. NULL ends it. */
static const Option *get_next_rival(const Option *option, const Option *previous) {
  const Option *next = previous->rival ? option_find(previous->rival, option->scope) : NULL;
  return next == option ? NULL : next;
}

/* The name of a rival that has a value, or NULL. */
static const char *find_given_rival(const Options *options, const Option *option) {
  for (const Option *rival = option; (rival = get_next_rival(option, rival));)
    if (option_value(options, rival->name))
      return rival->name;
  return NULL;
}

static Status store_value(Options *options, const Option *option, const char *text) {
  json_t *value = NULL, *earlier = option_value(options, option->name);
  Status status = value_parse(option, text, &value);
  const char *rival = find_given_rival(options, option);
  if (!status && rival)
    status =
        set_error(MINIBEM_BAD_INPUT, "'%.80s' comes with --%s; give one of the two", text, rival);
  if (!status && option->count != REPEATED && earlier && !json_equal(earlier, value))
    status = set_error(MINIBEM_BAD_INPUT, "'%.80s' contradicts an earlier value", text);
  if (!status && option->count == REPEATED)
    json_array_append(earlier ? earlier : json_add_array(options->values, option->name), value);
  else if (!status)
    json_object_set(options->values, option->name, value);
  json_decref(value);
  return status;
}

static bool is_shape(const Options *options, const char *text) {
  if (!strcasecmp(text, "sphere"))
    return option_value(options, "memory-per-rank");
  return !strncmp(text, "sphere:", strlen("sphere:")) || !strncmp(text, "cube:", strlen("cube:"));
}

static const char *get_default(const Options *options, const Option *option) {
  const char *mesh = option_text(options, "mesh");
  if (!strcmp(option->name, "refine"))
    return options->command->scope != BENCH && mesh && !is_shape(options, mesh) ? "auto" : "off";
  if (!strcmp(option->name, "source") && option_value(options, "velocity"))
    return NULL;
  return find_given_rival(options, option) ? NULL : option->fallback;
}

/* A path in a case file starts from that file's directory. */
static Status store_assignment(Options *options, const Assignment *assignment) {
  const char *text = assignment->text;
  const char *slash = assignment->line ? strrchr(options->files[0], '/') : NULL;
  if (slash && assignment->option->file && *text != '/' && !is_shape(options, text))
    text = pool_printf(&options->pool, "%.*s/%s", (int)(slash - options->files[0]),
                       options->files[0], text);
  Status status = text ? check_comment(assignment, &options->pool) : pool_status(&options->pool);
  return status ? status : store_value(options, assignment->option, text);
}

static bool is_on_command_line(const AssignmentList *list, const char *name) {
  for (size_t i = 0; i < list->count && !list->assignments[i].line; i++)
    if (!strcmp(list->assignments[i].option->name, name))
      return true;
  return false;
}

/* The command's, or that of its problem once this is known. */
static Scope get_scope(const Options *options) {
  bool narrow = options->command->scope == SOLVE && option_value(options, "problem");
  return narrow ? 1U << option_choice(options, "problem", 0) : options->command->scope;
}

/* One case file may serve several commands, and the command line may choose another problem for
 * it. Any other option that does not apply is a mistake. */
static Status skip_assignment(const AssignmentList *list, const Assignment *assignment,
                              bool first) {
  Options *options = list->options;
  bool for_command = assignment->option->scope & options->command->scope;
  if (assignment->line && (!for_command || is_on_command_line(list, "problem"))) {
    if (first)
      options->unused = pool_printf(&options->pool, "%s%s%s", options->unused,
                                    *options->unused ? ", " : "", assignment->option->name);
    return pool_status(&options->pool);
  }
  if (!for_command)
    return set_error(MINIBEM_BAD_INPUT, "'minibem %s' has no use for it", options->command->name);
  if (assignment->option->needs && assignment->option->scope & get_scope(options))
    return set_error(MINIBEM_BAD_INPUT, "'%.80s' has no use without --%s", assignment->text,
                     assignment->option->needs);
  return set_error(MINIBEM_BAD_INPUT, "'%.80s' is for the problem %s, but the problem is %s",
                   assignment->text, problem_names[__builtin_ctzll(assignment->option->scope)],
                   option_text(options, "problem"));
}

static bool has_prerequisite(const Options *options, const Option *option) {
  const Option *needed = option->needs ? option_find(option->needs, option->scope) : NULL;
  return !needed || option_value(options, needed->name) || find_given_rival(options, needed);
}

static Status resolve_option(const AssignmentList *list, const Option *option) {
  Options *options = list->options;
  bool applies = option->scope & get_scope(options) && has_prerequisite(options, option),
       first = true;
  bool overridden = false;
  for (const Option *rival = option; rival; rival = get_next_rival(option, rival))
    overridden |= is_on_command_line(list, rival->name);
  for (size_t i = 0; i < list->count; i++) {
    const Assignment *assignment = &list->assignments[i];
    if (assignment->option != option || (assignment->line && overridden))
      continue;
    Status status =
        applies ? store_assignment(options, assignment) : skip_assignment(list, assignment, first);
    if (status && assignment->line)
      return set_error(status, "%s:%d: %s: %s", options->files[0], assignment->line, option->name,
                       minibem_message());
    if (status)
      return set_error(status, "--%s: %s", option->name, minibem_message());
    first = false;
  }
  if (!applies || !first)
    return MINIBEM_OK;
  const char *fallback = get_default(options, option);
  return fallback ? store_value(options, option, fallback) : MINIBEM_OK;
}

/* ---- Comparing the ranks ---- */

/* json_dump would reject a string that is not UTF-8. */
static uint64_t hash_value(const json_t *value) {
  double number = json_number_value(value) + 0.0; /* -0 becomes 0 */
  uint64_t checksum = update_checksum(value != NULL, &number, sizeof number);
  checksum = update_checksum(checksum, json_string_value(value), json_string_length(value));
  for (size_t i = 0; i < json_array_size(value); i++) {
    uint64_t item = hash_value(json_array_get(value, i));
    checksum = update_checksum(checksum, &item, sizeof item);
  }
  return checksum;
}

/* Paths may differ. An output is compared by its base name, and an input by its contents: the mesh
 * and the point list when they are read, and the calibration here. */
static Status compare_between_ranks(const Options *options, const Option *option) {
  const char *path = option->file ? option_text(options, option->name) : NULL;
  uint64_t checksum = path ? 1 : hash_value(option_value(options, option->name));
  Status status = MINIBEM_OK;
  if (path && option->file == OUTPUT) {
    checksum = update_checksum(checksum, basename(path), strlen(basename(path)));
  } else if (path && options->command->parallel && !strcmp(option->name, "network") &&
             !is_stream(path)) {
    minibem_network network;
    memset(&network, 0, sizeof network); /* the padding too */
    status = calibration_read(path, &network);
    checksum = update_checksum(checksum, &network, sizeof network);
  }
  char description[64];
  snprintf(description, sizeof description, "--%s", option->name);
  return check_consistency(status, checksum, description);
}

Status options_read(Options *options, const Command *command, int count, char **arguments) {
  *options = (Options){.command = command, .values = json_object(), .unused = ""};
  AssignmentList list = {.options = options};
  Status status = parse_arguments(&list, count, arguments);
  uint64_t checksum = update_checksum(command->scope, &options->file_count, sizeof(int));
  status = check_consistency(status, checksum, "the command or its number of files");
  if (!status && command->parallel && options->file_count)
    status = read_case_file(options->files[0], &options->pool, add_assignment, &list);
  for (const Option *option = option_table; option->name && !status; option++)
    status = resolve_option(&list, option);
  for (const Option *option = option_table; option->name && !status; option++)
    if (option->required && option->scope & get_scope(options) &&
        !option_value(options, option->name))
      status = set_error(MINIBEM_BAD_INPUT, "%s needs --%s %s",
                         (option->scope & command->scope) == command->scope
                             ? command->name
                             : option_text(options, "problem"),
                         option->name, option->form);
  status = synchronize_world(status ? status : json_memory_status());
  for (const Option *option = option_table; option->name && !status; option++)
    if (option->scope & command->scope)
      status = compare_between_ranks(options, option);
  return status;
}

void options_free(Options *options) {
  json_decref(options->values);
  pool_free(&options->pool);
}

/* ---- Using the values ---- */

json_t *option_value(const Options *options, const char *name) {
  return json_object_get(options->values, name);
}

const char *option_text(const Options *options, const char *name) {
  return json_string_value(option_value(options, name));
}

double option_number(const Options *options, const char *name) {
  return json_number_value(option_value(options, name));
}

json_t *option_waves(const Options *options) {
  return option_value(options, option_value(options, "frequency") ? "frequency" : "wavenumber");
}

int option_choice(const Options *options, const char *name, size_t index) {
  json_t *value = option_value(options, name);
  const char *text = json_string_value(json_is_array(value) ? json_array_get(value, index) : value);
  return text ? choice_index(option_find(name, options->command->scope)->choices, text) : 0;
}
