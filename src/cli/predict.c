#include "cli/commands.h"

#include "base/types.h"
#include "cli/problem.h"
#include "cli/values.h"
#include "mesh/shapes.h"
#include "output/calibration.h"
#include "output/document.h"
#include "output/file.h"
#include "output/json.h"
#include "output/names.h"
#include "output/prediction.h"
#include "output/report.h"

#include <math.h>
#include <string.h>

/* A report may be damaged, so whatever is read from it is kept within range. The library judges the
 * rest. */
static int whole(double number) { return (int)fmin(fmax(number, 0), 1e9); }

static int whole_at(const json_t *object, const char *path) {
  return whole(number_at(object, path));
}

static int choice_in(const json_t *value, const char *const *choices) {
  return json_is_string(value) ? choice_index(choices, json_string_value(value)) : 0;
}

static minibem_strategy strategy_in(const json_t *object) {
  return (minibem_strategy){choice_in(json_at(object, "mode"), mode_names),
                            choice_in(json_at(object, "exchange"), exchange_names),
                            choice_in(json_at(object, "algorithm"), algorithm_names),
                            choice_in(json_at(object, "packing"), packing_names),
                            whole_at(object, "chunks"),
                            whole_at(object, "groups"),
                            .compute_tasks = whole_at(object, "compute-tasks")};
}

static double ideal_seconds(const json_t *run) {
  return number_at(run, "seconds.product") - number_at(run, "seconds.exposed");
}

/* Of a benchmark, the run that computed fastest; of a sweep, the last. */
static const json_t *timed_run(const json_t *report, bool is_solve) {
  const json_t *best = NULL, *run = NULL;
  size_t r = 0;
  json_array_foreach(json_at(report, "runs"), r, run) {
    if (ideal_seconds(run) > 0 && (is_solve || !(ideal_seconds(best) < ideal_seconds(run))))
      best = run;
  }
  return best;
}

static minibem_timing timing_in(const json_t *report, const json_t *run) {
  int ranks = whole_at(report, "machine.ranks"), threads = whole_at(report, "machine.threads");
  int node_ranks = whole(report_node_ranks(report));
  minibem_strategy strategy = strategy_in(run);
  strategy.compute_tasks = whole_at(report, "options.compute-tasks");
  return (minibem_timing){.kind = choice_in(json_at(report, "options.operator"), operator_names),
                          .wavenumber = json_number_value(json_at(run, "wavenumber")),
                          .vectors = whole_at(run, "vectors"),
                          .ranks = ranks,
                          .node_ranks = node_ranks,
                          .threads = threads,
                          .cores = fmin(MIN(threads, whole_at(report, "machine.cores")),
                                        number_at(report, "machine.node_cores") / node_ranks),
                          .strategy = strategy,
                          .triangles = whole_at(run, "triangles"),
                          .matrix_bytes =
                              (int64_t)fmin(fmax(number_at(run, "matrix_bytes"), 0), 1e18),
                          .seconds = ideal_seconds(run)};
}

/* What a calibration chose is not what the plain rule would. */
static minibem_strategy as_it_ran(minibem_strategy asked, minibem_strategy ran) {
  asked.mode = asked.mode ? asked.mode : ran.mode;
  asked.exchange = asked.exchange ? asked.exchange : ran.exchange;
  return asked.mode == ran.mode && asked.exchange == ran.exchange ? ran : asked;
}

