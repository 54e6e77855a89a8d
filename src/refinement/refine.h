/* Solves a problem on a mesh that is as fine as its answer needs. */
#ifndef REFINEMENT_REFINE_H
#define REFINEMENT_REFINE_H

#include "physics/discretization.h"

typedef struct {
  const Mesh *given;
  Mesh mesh; /* the job's present one, or empty if that is the given one */
} Refinement;

/* Refines only if the job's settings say so. The mesh depends on nothing but the problem, the
 * wavenumber and the accuracy. */
Status refine_and_solve(Refinement *refinement, Discretization *bem, const minibem_problem *problem,
                        double wavenumber, minibem_run *run);

/* Goes only as far as the job's matrix, which lasts as long as `pool`. */
Status refine_and_define(Refinement *refinement, Discretization *bem,
                         const minibem_problem *problem, double wavenumber, Pool *pool);

/* Makes `fine` from `given`, or leaves it empty if that will do. `error` is its estimated relative
 * error, which exceeds the job's accuracy only if refinement has given up. Call mesh_free on `fine`
 * after any status. */
Status adapt_to_charges(const Discretization *bem, const Mesh *given,
                        const minibem_problem *problem, Mesh *fine, double *error);

#endif
