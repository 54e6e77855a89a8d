/* The equation of each acoustic problem; docs/mathematics.md derives them.
 *
 * The pressure is the incident one plus the potential of the trial space. Inside a body that sum
 * must vanish, and the test space takes it there, as it comes to the surface. */
#ifndef PHYSICS_FORMULATION_H
#define PHYSICS_FORMULATION_H

#include "physics/discretization.h"

typedef struct {
  const char *name;
  double cancellation; /* a guess of how much the terms of A q cancel, or 0 */
  bool scattered;      /* the unknowns are those of the scattered pressure, not of the total */
  double inner_factor; /* of the second domain's potential, to give the pressure in the bodies */
} Formulation;

/* Defines one of the plain operators as the matrix. Its entries are means, and its D is -D. */
Status define_operator(Discretization *bem, minibem_operator_kind kind, double wavenumber);

/* Defines the problem's matrix. `pool` must last as long as that is used. */
Status formulate(Formulation *formulation, Discretization *bem, const minibem_problem *problem,
                 double wavenumber, Pool *pool);

/* Tightens `tolerance` for bodies that are much smaller than the wavelength. */
Status tighten_for_small_bodies(const Mesh *mesh, const minibem_problem *problem, double wavenumber,
                                double *tolerance);

#endif
