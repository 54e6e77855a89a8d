/* Restarted GMRES, preconditioned on the right, for several right-hand sides. Each has a Krylov
 * space of its own, and all share each product. */
#ifndef SOLVER_GMRES_H
#define SOLVER_GMRES_H

#include "base/pool.h"
#include "solver/basis.h"

typedef struct {
  double tolerance; /* for |b - A x| / |b|; if it is 0, all iterations run */
  int max_iterations, restart;

  /* Results, each the worst over the right-hand sides: */
  int iterations;
  double residual; /* recomputed */
  double *history; /* [iterations + 1] */
} Gmres;

typedef struct Krylov Krylov;

/* Takes all the memory that a solve needs. The result is NULL if the pool has failed. */
Krylov *create_gmres(const System *system, Gmres *gmres, Pool *pool);

/* Sets x, and r = b - A x. It may stop short of the tolerance. */
void solve_gmres(Krylov *krylov, const double *b, double *x, double *r);

#endif
