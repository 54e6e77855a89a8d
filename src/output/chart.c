#include "output/chart.h"

#include "base/types.h"

#include <math.h>

enum { MAX_STEPS = 8 };
enum { LEFT = 52, RIGHT = 18, TOP = 40, BOTTOM = 240, LEGEND = 294, LEGEND_ROW = 18 }; /* pixels */

static double coordinate(const Axis *axis, double value) {
  return axis->base ? log2(value) / log2(axis->base) : value;
}

static double pixel_at(const Axis *axis, double at) {
  return axis->from + (axis->to - axis->from) * ((at - axis->low) / (axis->high - axis->low));
}

double axis_pixel(const Axis *axis, double value) {
  return pixel_at(axis, coordinate(axis, value));
}

/* The distance between ticks: a whole exponent, or 1, 2 or 5 times a power of ten. */
static double tick_step(const Axis *axis) {
  double least = (axis->high - axis->low) / MAX_STEPS;
  if (axis->base)
    return ceil(least);
  double decade = pow(10, floor(log10(least)));
  return decade * (least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

/* The grid lines run from `near`, where the numbers stand, to `far`. */
static void draw_ticks(Page *page, const Axis *axis, bool vertical, double near, double far) {
  double step = tick_step(axis);
  for (int i = 0; i <= MAX_STEPS; i++) {
    double at = (ceil(axis->low / step - 1e-9) + i) * step;
    if (!(at <= axis->high + 1e-9 * step))
      break;
    double pixel = pixel_at(axis, at);
    const char *number = page_format(page, "%g", axis->base ? pow(axis->base, at) : at);
    if (vertical) {
      fprintf(page->file, "<path d='M%g %.1fH%g' stroke='#ddd'/>", near, pixel, far);
      page_label(page, near - 6, pixel, "text-anchor='end'", number);
    } else {
      fprintf(page->file, "<path d='M%.1f %gV%g' stroke='#ddd'/>", pixel, near, far);
      page_label(page, pixel, near + 13, "text-anchor='middle'", number);
    }
  }
}

void axis_draw_horizontal(Page *page, const Axis *axis, double top, double bottom) {
  draw_ticks(page, axis, false, bottom, top);
  fprintf(page->file, "<path d='M%g %gH%g' stroke='#888'/>", axis->from, bottom, axis->to);
  page_label(page, (axis->from + axis->to) / 2, bottom + 32, "text-anchor='middle'", axis->title);
}

void series_add(Page *page, Series *series, double x, double y) {
  series->points = pool_reserve(&page->pool, series->points, series->count + 1, sizeof(ChartPoint));
  if (series->points)
    series->points[series->count++] = (ChartPoint){x, y};
  else
    series->count = 0;
}

static bool shown(const Chart *chart, ChartPoint point) {
  return isfinite(coordinate(&chart->x, point.x)) && isfinite(coordinate(&chart->y, point.y));
}

static void include(Axis *axis, double value, bool first) {
  double at = coordinate(axis, value);
  if (first)
    axis->low = axis->high = axis->base || axis->floats ? at : 0;
  axis->low = fmin(axis->low, at);
  axis->high = fmax(axis->high, at);
}

static void round_outwards(Axis *axis) {
  if (axis->high - axis->low <= 1e-9 * fabs(axis->high))
    axis->high += fmax(1, 1e-3 * fabs(axis->high));
  double step = tick_step(axis);
  axis->low = step * floor(axis->low / step);
  axis->high = step * ceil(axis->high / step);
}

/* Opens a group that styles a line and its dots. */
static void begin_series(Page *page, const Series *series, size_t index) {
  static const char *const colors[] = {BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION, "#222"};
  const char *color = series->guide ? "#888" : colors[index % LENGTH(colors)];
  fprintf(page->file, "<g stroke='%s' fill='%s' %s>", color, color,
          series->guide    ? "stroke-dasharray='4 4'"
          : series->dashed ? "stroke-width='2' stroke-dasharray='6 6'"
                           : "stroke-width='2' stroke-linejoin='round'");
}

static void draw_series(Page *page, const Chart *chart, const Series *series, size_t index) {
  enum { MAX_DOTS = 40 }; /* more would merge */
  begin_series(page, series, index);
  fputs("<polyline fill='none' points='", page->file);
  for (size_t i = 0; i < series->count; i++)
    if (shown(chart, series->points[i]))
      fprintf(page->file, "%.1f,%.1f ", axis_pixel(&chart->x, series->points[i].x),
              axis_pixel(&chart->y, series->points[i].y));
  fputs("'/>\n", page->file);
  for (size_t i = 0; i < series->count && series->count <= MAX_DOTS && !series->guide; i++)
    if (shown(chart, series->points[i]))
      fprintf(page->file, "<circle cx='%.1f' cy='%.1f' r='2'/>\n",
              axis_pixel(&chart->x, series->points[i].x),
              axis_pixel(&chart->y, series->points[i].y));
  double y = LEGEND + LEGEND_ROW * (double)index;
  fprintf(page->file, "<path d='M%d %gh20'/></g>", LEFT, y);
  page_label(page, LEFT + 28, y, "", series->name);
}

void chart_draw(Page *page, Chart chart, const Series *series, size_t count) {
  bool empty = true;
  for (size_t s = 0; s < count; s++)
    for (size_t i = 0; i < series[s].count; i++)
      if (shown(&chart, series[s].points[i])) {
        include(&chart.x, series[s].points[i].x, empty);
        include(&chart.y, series[s].points[i].y, empty);
        empty = false;
      }
  if (empty)
    return;
  round_outwards(&chart.x);
  round_outwards(&chart.y);
  chart.x.from = LEFT;
  chart.x.to = chart.width - RIGHT;
  chart.y.from = BOTTOM;
  chart.y.to = TOP;

  page_figure(page, chart.kind, chart.width, LEGEND + LEGEND_ROW * (double)count, chart.y.title);
  draw_ticks(page, &chart.y, true, chart.x.from, chart.x.to);
  axis_draw_horizontal(page, &chart.x, TOP, BOTTOM);
  for (size_t s = 0; s < count; s++)
    draw_series(page, &chart, &series[s], s);
  fputs("</svg>\n", page->file);
}

enum { POLAR_WIDTH = 470, POLAR_X = 220, POLAR_Y = 162, POLAR_RADIUS = 108 }; /* pixels */
enum { POLAR_RINGS = 4 }; /* of 5 or 10 dB; what is weaker lies at the centre */

static ChartPoint polar_pixel(double angle, double radius) {
  return (ChartPoint){POLAR_X + radius * cos(angle), POLAR_Y - radius * sin(angle)};
}

static void draw_polar_grid(Page *page, const Axis *radial, double step, const char *axes) {
  for (int degrees = 0; degrees < 360; degrees += 30) {
    ChartPoint rim = polar_pixel(degrees * M_PI / 180, POLAR_RADIUS);
    ChartPoint label = polar_pixel(degrees * M_PI / 180, POLAR_RADIUS + 16);
    fprintf(page->file, "<path d='M%d %dL%.1f %.1f' stroke='#ddd'/>", POLAR_X, POLAR_Y, rim.x,
            rim.y);
    page_label(page, label.x, label.y, "text-anchor='middle'",
               degrees % 90
                   ? page_format(page, "%d°", degrees)
                   : page_format(page, "%s%c", degrees < 180 ? "+" : "−", axes[degrees / 90 % 2]));
  }
  for (int ring = 1; ring <= POLAR_RINGS; ring++) {
    double level = radial->low + ring * step, radius = pixel_at(radial, level);
    ChartPoint label = polar_pixel(75 * M_PI / 180, radius - 7);
    fprintf(page->file, "<circle cx='%d' cy='%d' r='%.1f' fill='none' stroke='#ddd'/>", POLAR_X,
            POLAR_Y, radius);
    page_label(page, label.x, label.y, "text-anchor='middle' font-size='10' fill='#666'",
               page_format(page, "%g", level));
  }
}

/* The line starts after its widest gap, and closes unless that is well over the mean. */
static Series polar_line(Page *page, const Series *series, const Axis *radial) {
  size_t count = series->count, start = 0;
  const ChartPoint *points = series->points;
  double widest = points[0].x + 2 * M_PI - points[count - 1].x;
  for (size_t i = 1; i < count; i++)
    if (points[i].x - points[i - 1].x > widest) {
      widest = points[i].x - points[i - 1].x;
      start = i;
    }
  Series line = {.name = series->name};
  for (size_t i = 0; count > 0 && i < count + (widest < 1.5 * 2 * M_PI / (double)count); i++) {
    ChartPoint point = points[(start + i) % count];
    point = polar_pixel(point.x, fmax(pixel_at(radial, point.y), 0));
    series_add(page, &line, point.x, point.y);
  }
  return line;
}

void chart_draw_polar(Page *page, const char *title, const char *axes, const Series *series,
                      size_t count) {
  Axis radial = {.low = INFINITY, .high = -INFINITY, .to = POLAR_RADIUS};
  for (size_t s = 0; s < count; s++)
    for (size_t i = 0; i < series[s].count; i++)
      include(&radial, series[s].points[i].y, false);
  if (!(fabs(radial.high) < 1e6))
    return;
  double step = radial.high - radial.low > 15 ? 10 : 5;
  radial.high = step * ceil(radial.high / step);
  radial.low = radial.high - POLAR_RINGS * step;
  page_figure(page, "polar", POLAR_WIDTH, LEGEND + LEGEND_ROW * (double)count, title);
  draw_polar_grid(page, &radial, step, axes);
  Chart pixels = {.x = {.high = 1, .to = 1}, .y = {.high = 1, .to = 1}};
  for (size_t s = 0; s < count; s++) {
    Series line = polar_line(page, &series[s], &radial);
    draw_series(page, &pixels, &line, s);
  }
  fputs("</svg>\n", page->file);
}
