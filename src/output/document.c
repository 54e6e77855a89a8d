#include "output/document.h"

#include "output/file.h"
#include "output/json.h"
#include "output/report.h"

json_t *document_create(const char *command, json_t *options) {
  return json_pack("{si ss sb so}", "format", REPORT_FORMAT, "command", command, "valid", true,
                   "options", json_deep_copy(options));
}

static Status print_document(FILE *stream, const void *report) {
  fputc('{', stream);
  json_print_members(stream, (json_t *)report, 2);
  fputs("\n}\n", stream);
  return json_memory_status();
}

Status document_finish(json_t *report, const char *path) {
  Status text_status = flush_standard_output();
  if (text_status)
    json_object_set_new(report, "valid", json_false());
  Status status = path ? report_back_up_incomplete(path) : MINIBEM_OK;
  if (!status && path)
    status = file_write(path, print_document, report);
  json_decref(report);
  return status ? status : text_status;
}

bool document_allows_text(const char *path) { return !path || !file_is_stream(path, stdout); }
