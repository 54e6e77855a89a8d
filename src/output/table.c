#include "output/table.h"

#include "base/types.h"
#include "output/names.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LABEL_WIDTH = 32, MIN_COLUMN_WIDTH = 12 };

/* With no efficiency below this, the parallel layers are not what limits a run. */
static const double GOOD_EFFICIENCY = 0.9;

typedef struct {
  const minibem_run *runs;
  int count, width;
} Columns;

static void print_label(const char *label) { printf("%-*s", LABEL_WIDTH, label); }

static void print_cell(Columns columns, double value, const char *format) {
  char text[32] = "-";
  if (isfinite(value))
    snprintf(text, sizeof text, format, value);
  printf(" %*s", columns.width - 1, text);
}

/* `figure` points into the first run; the result is the same member of run `index`. */
static double get_member(const double *figure, int index) {
  return *(const double *)((const char *)figure + index * sizeof(minibem_run));
}

/* Omits a row that has no figure. */
static void print_member(Columns columns, const char *label, const double *figure, double scale,
                         const char *format) {
  bool has_figure = false;
  for (int i = 0; i < columns.count; i++)
    has_figure |= isfinite(get_member(figure, i));
  if (!has_figure)
    return;
  print_label(label);
  for (int i = 0; i < columns.count; i++)
    print_cell(columns, scale * get_member(figure, i), format);
  putchar('\n');
}

static void print_derived(Columns columns, const char *label, double (*figure)(const minibem_run *),
                          const char *format) {
  print_label(label);
  for (int i = 0; i < columns.count; i++)
    print_cell(columns, figure(&columns.runs[i]), format);
  putchar('\n');
}

static void print_hierarchy(Columns columns) {
  const minibem_efficiency *first = &columns.runs->efficiency;
  print_member(columns, "Parallel efficiency", &first->parallel, 1, "%.3f");
  print_member(columns, "|- load balance", &first->load_balance, 1, "%.3f");
  print_member(columns, "`- communication", &first->communication, 1, "%.3f");
  print_member(columns, "   |- serialization", &first->serialization, 1, "%.3f");
  print_member(columns, "   `- transfer", &first->transfer, 1, "%.3f");
  print_member(columns, "Its factor between ranks", &first->between_ranks, 1, "%.3f");
  print_member(columns, "Its factor between threads", &first->between_threads, 1, "%.3f");
  print_member(columns, "Descheduled in a product (ms)", &columns.runs->seconds.descheduled, 1e3,
               "%.3f");
}

void table_efficiency(const minibem_run *run) {
  if (!isnan(run->efficiency.parallel))
    putchar('\n');
  print_hierarchy((Columns){run, 1, MIN_COLUMN_WIDTH});
}

const char *explain_omitted_overlap(const minibem_run *run) {
  if (isnan(run->seconds.compute_only) || !isnan(run->overlap))
    return NULL;
  return isinf(run->overlap_uncertainty)
             ? "too few products to estimate its uncertainty"
             : "the timing noise is too large for the shorter part of the product";
}

/* Each group of vectors takes one pass over the matrix. */
static double get_matrix_rate(const minibem_run *run) {
  return 1e-9 * (double)run->matrix_bytes * MAX(run->strategy.groups, 1) / run->seconds.product;
}

static double get_flop_rate(const minibem_run *run) {
  return 1e-9 * run->flops_per_product / run->seconds.product;
}

static double get_product_count(const minibem_run *run) { return (double)run->product_count; }

/* The mode, the exchange, and the exchange's algorithm or packing; "-" where there is none. */
enum { STRATEGY_NAME_COUNT = 3 };
static const char *get_strategy_name(const minibem_run *run, int index) {
  const minibem_strategy *strategy = &run->strategy;
  const char *names[] = {mode_names[strategy->mode], exchange_names[strategy->exchange],
                         strategy->packing ? packing_names[strategy->packing]
                                           : algorithm_names[strategy->algorithm]};
  return index == 0 || strategy->exchange ? names[index] : "-";
}

void print_strategy_names(const minibem_run *run) {
  fputs(get_strategy_name(run, 0), stdout);
  if (run->strategy.exchange)
    printf(" with %s (%s)", get_strategy_name(run, 1), get_strategy_name(run, 2));
}

const minibem_run *find_fastest_run(const Results *results, const double *seconds) {
  const minibem_run *runs = results->runs;
  int best = 0;
  for (int i = 0; i < results->run_count; i++)
    if (runs[i].strategy.exchange &&
        (!runs[best].strategy.exchange || get_member(seconds, i) < get_member(seconds, best)))
      best = i;
  return &runs[best];
}

