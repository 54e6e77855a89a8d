#include "cli/commands.h"

#include "base/types.h"
#include "output/json.h"
#include "output/report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Two runs that each meet a tolerance may differ by somewhat more than twice that. */
static const double TOLERANCE_FACTOR = 3;

/* What makes the problem, beside each run's wavenumber. The slack is relative; a mesh's size gets
 * enough of it for the same surface to be stored in single precision. */
static const struct {
  const char *path;
  double slack;
} identity[] = {{"command", 0},
                {"options.problem", 0},
                {"options.sound-speed", 1e-9},
                {"options.density", 1e-9},
                {"options.inner-sound-speed", 1e-9},
                {"options.inner-density", 1e-9},
                {"mesh.triangles", 0},
                {"mesh.bodies", 0},
                {"mesh.size", 1e-6},
                {"sources", 1e-9},
                {"points", 1e-9},
                {"directions", 1e-9}};
static const double SLACK = 1e-9;

/* The physical results of a run: each is a matrix of real or complex numbers. */
typedef struct {
  const char *path;
  bool is_complex, has_gaps;
} Quantity;

static const Quantity quantities[] = {{"capacitance.farads", .is_complex = false},
                                      {"potential", .is_complex = false},
                                      {"pressure", .is_complex = true, .has_gaps = true},
                                      {"far_field", .is_complex = true},
                                      {"checksum", .is_complex = false}};

typedef struct {
  double difference, magnitude; /* the largest of each */
  size_t count;
} Distance;

static void include(Distance *distance, const double a[2], const double b[2]) {
  distance->difference = fmax(distance->difference, hypot(a[0] - b[0], a[1] - b[1]));
  distance->magnitude = fmax(distance->magnitude, fmax(hypot(a[0], a[1]), hypot(b[0], b[1])));
  distance->count++;
}

static double relative(Distance distance) {
  return distance.difference ? distance.difference / distance.magnitude : 0;
}

/* Whether two values are the same but for their numbers, whose distance it measures. */
static bool alike(json_t *a, json_t *b, Distance *distance) {
  if (json_is_number(a) && json_is_number(b)) {
    include(distance, (double[2]){json_number_value(a)}, (double[2]){json_number_value(b)});
    return true;
  }
  bool same =
      json_array_size(a) == json_array_size(b) && json_object_size(a) == json_object_size(b);
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(a, key, value) {
    same = same && alike(value, json_object_get(b, key), distance);
  }
  for (size_t i = 0; same && i < json_array_size(a); i++)
    same = alike(json_array_get(a, i), json_array_get(b, i), distance);
  return json_array_size(a) || json_object_size(a) ? same : a == b || json_equal(a, b);
}

static Status check_same(json_t *a, json_t *b, const char *key, double slack) {
  Distance distance = {0};
  if (alike(a, b, &distance) && relative(distance) <= slack)
    return MINIBEM_OK;
  if (json_is_number(a) && json_is_number(b))
    return set_error(MINIBEM_INVALID, "different problems: %s %.12g against %.12g", key,
                     json_number_value(a), json_number_value(b));
  if (json_is_string(a) && json_is_string(b))
    return set_error(MINIBEM_INVALID, "different problems: %s %s against %s", key,
                     json_string_value(a), json_string_value(b));
  return set_error(MINIBEM_INVALID, "different problems: the %s are not the same", key);
}

static bool same_condition(json_t *a, json_t *b) {
  static const char *const keys[] = {"group", "velocity", "impedance"};
  for (size_t k = 0; k < LENGTH(keys); k++)
    if (check_same(json_object_get(a, keys[k]), json_object_get(b, keys[k]), keys[k], SLACK))
      return false;
  return true;
}

