#include "mesh/bisect.h"

#include <string.h>

/* Lengths this close count as equal, so that rounding cannot decide between them. */
static const double SAME_LENGTH = 1 + 1e-6;

/* One pass halves the edges whose excess over their limit is above this share of the worst. Each is
 * then nearly the longest of its triangles, whose angles therefore stay open. */
static const double LONG_FRACTION = 0.77;

static void add_child(const Mesh *mesh, Index parent, Index a, Index b, Index c, Mesh *fine) {
  Index t = fine->triangle_count++;
  memcpy(fine->triangles[t], (Index[]){a, b, c}, sizeof *fine->triangles);
  fine->body[t] = mesh->body[parent];
  fine->group[t] = mesh->group[parent];
  fine->closed[t] = mesh->closed[parent];
}

/* middle[k] halves the edge from corner k, or is NONE. */
static void split(const Mesh *mesh, Index t, const Index middle[3], Mesh *fine) {
  int cuts = (middle[0] != NONE) + (middle[1] != NONE) + (middle[2] != NONE);
  int k = 0; /* the edge that differs from the other two, if any, runs from a to b */
  while (cuts % 3 && k < 2 && (middle[k] != NONE) != (cuts == 1))
    k++;
  const Index *corner = mesh->triangles[t];
  Index a = corner[k], b = corner[(k + 1) % 3], c = corner[(k + 2) % 3];
  Index ab = middle[k], bc = middle[(k + 1) % 3], ca = middle[(k + 2) % 3];
  if (cuts == 0) {
    add_child(mesh, t, a, b, c, fine);
  } else if (cuts == 1) {
    add_child(mesh, t, a, ab, c, fine);
    add_child(mesh, t, ab, b, c, fine);
  } else if (cuts == 2) {
    const Vec3 *at = fine->vertices;
    bool from_a = vec3_distance(at[a], at[bc]) <= SAME_LENGTH * vec3_distance(at[b], at[ca]);
    add_child(mesh, t, a, b, from_a ? bc : ca, fine);
    add_child(mesh, t, from_a ? a : b, bc, ca, fine);
    add_child(mesh, t, ca, bc, c, fine);
  } else {
    add_child(mesh, t, a, ab, ca, fine);
    add_child(mesh, t, ab, b, bc, fine);
    add_child(mesh, t, ca, bc, c, fine);
    add_child(mesh, t, ab, bc, ca, fine);
  }
}

Status mesh_bisect(const Mesh *mesh, const Edges *edges, const bool *marked, Mesh *fine) {
  *fine = *mesh;
  fine->pool = (Pool){0};
  fine->repairs = "";
  fine->fault_count = 0;
  SCOPED_POOL(scratch);
  Index *middle = pool_alloc(&scratch, edges->count, sizeof *middle);
  if (!middle)
    return pool_status(&scratch);
  Index vertices = mesh->vertex_count;
  for (Index e = 0; e < edges->count; e++)
    middle[e] = !marked || marked[e] ? vertices++ : NONE;
  int64_t triangles = mesh->triangle_count;
  for (Index use = 0; use < 3 * mesh->triangle_count; use++)
    triangles += middle[edges->of_use[use]] != NONE;
  Status status = mesh_check_size((double)triangles, MESH_LIMIT);
  if (status || (status = mesh_allocate(fine, vertices, (Index)triangles)))
    return status;
  memcpy(fine->vertices, mesh->vertices, mesh->vertex_count * sizeof(Vec3));
  for (Index e = 0; e < edges->count; e++)
    if (middle[e] != NONE)
      fine->vertices[middle[e]] = edges_middle(edges, mesh, e);
  fine->triangle_count = 0;
  for (Index t = 0; t < mesh->triangle_count; t++) {
    const Index *edge = edges->of_use + (size_t)3 * t;
    split(mesh, t, (Index[]){middle[edge[0]], middle[edge[1]], middle[edge[2]]}, fine);
  }
  return MINIBEM_OK;
}

/* Marks the much longer sides of a triangle with a marked one. That grades the mesh. */
static void mark_longer_sides(const Mesh *mesh, const Edges *edges, bool *marked) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Index use = 0; use < 3 * mesh->triangle_count; use++) {
      Index edge = edges->of_use[use];
      for (int k = 0; k < 3 && marked[edge]; k++) {
        Index side = edges->of_use[use - use % 3 + k];
        if (!marked[side] &&
            LONG_FRACTION * edges_length(edges, mesh, side) > edges_length(edges, mesh, edge))
          changed = marked[side] = true;
      }
    }
  }
}

static double excess(const Mesh *mesh, const Edges *edges, const double *size, Index edge) {
  return edges_length(edges, mesh, edge) /
         fmin(size[edges->ends[edge][0]], size[edges->ends[edge][1]]);
}

/* Leaves `fine` empty if no edge is too long. */
static Status bisect_worst(const Mesh *mesh, Sizing sizing, Mesh *fine) {
  SCOPED_POOL(scratch);
  Edges edges;
  edges_find(&edges, mesh, &scratch);
  bool *marked = pool_alloc(&scratch, edges.count, sizeof *marked);
  const double *size = compute_vertex_sizes(mesh, &edges, sizing, &scratch);
  if (!marked || !size)
    return pool_status(&scratch);
  double worst = 0;
  for (Index e = 0; e < edges.count; e++)
    worst = fmax(worst, excess(mesh, &edges, size, e));
  for (Index e = 0; e < edges.count; e++)
    marked[e] = excess(mesh, &edges, size, e) > fmax(SAME_LENGTH, LONG_FRACTION * worst);
  mark_longer_sides(mesh, &edges, marked);
  return worst > SAME_LENGTH ? mesh_bisect(mesh, &edges, marked, fine) : MINIBEM_OK;
}

Status mesh_shorten(const Mesh *mesh, Sizing sizing, int64_t max_triangles, Mesh *fine) {
  *fine = (Mesh){0};
  for (;; mesh = fine) {
    Mesh finer = {0};
    Status status = bisect_worst(mesh, sizing, &finer);
    if (!status && !finer.triangle_count)
      return MINIBEM_OK;
    mesh_free(fine);
    *fine = finer;
    if (status || (status = mesh_check_size(fine->triangle_count, max_triangles)))
      return status;
  }
}

/* The pieces are at best equilateral, and a needle needs at least one for each length. */
double mesh_shortened_count(const Mesh *mesh, double limit) {
  double count = 0;
  for (Index t = 0; t < mesh->triangle_count; t++)
    count += fmax(mesh_area(mesh, t) / (sqrt(3) / 4 * limit * limit),
                  ceil(mesh_longest_side(mesh, t) / limit));
  return count;
}
