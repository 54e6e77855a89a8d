#include "cli/outputs.h"

#include "base/clock.h"
#include "cli/resume.h"
#include "output/csv.h"
#include "output/json.h"
#include "output/report.h"
#include "output/termination.h"
#include "output/trace.h"
#include "output/vtu.h"

#include <stdlib.h>

/* Each save rewrites whole files. Intermediate saves are skipped while their total time exceeds
 * this budget, which keeps the cost of a long sweep linear in its frequencies. */
static const double SAVE_BUDGET_SECONDS = 0.2, SAVE_BUDGET_FRACTION = 0.05;

static void record_error(Outputs *outputs, Status status) {
  if (status <= MINIBEM_INVALID || outputs->status)
    return;
  outputs->status = status;
  snprintf(outputs->message, sizeof outputs->message, "%s", minibem_message());
}

static void close_buffer(FileBuffer *buffer) {
  if (buffer->stream)
    fclose(buffer->stream);
  free(buffer->text);
  *buffer = (FileBuffer){0};
}

/* Updates `text` and `size`. After a failure, which may be `status`, the file is not written. */
static void flush_buffer(Outputs *outputs, FileBuffer *buffer, Status status) {
  if (!status && buffer->path &&
      (!buffer->stream || fflush(buffer->stream) || ferror(buffer->stream)))
    status = set_error(MINIBEM_NO_RESOURCES, "out of memory for the content of %s", buffer->path);
  record_error(outputs, status);
  if (status)
    close_buffer(buffer);
}

static void open_buffer(Outputs *outputs, FileBuffer *buffer, const char *option,
                        const char *footer) {
  *buffer = (FileBuffer){.path = option_text(outputs->options, option), .footer = footer};
  if (buffer->path)
    buffer->stream = open_memstream(&buffer->text, &buffer->size);
  flush_buffer(outputs, buffer, MINIBEM_OK);
}

static Status print_buffer(FILE *stream, const void *content) {
  const FileBuffer *buffer = content;
  fwrite(buffer->text, 1, buffer->size, stream);
  fputs(buffer->footer, stream);
  return MINIBEM_OK;
}

static Status save_buffer(const FileBuffer *buffer, bool is_final) {
  if (!buffer->stream || (!is_final && file_is_written_in_place(buffer->path)))
    return MINIBEM_OK;
  return file_write(buffer->path, print_buffer, buffer);
}

static Status save_series(const Outputs *outputs) {
  const char *path = option_text(outputs->options, "vtu");
  return path && outputs->results->run_count > 1 ? vtu_write_series(path, outputs->results)
                                                 : MINIBEM_OK;
}

/* Called with termination deferred. It never replaces a report that holds more runs. Errors are
 * ignored, because the final save tries again. */
static void save_progress(void *context) {
  Outputs *outputs = context;
  if (!outputs->has_results || outputs->results->finished <= outputs->saved_count)
    return;
  save_series(outputs);
  save_buffer(&outputs->csv, false);
  if (!save_buffer(&outputs->report, false))
    outputs->saved_count = outputs->results->finished;
}

void outputs_open(Outputs *outputs, Options *options, Results *results) {
  *outputs = (Outputs){.options = options, .results = results, .start_time = wall_time()};
  open_buffer(outputs, &outputs->csv, "csv", "");
  open_buffer(outputs, &outputs->report, "report", report_get_footer(false, false));
  if (outputs->report.stream)
    report_print_header(outputs->report.stream, results);
  if (outputs->report.stream && results->input_checksum)
    outputs->resumable_runs = read_resumable_runs(outputs->report.path, results);
  outputs->saved_count = (int)json_array_size(outputs->resumable_runs);
}

/* `entry` is the next run as the report has it, and `status` is that of creating it. */
static void append_run(Outputs *outputs, json_t *entry, Status status) {
  Results *results = outputs->results;
  defer_termination();
  int index = results->finished++;
  bool is_first_result = !outputs->has_results && !results->requests[index].abandoned;
  outputs->has_results |= is_first_result;
  if (outputs->report.stream) {
    report_print_run(outputs->report.stream, entry, index);
    if (!status && is_first_result && !outputs->resumable_runs)
      status = report_back_up_incomplete(outputs->report.path);
    flush_buffer(outputs, &outputs->report, status ? status : json_memory_status());
  }
  if (outputs->csv.stream)
    csv_print_run(outputs->csv.stream, results, index);
  flush_buffer(outputs, &outputs->csv, MINIBEM_OK);
  json_array_set_new(outputs->resumable_runs, index, json_null());

  double now = wall_time();
  double budget = SAVE_BUDGET_SECONDS + SAVE_BUDGET_FRACTION * (now - outputs->start_time);
  if (results->input_checksum)
    set_termination_callback(save_progress, outputs);
  if (results->input_checksum && outputs->save_seconds < budget) {
    save_progress(outputs);
    outputs->save_seconds += wall_time() - now;
  }
  allow_termination();
}

void outputs_add_run(Outputs *outputs) {
  const Results *results = outputs->results;
  int index = results->finished;
  const char *vtu_path = option_text(outputs->options, "vtu");
  if (vtu_path && !results->requests[index].abandoned)
    record_error(outputs, vtu_write(vtu_path, results, index));
  json_auto_t *entry = outputs->report.stream ? json_object() : NULL;
  append_run(outputs, entry, entry ? report_add_run(entry, results, index) : MINIBEM_OK);
}

bool outputs_restore_run(Outputs *outputs) {
  Results *results = outputs->results;
  int index = results->finished;
  json_t *entry = json_array_get(outputs->resumable_runs, index);
  const char *vtu_path = option_text(outputs->options, "vtu");
  /* A run that ended without results, for example for lack of memory, is solved again. */
  if (!json_at(entry, "unknowns") || (vtu_path && !vtu_has_member(vtu_path, results, index)))
    return false;
  SCOPED_POOL(pool);
  bool restored = read_run_fields(entry, results->problem, &results->runs[index], &pool);
  if (restored && !json_is_true(json_at(entry, "valid"))) {
    const char *failure = pool_printf(&outputs->options->pool, "%s", string_at(entry, "failure"));
    results->requests[index].failure = failure ? failure : "out of memory";
  }
  if (restored)
    append_run(outputs, entry, MINIBEM_OK);
  results->runs[index] = (minibem_run){0};
  return restored;
}

/* The report is last, because its `valid` must agree with the exit status. */
static void save_final_files(Outputs *outputs, Status status) {
  const char *trace_path = option_text(outputs->options, "trace");
  record_error(outputs, flush_standard_output());
  record_error(outputs, save_series(outputs));
  record_error(outputs, save_buffer(&outputs->csv, true));
  if (trace_path)
    record_error(outputs, trace_write(trace_path, outputs->results));
  FileBuffer report = outputs->report;
  report.footer = report_get_footer(true, !status && !outputs->status);
  record_error(outputs, save_buffer(&report, true));
}

Status outputs_finish(Outputs *outputs, Status status) {
  record_error(outputs, status);
  if (outputs->has_results)
    save_final_files(outputs, status);
  defer_termination();
  set_termination_callback(NULL, NULL);
  allow_termination();
  close_buffer(&outputs->report);
  close_buffer(&outputs->csv);
  json_decref(outputs->resumable_runs);
  return outputs->status ? set_error(outputs->status, "%s", outputs->message) : status;
}
