/* Products straight from the integrals, in double precision and with no stored matrix. They suit a
 * matrix of few rows or few columns. Vectors are whole on every rank, and `integral` need not be
 * prepared. */
#ifndef PHYSICS_DIRECT_H
#define PHYSICS_DIRECT_H

#include "integrals/integral.h"
#include "runtime/context.h"

/* y = A x */
Status multiply_directly(const ParallelContext *context, Integral integral, Box scene,
                         int vector_count, const double *x, double *y);

/* With W[w][i] what trial function i takes of exp(i waves[w] . x): y is [vector][wave] = W x or, if
 * x is NULL, W itself. */
Status integrate_plane_waves(const ParallelContext *context, Integral integral, Box scene,
                             Index count, const Vec3 *waves, int vector_count, const double *x,
                             double *y);

#endif
