#include "output/prediction.h"

#include "output/escape.h"
#include "output/json.h"
#include "output/names.h"
#include "output/report.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>

/* More ranks count as faster if they save this share of the time. */
static const double WORTHWHILE = 0.05;

/* Below this parallel efficiency, a product does not count as scaling. */
static const double MIN_EFFICIENCY = 0.5;

double get_node_rank_count(const Prediction *prediction) {
  int requested = prediction->questions.node_ranks;
  return requested ? requested : report_node_ranks(prediction->source);
}

static void print_source(const Prediction *prediction) {
  const json_t *source = prediction->source, *run = NULL;
  const minibem_link *link = &prediction->network.link;
  printf("minibem %s predict\nMesh      ", MINIBEM_VERSION);
  print_escaped(stdout,
                prediction->mesh_name ? prediction->mesh_name : string_at(source, "options.mesh"));
  printf(": %" PRId64 " unknowns, %s matrix\n", prediction->runs->unknowns,
         matrix_names[prediction->runs->matrix]);
  size_t r = 0;
  json_array_foreach(json_at(source, "runs"), r, run) {
    if (!json_at(run, "exchange") ||
        json_number_value(json_at(run, "wavenumber")) !=
            json_number_value(json_at(prediction->timed, "wavenumber")))
      continue;
    printf("Measured  %.3f ms for %.0f unknowns on %.0f x %.0f (ranks x threads): ",
           1e3 * number_at(run, "seconds.product"), number_at(run, "unknowns"),
           number_at(source, "machine.ranks"), number_at(source, "machine.threads"));
    print_escaped(stdout, string_at(run, "mode"));
    fputs(", ", stdout);
    print_escaped(stdout, string_at(run, "exchange"));
    putchar('\n');
  }
  int thread_count = prediction->questions.threads;
  printf("Layout    ranks per node: %.0f, threads per rank: %.0f\n",
         get_node_rank_count(prediction),
         thread_count ? thread_count : number_at(source, "machine.threads"));
  printf("Network   latency %.3g us, bandwidth %.4g MB/s, ", 1e6 * link->hockney.latency,
         1e-6 * link->hockney.bandwidth);
  puts(prediction->network.node_ranks > 1 ? "between nodes; within a node, as calibrated"
                                          : "between any two ranks");
  if (prediction->network.invalid)
    puts("Warning   the calibration is INVALID, so the predicted communication is unreliable");
}

static void print_scaling(const Prediction *prediction, int strategy) {
  const minibem_questions *questions = &prediction->questions;
  const minibem_run *runs = prediction->runs + strategy;
  const int *ranks = questions->ranks;
  ptrdiff_t step = questions->strategy_count;
  double least = INFINITY;
  int most = 0, enough = INT32_MAX;
  double efficiency = 0;
  for (int r = 0; r < questions->rank_count; r++) {
    least = fmin(least, runs[r * step].seconds.product);
    most = ranks[r] > most ? ranks[r] : most;
  }
  for (int r = 0; r < questions->rank_count; r++)
    if ((1 - WORTHWHILE) * runs[r * step].seconds.product <= least && ranks[r] < enough) {
      enough = ranks[r];
      efficiency = runs[r * step].efficiency.parallel;
    }
  const char *verdict = enough < most                 ? "stops scaling"
                        : efficiency < MIN_EFFICIENCY ? "is fastest, but inefficient,"
                                                      : "still scales";
  printf("Predicted: %s with exchange %s %s at %d rank%s (parallel efficiency %.2f).\n",
         mode_names[questions->strategies[strategy].mode],
         exchange_names[questions->strategies[strategy].exchange], verdict, enough,
         enough == 1 ? "" : "s", efficiency);
}

void prediction_print(const Prediction *prediction) {
  const minibem_questions *questions = &prediction->questions;
  print_source(prediction);
  printf("\nPredicted, not measured\n%6s %11s %10s %13s %13s %9s %9s %12s\n", "Ranks", "Mode",
         "Exchange", "Product (ms)", "Exposed (ms)", "Parallel", "Transfer", "Bytes sent");
  for (int r = 0; r < prediction_count(prediction); r++) {
    const minibem_run *run = &prediction->runs[r];
    printf("%6d %11s %10s %13.3f %13.3f %9.3f %9.3f %12" PRId64 "\n",
           questions->ranks[r / questions->strategy_count], mode_names[run->strategy.mode],
           exchange_names[run->strategy.exchange], 1e3 * run->seconds.product,
           1e3 * run->seconds.exposed, run->efficiency.parallel, run->efficiency.transfer,
           run->bytes_per_product);
  }
  fputs(questions->rank_count > 1 ? "\n" : "", stdout);
  for (int s = 0; questions->rank_count > 1 && s < questions->strategy_count; s++)
    print_scaling(prediction, s);
}

void prediction_add(json_t *report, const Prediction *prediction) {
  const minibem_questions *questions = &prediction->questions;
  json_object_set_new(report, "predicted", json_true());
  json_object_set(report, "machine", json_at(prediction->source, "machine"));
  if (!prediction->mesh_name)
    json_object_set(report, "mesh", json_at(prediction->source, "mesh"));
  json_t *network = json_add_object(report, "network");
  json_object_set_new(network, "valid", json_boolean(!prediction->network.invalid));
  json_set_number(network, "latency", prediction->network.link.hockney.latency);
  json_set_number(network, "bandwidth", prediction->network.link.hockney.bandwidth);
  json_t *runs = json_add_array(report, "runs");
  for (int r = 0; r < prediction_count(prediction); r++) {
    json_t *entry = json_pack("{sb sb si}", "valid", true, "predicted", true, "ranks",
                              questions->ranks[r / questions->strategy_count]);
    json_set_number(entry, "frequency", number_at(prediction->timed, "frequency"));
    json_set_number(entry, "wavenumber", number_at(prediction->timed, "wavenumber"));
    report_add_costs(entry, &prediction->runs[r], NAN);
    json_array_append_new(runs, entry);
  }
}
