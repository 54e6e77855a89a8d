/* Strong and weak scaling. A series is one mode, and its base is its run on the fewest cores.
 * With p times the base's cores and w times its work (1 in strong scaling):
 *   speed-up           S = w T_base / T
 *   global efficiency  S / p, times the base's parallel efficiency, as POP defines it
 *   serial fraction    (1 / S - 1 / p) / (1 - 1 / p), Karp and Flatt's inverse of Amdahl's law */
#include "output/chart.h"
#include "output/plot_parts.h"
#include "output/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const json_t *report, *run;
  const char *name; /* of its series */
  double ranks, cores, unknowns, seconds, work;
  bool taken; /* by a series of the kind of scaling at hand */
} Sample;

typedef struct {
  bool weak;
  size_t count;
  Sample *samples; /* ordered by cores, size, name and time */
} Study;

/* Amdahl's law, and so the serial fraction, holds for a fixed problem only. */
enum { SPEED_UP, EFFICIENCY, SERIAL_FRACTION, METRICS };
static const char *const METRIC_NAMES[] = {"Speed-up", "Global efficiency, %",
                                           "Serial fraction, %"};

/* POP's factors, whose product is the global efficiency. */
enum { FACTOR_COUNT = 4 };
static const char *const FACTOR_NAMES[] = {"Load balance", "Serialization", "Transfer",
                                           "Computation scaling"};

static int count_metrics(const Study *study) { return study->weak ? SERIAL_FRACTION : METRICS; }

static bool is_solve(const json_t *report) {
  return !strcmp(string_at(report, "command"), "solve");
}

/* What `auto` picks depends on the ranks, which must not break a series in two. */
static const char *choice(const json_t *report, const json_t *run, const char *key) {
  const json_t *asked = json_at(json_at(report, "options"), key);
  asked = json_array_size(asked) == 1 ? json_array_get(asked, 0) : asked;
  return json_is_string(asked) && !strcmp(json_string_value(asked), "auto") ? "auto"
                                                                            : string_at(run, key);
}

static Sample sample_of(Page *page, const json_t *report, const json_t *run) {
  double threads = fmin(number_at(report, "machine.threads"), number_at(report, "machine.cores"));
  bool predicted = json_at(run, "predicted");
  double ranks = number_at(predicted ? run : json_at(report, "machine"), "ranks");
  threads = fmin(threads, number_at(report, "machine.node_cores") / report_node_ranks(report));
  return (Sample){.report = report,
                  .run = run,
                  .name =
                      page_format(page, "%s, %s%s", choice(report, run, "mode"),
                                  choice(report, run, "exchange"), predicted ? ", predicted" : ""),
                  .ranks = ranks,
                  .cores = ranks * threads,
                  .unknowns = fmax(number_at(run, "unknowns"), 0),
                  .seconds = number_at(run, is_solve(report) ? "seconds.total" : "seconds.product"),
                  .work = number_at(run, "matrix_bytes")};
}

