/* Axes and line charts in SVG. */
#ifndef OUTPUT_CHART_H
#define OUTPUT_CHART_H

#include "output/page.h"

typedef struct {
  const char *title;
  double base;      /* of a logarithmic axis; 0 for a linear one */
  double low, high; /* on a logarithmic axis, exponents */
  double from, to;  /* the pixels of `low` and `high` */
  bool floats;      /* a linear axis need not hold 0 */
} Axis;

double axis_pixel(const Axis *axis, double value);

/* Draws the grid lines, the numbers and the title of an axis that runs along `bottom`. */
void axis_draw_horizontal(Page *page, const Axis *axis, double top, double bottom);

typedef struct {
  double x, y;
} ChartPoint;

typedef struct {
  const char *name;
  bool guide; /* a dashed grey line, such as the ideal, and not a measurement */
  bool dashed;
  size_t count;
  ChartPoint *points;
} Series;

typedef struct {
  const char *kind; /* the class of the figure, whose heading is the title of `y` */
  double width;
  Axis x, y; /* a title and a base; the range follows from the points, and a linear one holds 0 */
} Chart;

void series_add(Page *page, Series *series, double x, double y);

/* Leaves out the points that the axes cannot show, and draws nothing if none remains. */
void chart_draw(Page *page, Chart chart, const Series *series, size_t count);

/* Each point is an angle, rising from -pi to pi, and a finite level in dB; no series is empty.
 * `axes` holds the letters that stand at 0 and at 90 degrees. */
void chart_draw_polar(Page *page, const char *title, const char *axes, const Series *series,
                      size_t count);

#endif
