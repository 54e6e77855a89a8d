#include "output/report.h"

#include "output/circuit.h"
#include "output/escape.h"
#include "output/file.h"
#include "output/json.h"
#include "output/levels.h"
#include "output/names.h"
#include "output/survey.h"
#include "output/table.h"
#include "output/timeline.h"

#include <errno.h>
#include <string.h>

static json_t *vector_json(const double *xyz, bool normalise) {
  Vec3 vector = normalise ? vec3_unit(vec3_from(xyz)) : vec3_from(xyz);
  return json_numbers((double[]){vector.x, vector.y, vector.z}, 3);
}

/* What the indices of `pressure` and `far_field` stand for. */
static void add_indices(json_t *report, const minibem_problem *problem) {
  json_t *list = problem->source_count ? json_add_array(report, "sources") : NULL;
  for (int i = 0; i < problem->source_count; i++) {
    const minibem_source *source = &problem->sources[i];
    json_array_append_new(
        list, json_pack("{so}", source_names[source->kind],
                        vector_json(source->vector, source->kind == MINIBEM_PLANE_WAVE)));
  }
  list = problem->point_count ? json_add_array(report, "points") : NULL;
  for (int64_t i = 0; i < problem->point_count; i++)
    json_array_append_new(list, vector_json(problem->points + 3 * i, false));
  list = problem->direction_count ? json_add_array(report, "directions") : NULL;
  for (int64_t i = 0; i < problem->direction_count; i++)
    json_array_append_new(list, vector_json(problem->directions + 3 * i, true));
}

static json_t *complex_json(double complex value) {
  double parts[2] = {creal(value) + 0, cimag(value) + 0};
  return isfinite(parts[0] + parts[1]) ? json_numbers(parts, 2) : json_null();
}

static json_t *real_json(double value) { return isfinite(value) ? json_real(value) : json_null(); }

/* Of the groups that are not rigid. */
static void add_conditions(json_t *list, const Results *results) {
  for (int64_t group = 0; group < results->mesh.groups; group++) {
    double complex velocity = group_value(results->problem->velocity, group);
    double complex admittance = group_value(results->problem->admittance, group);
    if (velocity == 0 && admittance == 0)
      continue;
    json_t *entry = json_object();
    json_set_text(entry, "group", results->mesh.group_names[group]);
    json_set_number(entry, "area", results->group_areas[group]);
    if (velocity != 0)
      json_object_set_new(entry, "velocity", complex_json(velocity));
    if (admittance != 0)
      json_object_set_new(entry, "impedance", complex_json(1 / admittance));
    json_array_append_new(list, entry);
  }
}

static void add_units(json_t *report, const Results *results) {
  json_t *units = json_add_object(report, "units");
  json_set_text(units, "points", "m");
  if (results->problem->kind == MINIBEM_CAPACITANCE) {
    json_set_text(units, "capacitance", "F");
    json_set_text(units, "potential", "V");
    return;
  }
  double micropascals = 1e6 * results->reference_pressure;
  json_set_text(units, "time_dependence", TIME_DEPENDENCE);
  json_set_text(units, "frequency", "Hz");
  json_set_text(units, "pressure", "Pa");
  json_set_text(units, "far_field", "Pa m");
  json_object_set_new(units, "pressure_level", json_sprintf("dB re %g uPa", micropascals));
  json_object_set_new(units, "far_field_level", json_sprintf("dB re %g uPa at 1 m", micropascals));
  json_set_text(units, "target_strength", "dB re 1 m^2");
}

/* Appends an empty row to the array under `key`, which it makes if need be, and lends it. */
static json_t *add_row(json_t *object, const char *key) {
  json_t *rows = json_object_get(object, key);
  rows = rows ? rows : json_add_array(object, key);
  json_array_append_new(rows, json_array());
  return json_array_get(rows, json_array_size(rows) - 1);
}

static void add_field(json_t *entry, const Results *results, const minibem_run *run,
                      FieldKind kind) {
  Field field = field_of(results->problem, run, kind);
  bool has_strength = false;
  for (int vector = 0; field.values && vector < run->vectors; vector++) {
    json_t *values = add_row(entry, field.name);
    json_t *levels = add_row(entry, kind == PRESSURE ? "pressure_level" : "far_field_level");
    json_t *strengths = kind == FAR_FIELD ? add_row(entry, "target_strength") : NULL;
    for (int64_t i = 0; i < field.count; i++) {
      double complex value = field.values[vector * field.count + i];
      json_array_append_new(values, complex_json(value));
      json_array_append_new(levels, real_json(pressure_level(results, value)));
      if (strengths)
        json_array_append_new(strengths,
                              real_json(target_strength(results->problem, vector, value)));
    }
    has_strength |= strengths && !isnan(target_strength(results->problem, vector, 1));
  }
  if (!has_strength)
    json_object_del(entry, "target_strength");
}

