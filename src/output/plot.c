#include "output/plot.h"

#include "base/types.h"
#include "output/chart.h"
#include "output/plot_parts.h"

#include <math.h>
#include <string.h>

static const char *describe_machine(Page *page, const json_t *machine) {
  const char *text = append_value(page, "", "nodes: ", machine, "nodes", "");
  text = append_value(page, text, "ranks: ", machine, "ranks", "");
  text = append_value(page, text, "threads per rank: ", machine, "threads", "");
  text = append_value(page, text, "cores per rank: ", machine, "cores", "");
  return append_value(page, text, "", machine, "cpu", "");
}

/* A report cannot tell that its link is emulated, unless the script that ran it says so. */
static const char *describe_link(Page *page, const json_t *report) {
  const json_t *run = json_array_get(json_at(report, "runs"), 0);
  double emulated_rate = number_at(report, "study.emulated_bits_per_second");
  double rate =
      8 * number_at(run, "bytes_per_product") / number_at(run, "seconds.communication_only");
  const char *text = emulated_rate > 0
                         ? page_format(page, "Emulated link of %.4g Mbit/s. ", 1e-6 * emulated_rate)
                         : "";
  if (!(rate > 0 && isfinite(rate)))
    return text;
  return page_format(page, "%sCommunicating alone, a rank sends %.5g Mbit/s %s.", text,
                     round(1e-5 * rate) / 10,
                     number_at(report, "machine.nodes") > 1 ? "between nodes" : "within one node");
}

/* The runs of a benchmark differ in their strategy, and those of a sweep in their wavenumber. */
static const char *name_run(Page *page, const json_t *report, const json_t *run) {
  const char *name = append_value(page, string_at(run, "mode"), "", run, "exchange", "");
  name = append_value(page, name, "", run, "algorithm", "");
  if (!strcmp(string_at(report, "command"), "solve"))
    name = append_value(page, name, "k = ", run, "wavenumber", "");
  name = append_value(page, name, "predicted, ranks: ", run, "ranks", "");
  return json_is_false(json_at(run, "valid")) ? page_format(page, "%s (INVALID)", name) : name;
}

static bool has_key(const RunSet *set, const char *path) {
  bool found = false;
  for (size_t r = 0; r < set->count; r++)
    found = found || json_at(set->runs[r], path);
  return found;
}

static void write_overlap_row(Page *page, const RunSet *set) {
  fputs("</tr>\n<tr><td>Overlap</td>", page->file);
  for (size_t r = 0; r < set->count; r++) {
    double overlap = 100 * number_at(set->runs[r], "overlap");
    double uncertainty = 100 * number_at(set->runs[r], "overlap_uncertainty");
    page_element(page, "td", "",
                 !isfinite(uncertainty) ? ""
                 : isfinite(overlap)    ? page_format(page, "%.1f%% ±%.1f", overlap, uncertainty)
                                     : page_format(page, "left out: noise ±%.0f%%", uncertainty));
  }
}

static void write_efficiency(Page *page, const RunSet *set) {
  static const struct {
    const char *path, *name;
  } tree[] = {{"efficiency.parallel", "Parallel efficiency, by cause"},
              {"efficiency.load_balance", " ├ Load balance"},
              {"efficiency.communication", " └ Communication"},
              {"efficiency.serialization", "      ├ Serialization"},
              {"efficiency.transfer", "      └ Transfer"},
              {"efficiency.parallel", "Parallel efficiency, by level"},
              {"efficiency.between_ranks", " ├ Between ranks"},
              {"efficiency.between_threads", " └ Between threads"}};
  enum { BY_LEVEL = 3 }; /* the last rows, which a prediction lacks */
  if (!has_key(set, "efficiency"))
    return;
  fputs("<table class='efficiency'>\n<tr><th>Efficiency (the product of its branches)</th>",
        page->file);
  for (size_t r = 0; r < set->count; r++)
    page_element(page, "th", "", set->names[r]);
  for (size_t i = 0; i < LENGTH(tree) - (json_at(set->report, "predicted") ? BY_LEVEL : 0); i++) {
    if (!has_key(set, tree[i].path))
      continue;
    fprintf(page->file, "</tr>\n<tr><td>%s</td>", tree[i].name);
    for (size_t r = 0; r < set->count; r++) {
      double percent = 100 * number_at(set->runs[r], tree[i].path);
      if (isfinite(percent))
        fprintf(page->file, "<td style='--share: %.1f%%'>%.1f%%</td>", percent, percent);
      else
        fputs("<td></td>", page->file);
    }
  }
  if (has_key(set, "overlap_uncertainty"))
    write_overlap_row(page, set);
  fputs("</tr>\n</table>\n", page->file);
}

