#include "cli/resume.h"

#include "minibem_network.h"
#include "output/json.h"
#include "output/levels.h"
#include "output/report.h"
#include "runtime/checksum.h"

#include <inttypes.h>
#include <string.h>

static int add_text_to_checksum(const char *text, size_t size, void *context) {
  uint64_t *checksum = context;
  *checksum = update_checksum(*checksum, text, size);
  return 0;
}

const char *compute_input_checksum(Options *options, const Results *results,
                                   const minibem_network *network) {
  uint64_t checksum = update_checksum(0, MINIBEM_VERSION, strlen(MINIBEM_VERSION));
  json_auto_t *values = json_deep_copy(options->values);
  for (const Option *option = option_table; option->name; option++)
    if (option->file)
      json_object_del(values, option->name);
  json_escape_strings(values);
  json_dump_callback(values, add_text_to_checksum, &checksum, JSON_SORT_KEYS);
  const minibem_problem *problem = results->problem;
  const minibem_mesh_info *mesh = &results->mesh;
  size_t condition_size = sizeof(double complex) * mesh->groups;
  checksum = update_checksum(checksum, mesh->xyz, 3 * sizeof *mesh->xyz * mesh->vertices);
  checksum = update_checksum(checksum, mesh->corners, 3 * sizeof *mesh->corners * mesh->triangles);
  checksum = update_checksum(checksum, mesh->group, sizeof *mesh->group * mesh->triangles);
  checksum = update_checksum(checksum, problem->velocity, problem->velocity ? condition_size : 0);
  checksum =
      update_checksum(checksum, problem->admittance, problem->admittance ? condition_size : 0);
  checksum = update_checksum(checksum, problem->points, 3 * sizeof(double) * problem->point_count);
  checksum = update_checksum(checksum, network, network ? sizeof *network : 0);
  return pool_printf(&options->pool, "%016" PRIx64, checksum);
}

json_t *read_resumable_runs(const char *path, const Results *results) {
  json_auto_t *report = report_read_incomplete(path);
  if (strcmp(string_at(report, "input_checksum"), results->input_checksum) != 0)
    return NULL;
  /* The new report's `machine` may not be the one that these runs were timed on. */
  json_auto_t *machine = json_object();
  report_add_machine(machine, &results->layout);
  report_add_job(machine, results);
  json_object_set(machine, "date", json_at(report, "machine.date")); /* it always differs */
  json_t *runs = json_at(report, "runs"), *old_machine = json_at(report, "machine");
  for (size_t i = 0; i < json_array_size(runs); i++)
    if (!json_at(json_array_get(runs, i), "machine") && !json_equal(machine, old_machine))
      json_object_set(json_array_get(runs, i), "machine", old_machine);
  return json_incref(runs);
}

static bool read_field(const json_t *entry, Field field, int vector_count, double **values,
                       Pool *pool) {
  *values = pool_alloc(pool, vector_count * field.count, sizeof(double complex));
  for (int64_t i = 0; *values && i < vector_count * field.count; i++) {
    const json_t *row = json_array_get(json_at(entry, field.name), i / field.count);
    json_t *value = json_array_get(row, i % field.count);
    double *components = *values + 2 * i;
    components[0] = components[1] = NAN;
    if (!json_is_null(value) && json_unpack(value, "[FF!]", &components[0], &components[1]))
      return false;
  }
  return !pool->failed;
}

bool read_run_fields(const json_t *entry, const minibem_problem *problem, minibem_run *run,
                     Pool *pool) {
  int vector_count = MAX(problem->source_count, 1);
  return read_field(entry, field_of(problem, run, PRESSURE), vector_count, &run->pressure, pool) &&
         read_field(entry, field_of(problem, run, FAR_FIELD), vector_count, &run->far_field, pool);
}