/* `values` are the report's options, overridden by the command's. */
static Status questions_in(const json_t *values, const minibem_timing *timing, bool advised,
                           minibem_questions *questions, Pool *pool) {
  const json_t *counts = json_at(values, "ranks");
  const json_t *modes = json_at(values, "mode"), *exchanges = json_at(values, "exchange");
  size_t mode_count = json_array_size(modes), exchange_count = MAX(json_array_size(exchanges), 1);
  *questions = (minibem_questions){.rank_count = (int)MAX(json_array_size(counts), 1),
                                   .threads = whole_at(values, "threads"),
                                   .node_ranks = whole_at(values, "ranks-per-node")};
  int *ranks = pool_alloc(pool, questions->rank_count, sizeof *ranks);
  minibem_strategy *strategies =
      pool_alloc(pool, MAX(mode_count, 3), exchange_count * sizeof *strategies);
  if (pool->failed)
    return pool_status(pool);
  for (int r = 0; r < questions->rank_count; r++)
    ranks[r] = counts ? (int)json_integer_value(json_array_get(counts, r)) : timing->ranks;
  for (size_t s = 0; s < (mode_count ? mode_count : 3) * exchange_count; s++) {
    minibem_strategy strategy = strategy_in(values);
    strategy.mode = mode_count ? choice_in(json_array_get(modes, s / exchange_count), mode_names)
                               : MINIBEM_SERIALIZED + (int)(s / exchange_count);
    if (json_is_array(exchanges))
      strategy.exchange = choice_in(json_array_get(exchanges, s % exchange_count), exchange_names);
    strategies[questions->strategy_count] =
        advised ? as_it_ran(strategy, timing->strategy) : strategy;
    questions->strategy_count += strategy.mode != MINIBEM_REFERENCE;
  }
  /* The reference stays only if there is nothing else, for the library to refuse. */
  questions->strategy_count = MAX(questions->strategy_count, 1);
  questions->ranks = ranks;
  questions->strategies = strategies;
  return MINIBEM_OK;
}

/* Shared memory says nothing about the link between nodes. */
static Status check_link_known(const Prediction *prediction, const json_t *values) {
  const minibem_questions *questions = &prediction->questions;
  if (prediction->network.nodes != 1 || json_at(values, "bandwidth"))
    return MINIBEM_OK;
  for (int r = 0; questions->ranks && r < questions->rank_count; r++)
    if (questions->ranks[r] > get_node_rank_count(prediction))
      return set_error(
          MINIBEM_BAD_INPUT,
          "%d ranks at %.0f per node need several nodes, but the calibration is of one "
          "node; give the link with --bandwidth and --latency, or calibrate on two nodes",
          questions->ranks[r], get_node_rank_count(prediction));
  return MINIBEM_OK;
}

/* A built-in shape in --mesh is another problem, and a file is the timed mesh at another path. */
static Status load_meshes(const json_t *report, const json_t *values, minibem_mesh **timed,
                          minibem_mesh **other) {
  const char *name = string_at(values, "mesh");
  bool is_other = shape_named(name) && strcmp(name, string_at(report, "options.mesh")) != 0;
  Status status = load_mesh(MPI_COMM_SELF, is_other ? json_at(report, "options") : values, timed);
  if (status)
    return set_error(status, "%s; if the mesh has moved, name it with --mesh", minibem_message());
  return is_other ? load_mesh(MPI_COMM_SELF, values, other) : MINIBEM_OK;
}

