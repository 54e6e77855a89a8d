/* Protects existing files from the outputs of a command. */
#include "cli/outputs.h"

#include "base/types.h"
#include "output/vtu.h"

#include <fnmatch.h>
#include <signal.h>
#include <string.h>

typedef struct {
  const char *description;
  const char *pattern; /* for fnmatch, against the first bytes */
  const char *option;  /* the output option that may replace such a file */
  Scope scope;         /* the commands that may do so */
  Scope author;        /* the command whose results it holds; 0 if it is unknown or `check` */
} FileType;

#define COMMAND_PATTERN(name) "*\"command\":?( )\"" name "\"*"
#define REPORT_PATTERN(name) "*\"format\":" COMMAND_PATTERN(name)
#define TRACE_PATTERN "{\"traceEvents\":"

/* The first match counts. */
static const FileType FILE_TYPES[] = {
    {"a report of solve", REPORT_PATTERN("solve"), "report", SOLVE | BENCH, SOLVE},
    {"a report of bench", REPORT_PATTERN("bench"), "report", SOLVE | BENCH, BENCH},
    {"a calibration", REPORT_PATTERN("calibrate"), "report", CALIBRATE, CALIBRATE},
    {"a report", REPORT_PATTERN("*"), "report", ~(Scope)0, 0},
    {"a trace", TRACE_PATTERN COMMAND_PATTERN("solve"), "trace", SOLVE | BENCH, SOLVE},
    {"a trace", TRACE_PATTERN "*", "trace", SOLVE | BENCH, 0},
    {"a table of results", "*quantity*conductor*x_m*", "csv", SOLVE, SOLVE},
    {"a table of results", "*frequency_Hz*source*quantity*", "csv", SOLVE, SOLVE},
    {"a surface solution", "*<VTKFile*Name=\"length_unit_m\"*", "vtu", SOLVE, SOLVE},
    {"a VTU series", "*<Collection>?<DataSet timestep=\"*[0-9]\" file=\"*_*[0-9].vtu\"/>*", "vtu",
     SOLVE, SOLVE},
    {"a page of plots", "<!DOCTYPE html>*<title>minibem[:<]*", "output", PLOT, PLOT},
    {"a mesh or other data", "*[0-9][,;\t ]*[0-9][,;\t ]*[0-9]*", "", 0, 0},
    {"a file of another type", "?*", NULL, 0, 0}};

/* NULL if there is no content to lose. */
static const FileType *identify_file(const char *path) {
  Excerpt header = file_read_excerpt(path, SEEK_SET);
  for (const FileType *type = FILE_TYPES; type < FILE_TYPES + LENGTH(FILE_TYPES); type++)
    if (!fnmatch(type->pattern, header.text, FNM_EXTMATCH))
      return type;
  return NULL;
}

static bool has_output_extension(const Option *output, const char *path) {
  static const char *const extensions[][2] = {{"report", ".json"},
                                              {"trace", ".json"},
                                              {"csv", ".csv"},
                                              {"vtu", ".vtu"},
                                              {"output", ".html"}};
  Path target = follow_links(path);
  const char *extension = strrchr(target.text, '.');
  for (size_t i = 0; extension && i < LENGTH(extensions); i++)
    if (!strcmp(output->name, extensions[i][0]))
      return !strcasecmp(extension, extensions[i][1]);
  return false;
}

/* A file of unknown type is replaced only if the user has named it, with the output's extension. */
static bool is_replaceable(const Options *options, const Option *output, const char *path,
                           const FileType *type) {
  if (!type->option)
    return path == option_text(options, output->name) && has_output_extension(output, path);
  return !strcmp(type->option, output->name) && type->scope & options->command->scope;
}

/* `path` is the value of `output`, or a name that is derived from it. */
static Status check_path(const Options *options, const Option *output, const char *path) {
  for (int i = 0; i < options->file_count; i++)
    if (file_replaces(path, options->files[i]))
      return set_error(MINIBEM_BAD_INPUT, "--%s %s would overwrite an input", output->name, path);
  for (const Option *other = option_table; other->name; other++) {
    const char *other_path = other->file ? option_text(options, other->name) : NULL;
    if (other_path && other != output && file_replaces(path, other_path))
      return set_error(MINIBEM_BAD_INPUT, "--%s %s would overwrite the file of --%s", output->name,
                       path, other->name);
  }
  const FileType *type = identify_file(path);
  if (type && !is_replaceable(options, output, path, type))
    return set_error(MINIBEM_BAD_INPUT,
                     "--%s %s would overwrite %s; choose another name, or remove that file",
                     output->name, path, type->description);
  return MINIBEM_OK;
}

static Status check_output(const Options *options, const Option *output, const char *path) {
  int run_count = (int)json_array_size(option_waves(options));
  bool is_series = !strcmp(output->name, "vtu") && run_count > 1;
  Status status = is_series ? vtu_check_series(path) : MINIBEM_OK;
  for (int i = 0; is_series && i < run_count && !status; i++)
    status = check_path(options, output, vtu_get_member_path(path, i, run_count).text);
  Path series = vtu_get_series_path(path);
  path = is_series ? series.text : path;
  return status || (status = check_path(options, output, path)) ? status : file_check(path);
}

static bool is_on_command_line(const Option *option, char **arguments) {
  for (; *arguments; arguments++) {
    char name[64];
    if (sscanf(*arguments, "--%63[^=]", name) == 1 && option_find(name, option->scope) == option)
      return true;
  }
  return false;
}

/* One case file serves `solve`, `bench` and `check`, and its outputs are primarily for `solve`. */
static bool belongs_to_other_command(const Options *options, const char *path) {
  const FileType *type = identify_file(path);
  Scope scope = options->command->scope;
  return scope != SOLVE && type && type->author && type->author != scope;
}

Status check_output_paths(Options *options, char **arguments) {
  Status status = MINIBEM_OK;
  for (const Option *option = option_table; option->name && !status; option++) {
    const char *path = option->file == OUTPUT ? option_text(options, option->name) : NULL;
    if (!path)
      continue;
    if (!is_on_command_line(option, arguments) && belongs_to_other_command(options, path)) {
      options->unused = pool_printf(&options->pool, "%s%s%s", options->unused,
                                    *options->unused ? ", " : "", option->name);
      json_object_del(options->values, option->name);
      status = pool_status(&options->pool);
      continue;
    }
    /* The command must still write this file after the reader of its text has exited. */
    if (!file_is_stream(path, stdout))
      signal(SIGPIPE, SIG_IGN);
    status = check_output(options, option, path);
  }
  return status;
}