static void print_conclusion(const Results *results) {
  const minibem_layout *layout = &results->layout;
  const minibem_run *first = results->runs;
  const minibem_run *best =
      find_fastest_run(results, first->history ? &first->seconds.solve : &first->seconds.product);
  const minibem_efficiency *efficiency = &best->efficiency;
  double worst =
      fmin(efficiency->transfer, fmin(efficiency->load_balance, efficiency->serialization));
  double descheduled = best->seconds.descheduled / best->seconds.product_mean;
  bool is_close = false;
  for (const minibem_run *run = first; run < first + results->run_count; run++)
    is_close |=
        run != best && run->strategy.exchange && run->seconds.product_low <= best->seconds.product;
  fputs("\nThe fastest is ", stdout);
  print_strategy_names(best);
  fputs(is_close ? ", but within the spread" : "", stdout);
  if (best->strategy.mode != MINIBEM_SERIALIZED && best->overlap > best->overlap_uncertainty)
    printf("; its overlap is %.0f%%", 100 * best->overlap);
  fputs(".\n", stdout);
  if (layout->crowded || (layout->nodes == 1 && layout->ranks > layout->node_cores))
    puts("The launch limits this run: ranks or threads share cores.");
  else if (descheduled > 1 - fmin(worst, GOOD_EFFICIENCY))
    printf("Sharing cores limits this run: a rank is descheduled for %.0f%% of a product.\n",
           100 * fmin(descheduled, 1));
  else if (!(worst < GOOD_EFFICIENCY))
    printf("Computation limits this run: the cores apply the matrix at %.3g GB/s.\n",
           get_matrix_rate(best));
  else
    printf("%s limits this run: it costs %.0f%% of the time.\n",
           worst == efficiency->transfer       ? "Communication that is not hidden"
           : worst == efficiency->load_balance ? "Uneven work among the ranks"
           : layout->ranks == 1                ? "Waiting among the threads"
                                               : "Waiting among threads and ranks",
           100 * (1 - worst));
}

/* One line for each different reason. */
static void print_overlap_notes(Columns columns) {
  const char *printed = NULL;
  for (int i = 0; i < columns.count; i++) {
    const char *reason = explain_omitted_overlap(&columns.runs[i]);
    if (reason && reason != printed)
      printf("\nNote      an overlap is left out: %s\n", printed = reason);
  }
}

void table_bench(const Results *results) {
  static const char *const labels[] = {"Mode", "Exchange", "Algorithm or packing"};
  Columns columns = {results->runs, results->run_count, MIN_COLUMN_WIDTH};
  const minibem_run *first = columns.runs;
  for (int i = 0; i < columns.count; i++)
    columns.width = MAX(columns.width, (int)strlen(get_strategy_name(&first[i], 2)) + 1);
  for (int row = 0; row < STRATEGY_NAME_COUNT; row++) {
    putchar('\n');
    print_label(labels[row]);
    for (int i = 0; i < columns.count; i++)
      printf("%*s", columns.width, get_strategy_name(&first[i], row));
  }
  putchar('\n');
  print_member(columns, "All iterations (ms)", &first->seconds.solve, 1e3, "%.3f");
  print_derived(columns, "Timed products", get_product_count, "%.0f");
  print_member(columns, "Product, median (ms)", &first->seconds.product, 1e3, "%.3f");
  print_member(columns, "|- lower quartile", &first->seconds.product_low, 1e3, "%.3f");
  print_member(columns, "|- upper quartile", &first->seconds.product_high, 1e3, "%.3f");
  print_member(columns, "|- mean", &first->seconds.product_mean, 1e3, "%.3f");
  print_member(columns, "`- maximum", &first->seconds.product_max, 1e3, "%.3f");
  print_member(columns, "Computation alone (ms)", &first->seconds.compute_only, 1e3, "%.3f");
  print_member(columns, "Communication alone (ms)", &first->seconds.communication_only, 1e3,
               "%.3f");
  print_member(columns, "Communication hidden (overlap)", &first->overlap, 100, "%.0f%%");
  print_member(columns, "Uncertainty of the overlap", &first->overlap_uncertainty, 100, "+-%.0f%%");
  print_member(columns, "Exposed communication (ms)", &first->seconds.exposed, 1e3, "%.3f");
  print_hierarchy(columns);
  print_derived(columns, "Matrix GB/s", get_matrix_rate, "%.2f");
  print_derived(columns, "GFLOP/s", get_flop_rate, "%.2f");
  print_member(columns, "Largest error of a product", &first->difference, 1, "%.1e");
  print_member(columns, "Rating (GFLOP/s, all products)", &first->rating, 1, "%.4g");
  print_overlap_notes(columns);
  print_conclusion(results);
}
