/* What the formulations need to know of the closed bodies. Nothing here is collective. */
#ifndef PHYSICS_SOLIDS_H
#define PHYSICS_SOLIDS_H

#include "mesh/mesh.h"

/* A lower bound on the wavenumber at which the inside of any body first resonates; infinite if
 * there are only screens. */
Status bound_first_resonance(const Mesh *mesh, double *wavenumber);

/* The solid that each triangle bounds. The wall of a cavity has the number of what surrounds it. */
Status number_solids(const Mesh *mesh, Index **solid, Pool *pool);

#endif
