/* Conforming refinement of the flat facets. The original mesh must outlive `fine`. Call mesh_free
 * on `fine` after any status. */
#ifndef MESH_BISECT_H
#define MESH_BISECT_H

#include "mesh/edges.h"

typedef struct {
  double longest;     /* anywhere */
  const bool *driven; /* of each group: the field varies with the size of this one */
} Sizing;

/* For each vertex, the longest edge that may end there. NULL if the pool has failed. */
double *compute_vertex_sizes(const Mesh *mesh, const Edges *edges, Sizing sizing, Pool *pool);

/* Halves the marked edges, or all if `marked` is NULL. A triangle with m such edges becomes m + 1,
 * which stand in its place in the list. Of four, those at corners 0, 1 and 2 come first. */
Status mesh_bisect(const Mesh *mesh, const Edges *edges, const bool *marked, Mesh *fine);

/* Halves edges until none is longer than compute_vertex_sizes allows. Leaves `fine` empty if none
 * was. */
Status mesh_shorten(const Mesh *mesh, Sizing sizing, int64_t max_triangles, Mesh *fine);

/* About the fewest triangles that mesh_shorten can make. */
double mesh_shortened_count(const Mesh *mesh, double limit);

#endif