static Status ask_library(const json_t *report, const json_t *values, Prediction *prediction,
                          Pool *pool) {
  bool is_solve = !strcmp(string_at(report, "command"), "solve");
  const json_t *run = timed_run(report, is_solve);
  int unit = choice_index(unit_names, string_at(report, "options.unit"));
  if (!run || unit < 0 || json_at(report, "predicted"))
    return set_error(MINIBEM_BAD_INPUT,
                     "it holds no parallel product that solve or bench has timed");
  if (choice_in(json_at(report, "options.device"), device_names))
    return set_error(MINIBEM_BAD_INPUT,
                     "it was timed on a device, whose kernels and copies are not modelled");
  minibem_problem problem = problem_outline(values);
  minibem_timing timing = timing_in(report, run);
  timing.problem = is_solve ? &problem : NULL;
  minibem_settings settings = minibem_settings_default();
  settings.tolerance = number_at(values, "tolerance");
  settings.refine = !strcmp(string_at(values, "refine"), "auto");
  settings.accuracy =
      json_at(values, "accuracy") ? number_at(values, "accuracy") : settings.accuracy;
  settings.matrix = choice_in(json_at(run, "matrix"), matrix_names);
  settings.network = &prediction->network;
  prediction->timed = run;

  minibem_questions *questions = &prediction->questions;
  Status status =
      questions_in(values, &timing, json_at(report, "options.network"), questions, pool);
  prediction->runs = pool_alloc(pool, (size_t)questions->rank_count * questions->strategy_count,
                                sizeof(minibem_run));
  minibem_mesh *mesh = NULL, *other_mesh = NULL;
  if (!status && !(status = pool_status(pool)) && !(status = check_link_known(prediction, values)))
    status = load_meshes(report, values, &mesh, &other_mesh);
  questions->mesh = other_mesh;
  prediction->mesh_name = other_mesh ? string_at(values, "mesh") : NULL;
  if (!status && is_solve) {
    minibem_mesh_info info = minibem_mesh_describe(mesh);
    status = conditions_from(values, &info, &problem, pool);
  }
  if (!status)
    status = minibem_predict(mesh, &settings, &timing, questions, prediction->runs);
  minibem_mesh_free(mesh);
  minibem_mesh_free(other_mesh);
  return status;
}

/* The overhead of the smallest message is the cost per message, and the rest the cost per byte. */
static void scale_overheads(double *overheads, int count, double message_factor,
                            double byte_factor) {
  for (int i = count - 1; i >= 0; i--) {
    double per_message = fmin(overheads[0], overheads[i]);
    overheads[i] = message_factor * per_message + byte_factor * (overheads[i] - per_message);
  }
}

/* A faster link than the calibrated one needs less processor time too; a slower one needs no more.
 */
static void override_network(const Options *options, minibem_network *network) {
  minibem_link *link = &network->link, calibrated = *link;
  if (network->node_ranks == 1 && option_value(options, "ranks-per-node")) {
    network->node_ranks = (int)option_number(options, "ranks-per-node");
    network->within = calibrated;
  }
  if (option_value(options, "bandwidth"))
    link->hockney.bandwidth = option_number(options, "bandwidth");
  if (option_value(options, "latency"))
    link->hockney.latency = option_number(options, "latency");
  double message_factor = fmin(1, link->hockney.latency / calibrated.hockney.latency);
  double byte_factor = fmin(1, calibrated.hockney.bandwidth / link->hockney.bandwidth);
  scale_overheads(link->plogp.send_overhead, link->plogp.count, message_factor, byte_factor);
  scale_overheads(link->plogp.receive_overhead, link->plogp.count, message_factor, byte_factor);
}

static Status predict(Options *options, Prediction *prediction, json_t *values) {
  override_network(options, &prediction->network);
  json_object_update(values, json_at(prediction->source, "options"));
  json_object_del(values, "report");
  json_object_update(values, options->values);
  const char *path = option_text(options, "report");
  if (path && file_replaces(path, string_at(values, "mesh")))
    return set_error(MINIBEM_BAD_INPUT, "--report %s would overwrite the mesh of %s", path,
                     options->files[0]);
  Status status = ask_library(prediction->source, values, prediction, &options->pool);
  if (status)
    return set_error(status, "%s: %s", options->files[0], minibem_message());
  if (document_allows_text(path))
    prediction_print(prediction);
  json_t *report = document_create(options->command->name, values);
  prediction_add(report, prediction);
  return document_finish(report, path);
}

Status command_predict(Options *options) {
  Prediction prediction = {0};
  json_t *values = json_object();
  Status status = calibration_read(option_text(options, "network"), &prediction.network);
  if (!status)
    status = report_read(options->files[0], &prediction.source);
  if (!status)
    status = predict(options, &prediction, values);
  for (int r = 0; prediction.runs && r < prediction_count(&prediction); r++)
    minibem_run_free(&prediction.runs[r]);
  json_decref(prediction.source);
  json_decref(values);
  return status;
}
