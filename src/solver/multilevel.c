/* The Haar transform, scaled on its way up. */
#include "solver/multilevel.h"

#include <string.h>

/* Values of one vector and layer: value i stands for the functions from first + i * size on. */
typedef struct {
  const Layer *layer;
  double *values;
  size_t count, first, size;
} Level;

static inline void rescale(const Layer *layer, size_t component_count, size_t at, double *value) {
  const float *scale = layer->scale + at * component_count;
  double re = value[0] * scale[0];
  if (component_count == 2) {
    re -= value[1] * scale[1];
    value[1] = value[1] * scale[0] + value[0] * scale[1];
  }
  value[0] = re;
}

/* Upward, two halves' potentials become their mean and their scaled difference. Downward, these
 * are a source and a transfer, which become the halves' sources. */
static inline void sweep(Level level, size_t component_count, bool upward, size_t half) {
  for (size_t i = 0; i + half < level.count; i += 2 * half) {
    size_t middle = level.first + (i + half) * level.size;
    double p = level.layer->area_fraction[middle];
    double *a = level.values + i * component_count;
    double *b = a + half * component_count;
    for (size_t part = 0; part < component_count; part++) {
      double x = a[part];
      double y = b[part];
      a[part] = upward ? p * x + (1 - p) * y : p * x + y;
      b[part] = upward ? x - y : (1 - p) * x - y;
    }
    if (upward)
      rescale(level.layer, component_count, middle, b);
  }
}

static inline void transform(Level level, int component_count, bool upward) {
  size_t end = 1;
  while (end < level.count)
    end *= 2;
  for (size_t step = 1; step < end; step *= 2) {
    if (component_count == 1)
      sweep(level, 1, upward, upward ? step : end / (2 * step));
    else
      sweep(level, 2, upward, upward ? step : end / (2 * step));
  }
}

/* Lines number the vectors of all layers. */
static void transform_slabs(const Multilevel *multilevel, bool upward, double *x) {
  const LocalMatrix *matrix = multilevel->matrix;
  size_t component_count = multilevel->component_count;
  size_t length = matrix->row_count * component_count;
#pragma omp parallel for collapse(2)
  for (int v = 0; v < multilevel->vector_count; v++) {
    for (Index row = 0; row < matrix->row_count; row += multilevel->slab) {
      double *own = x + v * length + row * component_count;
      for (int l = 0; l < multilevel->layer_count; l++) {
        size_t line = (size_t)l * multilevel->vector_count + v;
        Level level = {&multilevel->layers[l],
                       multilevel->fine ? multilevel->fine + line * length + row * component_count
                                        : own,
                       MIN(multilevel->slab, matrix->row_count - row), matrix->first_row + row, 1};
        double *top =
            multilevel->coarse +
            (line * multilevel->slab_count + level.first / multilevel->slab) * component_count;
        if (upward) {
          memmove(level.values, own, level.count * component_count * sizeof *own);
          transform(level, (int)component_count, true);
          memcpy(top, level.values, component_count * sizeof *top);
          continue;
        }
        memcpy(level.values, top, component_count * sizeof *top);
        transform(level, (int)component_count, false);
        for (size_t i = 0; multilevel->fine && i < level.count * component_count; i++)
          own[i] = level.values[i] + (l ? own[i] : 0);
      }
    }
  }
}

void restrict_to_coarse(const Multilevel *multilevel, double *x) {
  memset(multilevel->coarse, 0, count_coarse_values(multilevel) * sizeof(double));
  transform_slabs(multilevel, true, x);
}

void prolong_from_coarse(const Multilevel *multilevel, double *x) {
  for (size_t line = 0; line < (size_t)multilevel->layer_count * multilevel->vector_count; line++) {
    Level level = {&multilevel->layers[line / multilevel->vector_count],
                   multilevel->coarse + line * multilevel->slab_count * multilevel->component_count,
                   multilevel->slab_count, 0, multilevel->slab};
    transform(level, multilevel->component_count, true);
    rescale(level.layer, multilevel->component_count, 0, level.values);
    transform(level, multilevel->component_count, false);
  }
  transform_slabs(multilevel, false, x);
}
