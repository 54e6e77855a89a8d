/* usage: gemv N real|complex [VECTORS]
 * Prints the median seconds of OpenBLAS's product with a full N x N matrix of doubles, in the
 * faster of its two orientations. This is the baseline for minibem's dense product. */
#include "base/clock.h"
#include "base/pool.h"
#include "base/quantile.h"

#include <cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PRODUCT_COUNT = 7 };

static double measure_median_seconds(int n, int k, size_t component_count,
                                     enum CBLAS_TRANSPOSE transpose, const double *a, double *y) {
  const double one[2] = {1, 0};
  double seconds[PRODUCT_COUNT];
  for (int p = 0; p < PRODUCT_COUNT; p++) {
    double start = wall_time();
    if (k > 1 && component_count == 1)
      cblas_dgemm(CblasColMajor, transpose, CblasNoTrans, n, k, n, 1, a, n, a, n, 1, y, n);
    else if (k > 1)
      cblas_zgemm(CblasColMajor, transpose, CblasNoTrans, n, k, n, one, a, n, a, n, one, y, n);
    else if (component_count == 1)
      cblas_dgemv(CblasColMajor, transpose, n, n, 1, a, n, a, 1, 1, y, 1);
    else
      cblas_zgemv(CblasColMajor, transpose, n, n, one, a, n, a, 1, one, y, 1);
    seconds[p] = wall_time() - start;
  }
  return compute_quantile(seconds, PRODUCT_COUNT, 0.5);
}

int main(int argc, char **argv) {
  if (argc < 3)
    return 2;
  int n = (int)strtol(argv[1], NULL, 10);
  int k = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 1;
  size_t component_count = strcmp(argv[2], "complex") ? 1 : 2;
  size_t column_length = n * component_count;
  Pool pool = {0}; /* huge pages, as minibem has */
  double *a =
      pool_alloc(&pool, n + 1, column_length * sizeof *a); /* zgemv may read a little too far */
  double *y = pool_alloc(&pool, k + 1, column_length * sizeof *y);
  if (pool.failed)
    return 3;
  for (size_t i = 0; i < n * column_length; i++)
    a[i] = (double)(i % 7);
  printf("%g\n", fmin(measure_median_seconds(n, k, component_count, CblasNoTrans, a, y),
                      measure_median_seconds(n, k, component_count, CblasTrans, a, y)));
  pool_free(&pool);
  return 0;
}
