/* The sequence of a solve: define, assemble, verify, iterate, and compute the results. */
#ifndef DRIVER_SOLVE_H
#define DRIVER_SOLVE_H

#include "physics/discretization.h"

/* MINIBEM_INVALID leaves the results of the best solution that was found. A trial solve, which only
 * guides refinement, is neither profiled nor measured. */
Status solve_problem(Discretization *bem, const minibem_problem *problem, double wavenumber,
                     bool is_trial, minibem_run *run);

/* Sets the sizes that a solve of `problem`, whose matrix is defined, is expected to have. With many
 * right-hand sides the Krylov bases dominate, so it counts the iterations of a rough solve of one.
 */
Status estimate_solve(const Discretization *bem, const minibem_problem *problem, double wavenumber,
                      minibem_run *run);

#endif