static void draw_convergence(Page *page, const RunSet *set) {
  Series lines[MAX_RUNS] = {0};
  for (size_t r = 0; r < set->count; r++) {
    lines[r].name = set->names[r];
    const json_t *history = json_at(set->runs[r], "history");
    for (size_t i = 0; i < json_array_size(history); i++)
      series_add(page, &lines[r], (double)i, number_of(json_array_get(history, i)));
  }
  Chart chart = {.kind = "convergence",
                 .width = 640,
                 .x = {.title = "iteration"},
                 .y = {.title = "Relative residual", .base = 10}};
  chart_draw(page, chart, lines, set->count);
}

static void write_capacitance(Page *page, const json_t *capacitance) {
  enum { SHOWN = 12 };
  const json_t *names = json_at(capacitance, "names");
  size_t count = MIN(json_array_size(names), SHOWN);
  if (!count)
    return;
  fprintf(page->file, "<table class='capacitance'>\n<tr><th>Maxwell capacitance%s, F</th>",
          count < json_array_size(names) ? " of the first conductors" : "");
  for (size_t i = 0; i < count; i++)
    page_element(page, "th", "", or_empty(json_string_value(json_array_get(names, i))));
  for (size_t i = 0; i < count; i++) {
    const json_t *row = json_array_get(json_at(capacitance, "farads"), i);
    fputs("</tr>\n<tr>", page->file);
    page_element(page, "td", "", or_empty(json_string_value(json_array_get(names, i))));
    for (size_t j = 0; j < count; j++)
      page_number_cell(page, "%.5e", number_of(json_array_get(row, j)));
  }
  fputs("</tr>\n</table>\n", page->file);
}

static void write_incomplete_notice(Page *page, const json_t *report) {
  size_t requested_count = json_array_size(json_at(report, "options.frequency")) +
                           json_array_size(json_at(report, "options.wavenumber"));
  if (json_is_false(json_at(report, "complete")))
    fprintf(page->file,
            "<p class='incomplete'><strong>INCOMPLETE: this sweep was interrupted after %zu of %zu "
            "frequencies.</strong></p>\n",
            json_array_size(json_at(report, "runs")), requested_count);
}

static void write_report(Page *page, const json_t *report, const char *name) {
  const json_t *runs = json_at(report, "runs");
  const char *heading = string_at(report, "study.heading");
  page_element(page, "h2", "", *heading ? heading : name);
  write_incomplete_notice(page, report);
  const char *problem = plot_describe(page, report, json_array_get(runs, 0));
  page_element(page, "p", "", runs ? page_format(page, "First run: %s", problem) : problem);
  const char *machine = describe_machine(page, json_at(report, "machine"));
  if (json_at(report, "predicted"))
    machine =
        page_format(page, "Predicted for a latency of %.3g us and %.4g MB/s, from a run with %s",
                    1e6 * number_at(report, "network.latency"),
                    1e-6 * number_at(report, "network.bandwidth"), machine);
  page_element(page, "p", "", machine);
  page_element(page, "p", "", describe_link(page, report));
  fputs("\n", page->file);
  write_capacitance(page, json_at(json_array_get(runs, 0), "capacitance"));
  plot_acoustics(page, report);
  plot_network(page, report);
  for (size_t first = 0; first < json_array_size(runs); first += MAX_RUNS) {
    RunSet set = {.report = report, .count = MIN(json_array_size(runs) - first, MAX_RUNS)};
    for (size_t r = 0; r < set.count; r++) {
      set.runs[r] = json_array_get(runs, first + r);
      set.names[r] = name_run(page, report, set.runs[r]);
    }
    plot_timelines(page, &set);
    write_efficiency(page, &set);
    draw_convergence(page, &set);
  }
}

static const char *get_title(Page *page, const json_t *report) {
  const char *title = string_at(report, "study.title");
  const json_t *run = json_array_get(json_at(report, "runs"), 0);
  return *title ? title : plot_describe(page, report, run);
}

Status plot_write(FILE *page, int count, json_t *const *reports, char *const *names) {
  Page out = {.file = page};
  page_begin(&out, get_title(&out, reports[0]));
  for (int i = 0; i < count; i++)
    if (json_at(reports[i], "study.conclusion"))
      page_element(&out, "p", "class='conclusion'", string_at(reports[i], "study.conclusion"));
  plot_scaling(&out, count, reports);
  for (int i = 0; i < count; i++)
    write_report(&out, reports[i], names[i]);
  fputs("</html>\n", page);
  Status status = pool_status(&out.pool);
  pool_free(&out.pool);
  return status;
}
