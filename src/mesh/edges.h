/* The edges of a mesh. Use 3 t + k of an edge runs from corner k of triangle t to the next. */
#ifndef MESH_EDGES_H
#define MESH_EDGES_H

#include "mesh/mesh.h"
#include "mesh/table.h"

/* Edges are numbered in the order of their first uses. */
typedef struct {
  Index count;
  Index *of_use;
  Index *first_use, *next_use; /* of each edge; and after each use, or NONE */
  Index (*ends)[2];
} Edges;

Status edges_find(Edges *edges, const Mesh *mesh, Pool *pool);

static inline bool is_open_edge(const Edges *edges, Index edge) {
  return edges->next_use[edges->first_use[edge]] == NONE;
}

static inline bool edges_has_two_uses(const Edges *edges, Index edge) {
  Index second = edges->next_use[edges->first_use[edge]];
  return second != NONE && edges->next_use[second] == NONE;
}

static inline double edges_length(const Edges *edges, const Mesh *mesh, Index edge) {
  return vec3_distance(mesh->vertices[edges->ends[edge][0]], mesh->vertices[edges->ends[edge][1]]);
}

static inline Vec3 edges_middle(const Edges *edges, const Mesh *mesh, Index edge) {
  return vec3_between(mesh->vertices[edges->ends[edge][0]], mesh->vertices[edges->ends[edge][1]],
                      0.5);
}

#endif
