#include "cli/commands.h"

#include "output/file.h"
#include "output/plot.h"
#include "output/report.h"

typedef struct {
  int count;
  json_t **reports;
  char **names;
} Drawing;

static Status print_page(FILE *stream, const void *content) {
  const Drawing *drawing = content;
  return plot_write(stream, drawing->count, drawing->reports, drawing->names);
}

Status command_plot(Options *options) {
  json_t **reports = pool_alloc(&options->pool, options->file_count, sizeof(json_t *));
  if (!reports)
    return pool_status(&options->pool);
  Status status = MINIBEM_OK;
  for (int i = 0; i < options->file_count && !status; i++)
    status = report_read(options->files[i], &reports[i]);
  if (!status)
    status = file_write(option_text(options, "output"), print_page,
                        &(Drawing){options->file_count, reports, options->files});
  for (int i = 0; i < options->file_count; i++)
    json_decref(reports[i]);
  return status;
}
