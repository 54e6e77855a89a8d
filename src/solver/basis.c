/* These loops are bound by memory, so BLAS would gain nothing, and OpenBLAS would map 128 MiB for
 * each thread. They work on tiles, so that the tile of w stays in the cache. */
#include "solver/basis.h"

#include "base/types.h"

#include <string.h>

enum { TILE = 1024, MIN_THREADED_LENGTH = 8 * TILE };

/* dots[0] += a . x and dots[stride] += a . y */
static void add_dots(const double *a, const double *x, const double *y, int length, double *dots,
                     size_t stride) {
  double with_x = 0, with_y = 0;
#pragma omp simd reduction(+ : with_x, with_y) simdlen(16)
  for (int i = 0; i < length; i++) {
    with_x += a[i] * x[i];
    with_y += a[i] * y[i];
  }
  dots[0] += with_x;
  dots[stride] += with_y;
}

void project_on_basis(const System *system, const double *basis, int count, const double *w,
                      double complex *dots) {
  double *sums = (double *)dots;
  size_t stride = system->vector_count * system->length;
  memset(dots, 0, (2 * count + 1) * sizeof *dots);
#pragma omp parallel for reduction(+ : sums[:4 * count + 2]) if (system->length > MIN_THREADED_LENGTH)
  for (size_t first = system->first; first < system->end; first += TILE) {
    int length = (int)MIN(TILE, system->end - first);
    const double *x[2] = {w + first, count ? basis + (count - 1) * stride + first : w + first};
    double norms[2] = {0, 0}, rotated[2][TILE]; /* -i x */
    add_dots(x[0], x[0], x[0], length, norms, 1);
    sums[0] += norms[0];
    for (int side = 0; system->component_count == 2 && side < 2; side++) {
      for (int i = 0; i < length; i += 2) {
        rotated[side][i] = x[side][i + 1];
        rotated[side][i + 1] = -x[side][i];
      }
    }
    for (size_t j = 0; j < (size_t)count; j++) {
      const double *vector = basis + j * stride + first;
      add_dots(vector, x[0], x[1], length, sums + 2 * (1 + j), 2 * (size_t)count);
      if (system->component_count == 2)
        add_dots(vector, rotated[0], rotated[1], length, sums + 2 * (1 + j) + 1, 2 * (size_t)count);
    }
  }
}

void combine_basis(const System *system, const double *basis, int count,
                   const double complex *weights, const double *start, double scale, double *w) {
#pragma omp parallel for if (system->length > MIN_THREADED_LENGTH)
  for (size_t first = 0; first < system->length; first += TILE) {
    int length = (int)MIN(TILE, system->length - first);
    double sum[TILE];
    for (int i = 0; i < length; i++)
      sum[i] = start ? start[first + i] : 0;
    for (size_t j = 0; j < (size_t)count; j++) {
      const double *vector = basis + j * system->vector_count * system->length + first;
      double re = creal(weights[j]), im = cimag(weights[j]);
      for (int i = 0; system->component_count == 1 && i < length; i++)
        sum[i] += re * vector[i];
      for (int i = 0; system->component_count == 2 && i < length; i += 2) {
        sum[i] += re * vector[i] - im * vector[i + 1];
        sum[i + 1] += re * vector[i + 1] + im * vector[i];
      }
    }
    for (int i = 0; i < length; i++)
      w[first + i] = scale * sum[i];
  }
}