static void add_capacitance(json_t *entry, const minibem_run *run, int64_t points) {
  json_t *capacitance = json_add_object(entry, "capacitance");
  json_t *names = json_add_array(capacitance, "names");
  for (int i = 0; i < run->conductor_count; i++) {
    json_array_append_new(names, json_string_nocheck(run->conductor_names[i]));
    json_t *farads = add_row(capacitance, "farads"), *circuit = add_row(capacitance, "circuit");
    for (int j = 0; j < run->conductor_count; j++) {
      json_array_append_new(farads, real_json(maxwell_entry(run, i, j)));
      json_array_append_new(circuit, real_json(circuit_entry(run, i, j)));
    }
  }
  CircuitCheck check = circuit_check(run);
  json_set_number(capacitance, "asymmetry", check.asymmetry);
  json_set_number(capacitance, "wrong_sign", check.wrong_sign);
  json_t *potential = run->potential ? json_add_array(entry, "potential") : NULL;
  for (int i = 0; potential && i < run->conductor_count; i++)
    json_array_append_new(potential, json_numbers(run->potential + i * points, points));
}

static void add_solution(json_t *entry, const Results *results, const minibem_run *run) {
  json_set_text(entry, "formulation", run->formulation);
  json_set_number(entry, "discretisation_error", run->discretisation_error);
  if (run->farads)
    add_capacitance(entry, run, results->problem->point_count);
  for (FieldKind kind = 0; kind < FIELD_KINDS; kind++)
    add_field(entry, results, run, kind);
}

static void add_measurements(json_t *entry, const minibem_run *run, double reading_seconds) {
  json_t *seconds = json_add_object(entry, "seconds");
  json_set_number(seconds, "reading", reading_seconds);
  json_set_number(seconds, "refinement", run->seconds.refinement);
  json_set_number(seconds, "assembly", run->seconds.assembly);
  json_set_number(seconds, "verification", run->seconds.verification);
  json_set_number(seconds, "solve", run->seconds.solve);
  json_set_number(seconds, "fields", run->seconds.fields);
  json_set_number(seconds, "total", reading_seconds + run->seconds.total);
  json_set_number(seconds, "product", run->seconds.product);
  json_set_number(seconds, "product_low", run->seconds.product_low);
  json_set_number(seconds, "product_high", run->seconds.product_high);
  json_set_number(seconds, "product_mean", run->seconds.product_mean);
  json_set_number(seconds, "product_max", run->seconds.product_max);
  json_set_number(seconds, "compute_only", run->seconds.compute_only);
  json_set_number(seconds, "communication_only", run->seconds.communication_only);
  json_set_number(seconds, "descheduled", run->seconds.descheduled);
  json_set_number(seconds, "exposed", run->seconds.exposed);
  json_set_number(entry, "rating", run->rating);
  json_set_number(entry, "overlap", run->overlap);
  json_set_number(entry, "overlap_uncertainty", run->overlap_uncertainty);
  json_set_text(entry, "overlap_omitted", explain_omitted_overlap(run));
  json_t *efficiency = json_add_object(entry, "efficiency");
  json_set_number(efficiency, "parallel", run->efficiency.parallel);
  json_set_number(efficiency, "load_balance", run->efficiency.load_balance);
  json_set_number(efficiency, "communication", run->efficiency.communication);
  json_set_number(efficiency, "serialization", run->efficiency.serialization);
  json_set_number(efficiency, "transfer", run->efficiency.transfer);
  json_set_number(efficiency, "between_ranks", run->efficiency.between_ranks);
  json_set_number(efficiency, "between_threads", run->efficiency.between_threads);
  if (!json_object_size(efficiency))
    json_object_del(entry, "efficiency");
}

/* A count of 0 was not measured. */
static void set_count(json_t *object, const char *key, int64_t count) {
  if (count > 0)
    json_set_integer(object, key, count);
}

static void add_operator(json_t *entry, const minibem_run *run) {
  json_set_text(entry, "mode", mode_names[run->strategy.mode]);
  if (run->strategy.exchange)
    json_set_text(entry, "exchange", exchange_names[run->strategy.exchange]);
  if (run->strategy.algorithm)
    json_set_text(entry, "algorithm", algorithm_names[run->strategy.algorithm]);
  if (run->strategy.packing)
    json_set_text(entry, "packing", packing_names[run->strategy.packing]);
  json_set_integer(entry, "chunks", run->strategy.chunks);
  json_set_integer(entry, "groups", run->strategy.groups);
  set_count(entry, "compute_tasks", run->strategy.compute_tasks);
  json_set_text(entry, "matrix", matrix_names[run->matrix]);
  json_set_text(entry, "device", run->device);
  json_set_integer(entry, "triangles", run->triangles);
  json_set_integer(entry, "unknowns", run->unknowns);
  json_set_integer(entry, "vectors", run->vectors);
  json_set_integer(entry, "matrix_bytes", run->matrix_bytes);
  json_set_integer(entry, "rank_bytes", run->rank_bytes);
  json_set_integer(entry, "bytes_per_product", run->bytes_per_product);
  json_set_number(entry, "flops_per_product", run->flops_per_product);
  json_set_number(entry, "matrix_error", run->matrix_error);
  set_count(entry, "assembly_count", run->assembly_count);
  set_count(entry, "product_count", run->product_count);
  set_count(entry, "peak_bytes", run->peak_bytes);
  if (run->product_count)
    json_set_integer(entry, "messages_per_product", run->messages_per_product);
  json_set_number(entry, "difference", run->difference);
}

