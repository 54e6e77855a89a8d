/* A vector against the first `count` vectors of a basis, on all threads. Basis vectors are
 * `vector_count` lengths apart. */
#ifndef SOLVER_BASIS_H
#define SOLVER_BASIS_H

#include <complex.h>
#include <stddef.h>

/* A set of vectors is stored one after another. A complex number is two adjacent doubles. */
typedef struct {
  size_t length; /* the doubles of one vector */
  int component_count, vector_count;
  size_t first, end; /* the doubles of a vector that this rank counts in a dot product */
  void *context;
  void (*apply)(void *context, const double *x, double *y); /* to all vectors */
  void (*precondition)(void *context, double *x);           /* likewise, in place */
  /* Over the ranks. Every decision follows from its results, so all ranks decide alike. */
  void (*sum)(void *context, double *values, size_t count);
  void (*progress)(void *context, double residual);
} System;

/* dots = w^H w, then basis^H w, then basis^H times its last vector; over this rank's part. */
void project_on_basis(const System *system, const double *basis, int count, const double *w,
                      double complex *dots);

/* w = scale * (start + basis weights). `start` may be w, or NULL for zero. */
void combine_basis(const System *system, const double *basis, int count,
                   const double complex *weights, const double *start, double scale, double *w);

#endif
