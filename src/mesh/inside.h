/* Which points lie inside the bodies. */
#ifndef MESH_INSIDE_H
#define MESH_INSIDE_H

#include "mesh/mesh.h"

/* inside[i] tells whether points[i] lies in the solid of a closed body. A cavity is not solid, and
 * an open screen encloses nothing. A point on the surface may count either way. */
Status mesh_encloses(const Mesh *mesh, int64_t count, const Vec3 *points, bool *inside);

/* The number of solids around each point. */
Status compute_winding_numbers(const Mesh *mesh, int64_t count, const Vec3 *points, Index *winding);

/* A point at this distance from a triangle is found on its correct side. */
double get_surface_margin(const Mesh *mesh);

#endif
