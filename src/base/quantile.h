#ifndef BASE_QUANTILE_H
#define BASE_QUANTILE_H

#include "base/types.h"

#include <stdlib.h>

/* For qsort, of doubles or of structs that start with one. */
static inline int compare_doubles(const void *a, const void *b) {
  double difference = *(const double *)a - *(const double *)b;
  return (difference > 0) - (difference < 0);
}

/* Sorts the values, of which there is at least one. */
static inline double compute_quantile(double *values, int count, double fraction) {
  qsort(values, count, sizeof *values, compare_doubles);
  double position = fraction * (count - 1);
  int below = (int)position;
  return values[below] + (position - below) * (values[MIN(below + 1, count - 1)] - values[below]);
}

#endif