static int by_cores(const void *left, const void *right) {
  const Sample *a = left, *b = right;
  if (a->cores != b->cores)
    return a->cores < b->cores ? -1 : 1;
  if (a->unknowns != b->unknowns)
    return a->unknowns < b->unknowns ? -1 : 1;
  int order = strcmp(a->name, b->name);
  return order ? order : (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

static bool has_same_value(const json_t *a, const json_t *b, const char *path) {
  return json_equal(json_at(a, path), json_at(b, path)) || (!json_at(a, path) && !json_at(b, path));
}

/* Whether two runs solve the same problem, in weak scaling on meshes that may differ. */
static bool comparable(const Sample *a, const Sample *b, bool weak) {
  return has_same_value(a->report, b->report, "command") &&
         has_same_value(a->report, b->report, "options.problem") &&
         has_same_value(a->report, b->report, "options.operator") &&
         has_same_value(a->report, b->report, "options.tolerance") &&
         has_same_value(a->run, b->run, "matrix") && has_same_value(a->run, b->run, "wavenumber") &&
         has_same_value(a->run, b->run, "vectors") &&
         (weak ||
          (has_same_value(a->report, b->report, "options.mesh") && a->unknowns == b->unknowns));
}

static bool same_series(const Sample *a, const Sample *b, bool weak) {
  return !strcmp(a->name, b->name) && comparable(a, b, weak);
}

/* The series' run on the next larger number of cores, or NULL. Of several, strong scaling takes the
 * fastest, which comes first, and weak scaling the one whose work per core is nearest the base's.
 */
static const Sample *successor(const Study *study, const Sample *base, const Sample *last) {
  const Sample *best = NULL;
  double least = INFINITY;
  for (const Sample *next = last + 1; next < study->samples + study->count; next++) {
    if (next->cores == last->cores || !same_series(base, next, study->weak))
      continue;
    if (!study->weak)
      return next;
    double mismatch = fabs(log(next->work / base->work * base->cores / next->cores));
    if (next->unknowns > last->unknowns && mismatch < least &&
        (!best || next->cores == best->cores)) {
      best = next;
      least = mismatch;
    }
  }
  return best;
}

typedef struct {
  double metrics[METRICS], factors[FACTOR_COUNT];
} Scaling;

static Scaling compute_scaling(const Study *study, const Sample *base, const Sample *at) {
  double p = at->cores / base->cores;
  double speed_up = (study->weak ? at->work / base->work : 1) * base->seconds / at->seconds;
  double global = 100 * number_at(base->run, "efficiency.parallel") * speed_up / p;
  return (Scaling){{speed_up, global, 100 * (1 / speed_up - 1 / p) / (1 - 1 / p)},
                   {100 * number_at(at->run, "efficiency.load_balance"),
                    100 * number_at(at->run, "efficiency.serialization"),
                    100 * number_at(at->run, "efficiency.transfer"),
                    global / number_at(at->run, "efficiency.parallel")}};
}

/* Writes a series' rows of the table, and appends its points to one line for each metric. */
static void follow_series(Page *page, const Study *study, const Sample *base, Series *lines[]) {
  for (const Sample *at = base; at; at = successor(study, base, at)) {
    Scaling scaling = compute_scaling(study, base, at);
    fputs("<tr>", page->file);
    page_element(page, "td", "", at->name);
    page_number_cell(page, "%.0f", at->ranks);
    page_number_cell(page, "%.0f", at->cores);
    page_number_cell(page, "%.0f", at->unknowns);
    page_number_cell(page, "%.1f", at->work / (1 << 20));
    page_number_cell(page, "%.4g", at->seconds);
    for (int m = 0; m < count_metrics(study); m++) {
      page_number_cell(page, m == SPEED_UP ? "%.2f" : "%.1f", scaling.metrics[m]);
      lines[m]->name = at->name;
      series_add(page, lines[m], at->cores, scaling.metrics[m]);
    }
    page_number_cell(page, "±%.1f%%", 100 * number_at(at->run, "spread"));
    fputs("</tr>\n", page->file);
  }
}

static void write_factors(Page *page, const Study *study, const Sample *const *bases,
                          size_t count) {
  fputs("<table class='factors'>\n<tr><th>POP's factors, %</th><th>Ranks</th>", page->file);
  for (int f = 0; f < FACTOR_COUNT; f++)
    page_element(page, "th", "", page_format(page, "%s%s", f ? "× " : "", FACTOR_NAMES[f]));
  fputs("<th>= Global efficiency</th>", page->file);
  for (size_t s = 0; s < count; s++) {
    for (const Sample *at = bases[s]; at; at = successor(study, bases[s], at)) {
      Scaling scaling = compute_scaling(study, bases[s], at);
      fputs("</tr>\n<tr>", page->file);
      page_element(page, "td", "", at->name);
      page_number_cell(page, "%.0f", at->ranks);
      for (int f = 0; f < FACTOR_COUNT; f++)
        page_number_cell(page, "%.1f", scaling.factors[f]);
      page_number_cell(page, "%.1f", scaling.metrics[EFFICIENCY]);
    }
  }
  fputs("</tr>\n</table>\n", page->file);
}

/* The series' run on the most cores, and its lowest factor. */
static void write_conclusion(Page *page, const Study *study, const Sample *base) {
  const Sample *last = base;
  for (const Sample *next = NULL; (next = successor(study, base, last));)
    last = next;
  Scaling scaling = compute_scaling(study, base, last);
  int lowest = 0;
  for (int f = 1; f < FACTOR_COUNT; f++)
    lowest = scaling.factors[f] < scaling.factors[lowest] ? f : lowest;
  const char *text = page_format(
      page, "%s: from %.0f to %.0f cores, the speed-up is %.2f of an ideal %.4g.", base->name,
      base->cores, last->cores, scaling.metrics[SPEED_UP], last->cores / base->cores);
  if (isfinite(scaling.metrics[EFFICIENCY] + scaling.factors[lowest]))
    text = page_format(page, "%s Global efficiency is %.0f%%. Lowest factor: %s, %.0f%%.", text,
                       scaling.metrics[EFFICIENCY], FACTOR_NAMES[lowest], scaling.factors[lowest]);
  page_element(page, "p", "class='conclusion'", text);
}

static void write_heading(Page *page, const Study *study, const Sample *const *bases,
                          size_t count) {
  const Sample *base = bases[0];
  bool weak = study->weak;
  page_element(page, "h2", "", weak ? "Weak scaling" : "Strong scaling");
  for (size_t s = 0; s < count; s++)
    write_conclusion(page, study, bases[s]);
  page_element(page, "p", "",
               page_format(page, "Base: %s", plot_describe(page, base->report, base->run)));
  fprintf(page->file,
          "\n<p>The time is that of %s. Each mode is compared with its own run on the fewest "
          "cores%s. Global efficiency includes that run's own losses.</p>\n<table "
          "class='%s'>\n<tr><th>Mode, exchange</th><th>Ranks</th>"
          "<th>Cores</th><th>Unknowns</th><th>Matrix, MiB</th><th>Seconds</th>",
          is_solve(base->report) ? "the whole run" : "one product",
          weak ? ", and the speed-up is scaled by the size of the matrix" : "",
          weak ? "weak" : "strong");
  for (int m = 0; m < count_metrics(study); m++)
    page_element(page, "th", "", METRIC_NAMES[m]);
  page_element(page, "th", "", json_at(base->run, "spread") ? "Spread" : "");
  fputs("</tr>\n", page->file);
}

/* Draws every series that is comparable with `first`, if any has two runs. */
static void draw_section(Page *page, const Study *study, Sample *first) {
  Series lines[METRICS][MAX_RUNS + 1] = {0};
  const Sample *bases[MAX_RUNS];
  size_t count = 0;
  Sample *end = study->samples + study->count;
  for (Sample *base = first; base < end && count < MAX_RUNS; base++) {
    if (base->taken || !comparable(first, base, study->weak))
      continue;
    for (Sample *other = base; other < end; other++)
      other->taken |= same_series(base, other, study->weak);
    if (successor(study, base, base))
      bases[count++] = base;
  }
  if (!count)
    return;
  write_heading(page, study, bases, count);
  for (size_t s = 0; s < count; s++)
    follow_series(page, study, bases[s], (Series *[]){&lines[0][s], &lines[1][s], &lines[2][s]});
  fputs("</table>\n", page->file);
  write_factors(page, study, bases, count);

  const Series *longest = &lines[SPEED_UP][0];
  for (size_t i = 1; i < count; i++)
    if (lines[SPEED_UP][i].count > longest->count)
      longest = &lines[SPEED_UP][i];
  Series *ideal = &lines[SPEED_UP][count];
  *ideal = (Series){.name = "ideal", .guide = true};
  for (size_t i = 0; i < longest->count; i++)
    series_add(page, ideal, longest->points[i].x, longest->points[i].x / longest->points[0].x);
  for (int m = 0; m < count_metrics(study); m++) {
    Chart chart = {.kind = "scaling",
                   .width = 948. / count_metrics(study),
                   .x = {.title = "cores", .base = 2},
                   .y = {.title = METRIC_NAMES[m], .base = m == SPEED_UP ? 2 : 0}};
    chart_draw(page, chart, lines[m], count + (m == SPEED_UP));
  }
}

void plot_scaling(Page *page, int count, json_t *const *reports) {
  size_t runs = 0;
  for (int i = 0; i < count; i++)
    runs += json_array_size(json_at(reports[i], "runs"));
  Study study = {.samples = pool_alloc(&page->pool, runs, sizeof(Sample))};
  if (!study.samples)
    return;
  for (int i = 0; i < count; i++) {
    size_t r = 0;
    const json_t *run = NULL;
    json_array_foreach(json_at(reports[i], "runs"), r, run) {
      Sample sample = sample_of(page, reports[i], run);
      if (sample.cores > 0 && sample.seconds > 0 && !json_is_false(json_at(run, "valid")))
        study.samples[study.count++] = sample;
    }
  }
  qsort(study.samples, study.count, sizeof(Sample), by_cores);

  for (int weak = 0; weak <= 1; weak++) {
    study.weak = weak;
    for (size_t i = 0; i < study.count; i++)
      study.samples[i].taken = false;
    for (size_t i = 0; i < study.count; i++)
      if (!study.samples[i].taken)
        draw_section(page, &study, &study.samples[i]);
  }
}
