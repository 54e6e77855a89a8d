/* Which faults of a mesh stop which problem. Each refusal names the place. Nothing here is
 * collective, and the mesh is one that has not been refined. */
#ifndef MESH_VALIDATION_H
#define MESH_VALIDATION_H

#include "mesh/mesh.h"

Status mesh_fits_problem(const Mesh *mesh, const minibem_problem *problem, bool refine);

/* Every triangle must part a solid from the medium. `user` is what needs that. */
Status mesh_is_solid(const Mesh *mesh, const char *user);

/* Returns MINIBEM_INVALID, and adds any place at which surfaces touch to the present message. */
Status append_contact_hint(const Mesh *mesh);

#endif
