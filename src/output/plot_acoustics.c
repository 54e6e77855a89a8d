/* For each source: levels against frequency, and the far field around each coordinate plane. */
#include "base/types.h"
#include "output/chart.h"
#include "output/plot_parts.h"

#include <math.h>
#include <stdlib.h>

/* Fewer directions in a plane make no pattern. */
enum { FEWEST_DIRECTIONS = 4 };

/* One row of the levels of every run. */
typedef struct {
  const json_t *report, *runs;
  size_t source;
  const char *key, *title;
} Levels;

static double part_of(const json_t *vector, size_t axis) {
  return number_of(json_array_get(vector, axis));
}

static const char *name_vector(Page *page, const char *before, const json_t *vector) {
  return page_format(page, "%s(%.4g, %.4g, %.4g)", before, part_of(vector, 0), part_of(vector, 1),
                     part_of(vector, 2));
}

static const char *name_source(Page *page, const json_t *source) {
  if (json_at(source, "plane"))
    return name_vector(page, "Plane wave along ", json_at(source, "plane"));
  return source ? name_vector(page, "Point source at ", json_at(source, "point")) : "Radiation";
}

/* NaN in a run that is not valid. */
static double level_at(const Levels *levels, size_t index, size_t place) {
  const json_t *run = json_array_get(levels->runs, index);
  const json_t *row = json_array_get(json_at(run, levels->key), levels->source);
  return json_is_true(json_at(run, "valid")) ? part_of(row, place) : NAN;
}

static double frequency_of(const Levels *levels, size_t index) {
  return number_at(json_array_get(levels->runs, index), "frequency");
}

static Levels levels_of(Page *page, const json_t *report, size_t source, const char *key,
                        const char *name) {
  return (Levels){report, json_at(report, "runs"), source, key,
                  page_format(page, "%s, %s", name, string_at(json_at(report, "units"), key))};
}

static Levels far_levels(Page *page, const json_t *report, size_t source) {
  Levels strength = levels_of(page, report, source, "target_strength", "Target strength");
  for (size_t r = 0; r < json_array_size(strength.runs); r++)
    if (isfinite(level_at(&strength, r, 0)))
      return strength;
  return levels_of(page, report, source, "far_field_level", "Far field");
}

static int by_x(const void *left, const void *right) {
  const ChartPoint *a = left, *b = right;
  return (a->x > b->x) - (a->x < b->x);
}

/* Whether the series has at least `fewest` points, which are then in order. */
static bool sort_if_enough(Series *series, size_t fewest) {
  if (series->count >= fewest)
    qsort(series->points, series->count, sizeof *series->points, by_x);
  return series->count >= fewest;
}

/* A line for each of the first `count` places that has levels. */
static void draw_response(Page *page, const Levels *levels, const json_t *places, size_t count,
                          const char *preposition) {
  Series lines[MAX_RUNS];
  size_t used = 0;
  double lowest = INFINITY, highest = 0;
  for (size_t place = 0; place < count && used < MAX_RUNS; place++) {
    lines[used] = (Series){.name = name_vector(page, preposition, json_array_get(places, place))};
    for (size_t r = 0; r < json_array_size(levels->runs); r++) {
      double frequency = frequency_of(levels, r), level = level_at(levels, r, place);
      if (frequency > 0 && isfinite(level))
        series_add(page, &lines[used], frequency, level);
      lowest = fmin(lowest, frequency);
      highest = fmax(highest, frequency);
    }
    used += sort_if_enough(&lines[used], 2);
  }
  Chart chart = {
      .kind = "response",
      .width = 470,
      .x = {.title = "frequency, Hz", .base = highest > 50 * lowest ? 10 : 0, .floats = true},
      .y = {.title = levels->title, .floats = true}};
  chart_draw(page, chart, lines, used);
}

/* A line for each frequency, or for some that are spread over a long sweep. */
static void draw_pattern(Page *page, const Levels *levels, const char *plane) {
  const json_t *directions = json_at(levels->report, "directions");
  size_t first = plane[0] - 'x', second = plane[1] - 'x', normal = 3 - first - second;
  size_t runs = json_array_size(levels->runs), count = MIN(runs, MAX_RUNS), used = 0;
  Series lines[MAX_RUNS];
  for (size_t line = 0; line < count; line++) {
    size_t r = line * (runs - 1) / MAX(count - 1, 1);
    lines[used] = (Series){.name = page_format(page, "%.6g Hz", frequency_of(levels, r))};
    size_t off_axes = 0;
    for (size_t d = 0; d < json_array_size(directions); d++) {
      const json_t *direction = json_array_get(directions, d);
      double u = part_of(direction, first), v = part_of(direction, second);
      if (!(fabs(part_of(direction, normal)) < 1e-9) || !isfinite(u + v + level_at(levels, r, d)))
        continue;
      series_add(page, &lines[used], atan2(v, u), level_at(levels, r, d));
      off_axes += fabs(u * v) > 1e-9;
    }
    /* The circles of the two other planes cross this one on its axes. */
    used += off_axes > 0 && sort_if_enough(&lines[used], FEWEST_DIRECTIONS);
  }
  chart_draw_polar(page, levels->title, plane, lines, used);
}

void plot_acoustics(Page *page, const json_t *report) {
  const json_t *sources = json_at(report, "sources"), *points = json_at(report, "points");
  const json_t *directions = json_at(report, "directions");
  const char *time = string_at(report, "units.time_dependence");
  if (!*time || (!points && !directions))
    return;
  /* Those that were asked for one by one come before the circles. */
  size_t singled_out = MAX(json_array_size(json_at(report, "options.direction")), 1);
  for (size_t source = 0; source < MAX(json_array_size(sources), 1); source++) {
    page_element(page, "p", "",
                 page_format(page, "%s; lengths in m, time dependence %s.%s",
                             name_source(page, json_array_get(sources, source)), time,
                             json_is_true(json_at(report, "valid"))
                                 ? ""
                                 : " Frequencies that failed or did not finish are left out."));
    Levels near = levels_of(page, report, source, "pressure_level", "Sound pressure level");
    Levels far = far_levels(page, report, source);
    draw_response(page, &near, points, json_array_size(points), "at ");
    draw_response(page, &far, directions, singled_out, "toward ");
    draw_pattern(page, &far, "xy");
    draw_pattern(page, &far, "xz");
    draw_pattern(page, &far, "yz");
  }
}