/* Groups are matched by name: their order follows the numbering of the triangles. */
static Status check_conditions_within(const json_t *report, const json_t *other) {
  const json_t *own = json_object_get(report, "conditions");
  const json_t *others = json_object_get(other, "conditions");
  size_t count = json_array_size(others);
  for (size_t i = 0; i < json_array_size(own); i++) {
    bool found = false;
    for (size_t j = 0; j < count && !found; j++)
      found = same_condition(json_array_get(own, i), json_array_get(others, (i + j) % count));
    if (!found)
      return set_error(MINIBEM_INVALID, "different problems: the condition on the group '%s'",
                       string_at(json_array_get(own, i), "group"));
  }
  return MINIBEM_OK;
}

static Status check_same_problem(const json_t *a, const json_t *b) {
  Status status = MINIBEM_OK;
  for (size_t i = 0; i < LENGTH(identity) && !status; i++)
    status = check_same(json_at(a, identity[i].path), json_at(b, identity[i].path),
                        identity[i].path, identity[i].slack);
  if (!status && !(status = check_conditions_within(a, b)))
    status = check_conditions_within(b, a);
  return status;
}

static Status check_same_runs(const json_t *runs_a, const json_t *runs_b) {
  Status status = MINIBEM_OK;
  if (json_array_size(runs_a) != json_array_size(runs_b))
    return set_error(MINIBEM_INVALID, "different problems: %zu runs against %zu",
                     json_array_size(runs_a), json_array_size(runs_b));
  for (size_t i = 0; i < json_array_size(runs_a) && !status; i++)
    status =
        check_same(json_object_get(json_array_get(runs_a, i), "wavenumber"),
                   json_object_get(json_array_get(runs_b, i), "wavenumber"), "wavenumber", SLACK);
  return status;
}

static bool unpack(json_t *value, const Quantity *quantity, double number[2]) {
  return !json_unpack(value, quantity->is_complex ? "[FF!]" : "F", &number[0], &number[1]);
}

static Status measure(const json_t *a, const json_t *b, const Quantity *quantity,
                      Distance *distance) {
  if (!json_array_size(a) || json_array_size(a) != json_array_size(b))
    return set_error(MINIBEM_INVALID, "has %zu rows against %zu", json_array_size(a),
                     json_array_size(b));
  for (size_t i = 0; i < json_array_size(a); i++) {
    const json_t *row_a = json_array_get(a, i), *row_b = json_array_get(b, i);
    if (!json_array_size(row_a) || json_array_size(row_a) != json_array_size(row_b))
      return set_error(MINIBEM_INVALID, "has %zu values against %zu in row %zu",
                       json_array_size(row_a), json_array_size(row_b), i);
    for (size_t j = 0; j < json_array_size(row_a); j++) {
      json_t *value_a = json_array_get(row_a, j), *value_b = json_array_get(row_b, j);
      double x[2] = {0}, y[2] = {0};
      if (unpack(value_a, quantity, x) && unpack(value_b, quantity, y))
        include(distance, x, y);
      else if (!quantity->has_gaps || !json_is_null(value_a) || !json_is_null(value_b))
        return set_error(MINIBEM_INVALID, "holds a value that is not a number at [%zu][%zu]", i, j);
    }
  }
  return MINIBEM_OK;
}

static Status compare_run(const json_t *a, const json_t *b, size_t run, double tolerance,
                          size_t *compared) {
  for (const Quantity *quantity = quantities; quantity < quantities + LENGTH(quantities);
       quantity++) {
    const json_t *array_a = json_at(a, quantity->path);
    const json_t *array_b = json_at(b, quantity->path);
    if (!array_a && !array_b)
      continue;
    Distance distance = {0};
    Status status = measure(array_a, array_b, quantity, &distance);
    if (!status && !(relative(distance) <= tolerance))
      status = set_error(MINIBEM_INVALID, "differs by %.2e, more than the tolerance %g",
                         relative(distance), tolerance);
    if (status)
      return set_error(status, "runs[%zu]: %s %s", run, quantity->path, minibem_message());
    printf("runs[%zu]: %s differs by %.2e over %zu value%s\n", run, quantity->path,
           relative(distance), distance.count, distance.count == 1 ? "" : "s");
    *compared += distance.count;
  }
  return MINIBEM_OK;
}