void report_add_costs(json_t *entry, const minibem_run *run, double reading_seconds) {
  add_operator(entry, run);
  add_measurements(entry, run, reading_seconds);
}

Status report_add_run(json_t *entry, const Results *results, int index) {
  const Request *request = &results->requests[index];
  const minibem_run *run = &results->runs[index];
  json_object_set_new(entry, "valid", json_boolean(!request->failure));
  json_set_text(entry, "failure", request->failure);
  if (request->wavenumber > 0) {
    json_set_number(entry, "frequency", request->frequency);
    json_set_number(entry, "wavenumber", request->wavenumber);
  }
  if (request->abandoned)
    return MINIBEM_OK;
  report_add_costs(entry, run, results->reading_seconds);
  if (run->rank_compute_seconds)
    json_object_set_new(entry, "rank_compute_seconds",
                        json_numbers(run->rank_compute_seconds, results->layout.ranks));
  if (results->problem || run->history)
    json_set_integer(entry, "iterations", run->iterations);
  json_set_number(entry, "residual", run->residual);
  if (run->history)
    json_object_set_new(entry, "history", json_numbers(run->history, run->iterations + 1));
  if (results->problem)
    add_solution(entry, results, run);
  else
    json_object_set_new(entry, "checksum", json_numbers(run->checksum, MINIBEM_CHECKSUM_LENGTH));
  if (results->problem && request->frequency > 0 && run->triangles == results->mesh.triangles)
    json_set_number(entry, "edges_per_wavelength",
                    MINIBEM_EDGES_PER_WAVELENGTH *
                        survey_frequency(&results->mesh, results->problem) / request->frequency);
  bool serial = run->strategy.mode == MINIBEM_REFERENCE;
  return timeline_add(entry, run, serial ? 1 : results->layout.threads);
}

void report_print_header(FILE *stream, const Results *results) {
  json_t *report = json_pack("{si ss so}", "format", REPORT_FORMAT, "command", results->command,
                             "options", json_deep_copy(results->options));
  json_set_text(report, "input_checksum", results->input_checksum);
  report_add_machine(json_add_object(report, "machine"), &results->layout);
  report_add_job(json_at(report, "machine"), results);
  survey_add(json_add_object(report, "mesh"), &results->mesh);
  if (results->problem) {
    add_units(report, results);
    add_indices(report, results->problem);
  }
  if (results->problem && results->group_areas)
    add_conditions(json_add_array(report, "conditions"), results);
  fputc('{', stream);
  json_print_members(stream, report, 2);
  fputs(",\n  \"runs\": [", stream);
  json_decref(report);
}

void report_print_run(FILE *stream, json_t *entry, int index) {
  fputs(index > 0 ? ", {" : "{", stream);
  json_print_members(stream, entry, 4);
  fputs("\n  }", stream);
}

#define FOOTER(complete, valid) "],\n  \"complete\": " #complete ",\n  \"valid\": " #valid "\n}\n"

const char *report_get_footer(bool complete, bool valid) {
  return !complete ? FOOTER(false, false) : valid ? FOOTER(true, true) : FOOTER(true, false);
}

json_t *report_read_incomplete(const char *path) {
  /* The footer saves parsing a complete report, which may be large. */
  Excerpt footer = file_read_excerpt(path, SEEK_END);
  if (!*footer.text || strstr(footer.text, "\"complete\": true"))
    return NULL;
  json_t *report = json_load_file(path, 0, NULL);
  if (json_is_false(json_object_get(report, "complete")))
    return report;
  json_decref(report);
  return NULL;
}

Status report_back_up_incomplete(const char *path) {
  json_t *report = report_read_incomplete(path);
  Path backup;
  Status status = report ? file_back_up(path, "incomplete", &backup) : json_memory_status();
  if (report && !status) {
    fputs("Warning: the incomplete report of another command or input is kept as ", stderr);
    print_escaped(stderr, backup.text);
    fputc('\n', stderr);
  }
  json_decref(report);
  return status;
}

Status report_read(const char *path, json_t **report) {
  FILE *stream = fopen(path, "r");
  if (!stream)
    return set_error(MINIBEM_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
  json_error_t error;
  *report = json_loadf(stream, JSON_REJECT_DUPLICATES, &error);
  fclose(stream);
  if (json_memory_status())
    return MINIBEM_NO_RESOURCES;
  if (!*report)
    return set_error(MINIBEM_BAD_INPUT, "%s:%d: not a report: %s", path, error.line, error.text);
  if (json_number_value(json_object_get(*report, "format")) != REPORT_FORMAT ||
      (!json_array_size(json_object_get(*report, "runs")) && !json_object_get(*report, "hockney")))
    return set_error(MINIBEM_BAD_INPUT, "%s: not a minibem report of format %d", path,
                     REPORT_FORMAT);
  return MINIBEM_OK;
}

double report_node_ranks(const json_t *report) {
  return ceil(number_at(report, "machine.ranks") / fmax(number_at(report, "machine.nodes"), 1));
}
