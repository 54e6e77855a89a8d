#include "cli/commands.h"

#include "cli/world.h"
#include "output/calibration.h"
#include "output/document.h"
#include "output/json.h"
#include "output/report.h"

Status command_calibrate(Options *options) {
  minibem_layout layout;
  minibem_calibration calibration;
  Status status = minibem_layout_get(MPI_COMM_WORLD, &layout);
  if (status || (status = minibem_calibrate(MPI_COMM_WORLD, &calibration)) || !is_root_rank())
    return status;
  const char *path = option_text(options, "report");
  if (document_allows_text(path))
    calibration_print(&calibration, &layout);
  json_t *report = document_create(options->command->name, options->values);
  report_add_machine(json_add_object(report, "machine"), &layout);
  calibration_add(report, &calibration);
  return document_finish(report, path);
}
