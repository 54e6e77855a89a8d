/* Preconditioned GMRES on a distributed product. */
#ifndef SOLVER_DISTRIBUTED_H
#define SOLVER_DISTRIBUTED_H

#include "product/product.h"

/* GMRES restarts only when its basis would exceed the memory, or become slower than a product. */
enum { MIN_RESTART = 20, MAX_RESTART = 300 };

/* A q = b, where A is the sum of the domains' matrices. Vectors are whole on every rank. */
typedef struct {
  const minibem_settings *settings;
  const double *b;
  const double *incident; /* if set, b is the first domain's product with it, less the second's */
  double *q, *residual;
  bool is_profiled; /* it marks its iterations with MPI_Pcontrol, and measures its products */
  /* If set, it is called after each product of the iterations, with the rank's own rows. */
  void (*observe)(void *observer, const double *x, const double *y);
  void *observer;
  double cancellation; /* a result: by how much the terms of A q cancel */
} LinearSolve;

/* Sets the run's iterations, residual and times. MINIBEM_OK does not mean that it converged. */
Status solve_distributed(Product *product, LinearSolve *request, minibem_run *run);

#endif
