/* The overlap of Intel's IMB-NBC, from a product and its two parts that were timed in turns. */
#include "performance/overlap.h"

#include "base/quantile.h"

#include <math.h>
#include <string.h>

/* With fewer rounds the quartiles say nothing, and above this uncertainty the figure says nothing.
 */
enum { MIN_ROUNDS = 5 };
static const double MAX_UNCERTAINTY = 0.25;

/* The standard error of a normal sample's median is this many interquartile ranges over sqrt(n). */
static const double MEDIAN_ERROR_FACTOR = 1.253 / 1.349;

static double compute_median(const double *values, int count, double *scratch) {
  return compute_quantile(memcpy(scratch, values, count * sizeof *values), count, 0.5);
}

void compute_overlap(const double *product, const double *compute_only,
                     const double *communication_only, int count, double *scratch,
                     minibem_run *run) {
  double computing = run->seconds.compute_only = compute_median(compute_only, count, scratch);
  double communicating = run->seconds.communication_only =
      compute_median(communication_only, count, scratch);
  double shorter = fmin(computing, communicating);
  double overlap = (computing + communicating - compute_median(product, count, scratch)) / shorter;
  for (int round = 0; round < count; round++)
    scratch[round] = compute_only[round] + communication_only[round] - product[round];
  double range = compute_quantile(scratch, count, 0.75) - compute_quantile(scratch, count, 0.25);
  double uncertainty = 2 * MEDIAN_ERROR_FACTOR * range / sqrt(count) / shorter;
  /* No product is shorter than its longer part, so an excess over 1 is an error of measurement. */
  run->overlap_uncertainty = count < MIN_ROUNDS ? INFINITY : fmax(uncertainty, overlap - 1);
  run->overlap = run->overlap_uncertainty <= MAX_UNCERTAINTY ? overlap : NAN;
}