/* The runs of a benchmark all compute one product, so the two reports may list other modes. Returns
 * `count` runs, of which the last repeats if need be, with each checksum as a matrix of one row. */
static json_t *extract_checksums(const json_t *report, size_t count) {
  const json_t *runs = json_at(report, "runs");
  json_t *extracted = json_array();
  for (size_t i = 0; i < count; i++) {
    const json_t *run = json_array_get(runs, MIN(i, json_array_size(runs) - 1));
    json_array_append_new(extracted, json_pack("{s[O?] sO?}", "checksum", json_at(run, "checksum"),
                                               "wavenumber", json_at(run, "wavenumber")));
  }
  return extracted;
}

static Status compare_runs(const json_t *a, const json_t *b, double tolerance) {
  size_t compared = 0;
  Status status = check_same_runs(a, b);
  for (size_t i = 0; i < json_array_size(a) && !status; i++)
    status = compare_run(json_array_get(a, i), json_array_get(b, i), i, tolerance, &compared);
  if (!status && !compared)
    return set_error(MINIBEM_BAD_INPUT, "no capacitance, pressure or far field to compare");
  return status;
}

static Status compare_benchmarks(const json_t *a, const json_t *b, double tolerance) {
  static const char *const paths[] = {"options.operator", "options.vectors"};
  const json_t *runs_a = json_at(a, "runs"), *runs_b = json_at(b, "runs");
  if (!json_at(json_array_get(runs_a, 0), "checksum") ||
      !json_at(json_array_get(runs_b, 0), "checksum"))
    return set_error(MINIBEM_BAD_INPUT, "no checksum to compare; run bench again to get one");
  Status status = MINIBEM_OK;
  for (size_t i = 0; i < LENGTH(paths) && !status; i++)
    status = check_same(json_at(a, paths[i]), json_at(b, paths[i]), paths[i], 0);
  size_t count = MAX(json_array_size(runs_a), json_array_size(runs_b));
  json_t *checksums_a = extract_checksums(a, count), *checksums_b = extract_checksums(b, count);
  if (!status && !(status = json_memory_status()))
    status = compare_runs(checksums_a, checksums_b, tolerance);
  json_decref(checksums_a);
  json_decref(checksums_b);
  return status;
}

static bool is_valid(const json_t *report) {
  const json_t *runs = json_object_get(report, "runs");
  bool valid = json_is_true(json_object_get(report, "valid"));
  for (size_t i = 0; i < json_array_size(runs); i++)
    valid &= json_is_true(json_object_get(json_array_get(runs, i), "valid"));
  return valid;
}

static Status compare_reports(const Options *options, const json_t *a, const json_t *b) {
  if (!is_valid(a) || !is_valid(b))
    return set_error(MINIBEM_INVALID, "%s is the report of an INVALID or incomplete run",
                     options->files[is_valid(a)]);
  double tolerance = TOLERANCE_FACTOR * fmax(json_number_value(json_at(a, "options.tolerance")),
                                             json_number_value(json_at(b, "options.tolerance")));
  if (option_value(options, "tolerance"))
    tolerance = option_number(options, "tolerance");
  Status status = check_same_problem(a, b);
  if (!status)
    status = strcmp(string_at(a, "command"), "bench") == 0
                 ? compare_benchmarks(a, b, tolerance)
                 : compare_runs(json_at(a, "runs"), json_at(b, "runs"), tolerance);
  if (status)
    return set_error(status, "%s and %s: %s", options->files[0], options->files[1],
                     minibem_message());
  printf("The reports agree within %g.\n", tolerance);
  return MINIBEM_OK;
}

Status command_compare(Options *options) {
  json_t *a = NULL, *b = NULL;
  Status status = report_read(options->files[0], &a);
  if (!status)
    status = report_read(options->files[1], &b);
  if (!status)
    status = compare_reports(options, a, b);
  json_decref(a);
  json_decref(b);
  return status;
}
