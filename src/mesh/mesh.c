#include "mesh/mesh.h"

Status mesh_check_size(double triangles, int64_t max_triangles) {
  int64_t limit = MIN(max_triangles, MESH_LIMIT);
  if (triangles <= (double)limit)
    return MINIBEM_OK;
  return set_error(MINIBEM_NO_RESOURCES, "%.15g triangles are too many: at most %lld fit in %s",
                   triangles, (long long)limit, limit == MESH_LIMIT ? "a mesh" : "memory");
}

Status mesh_allocate(Mesh *mesh, Index vertices, Index triangles) {
  mesh->vertex_count = vertices;
  mesh->triangle_count = triangles;
  mesh->vertices = pool_alloc(&mesh->pool, vertices, sizeof *mesh->vertices);
  mesh->triangles = pool_alloc(&mesh->pool, triangles, sizeof *mesh->triangles);
  mesh->body = pool_alloc(&mesh->pool, triangles, sizeof *mesh->body);
  mesh->group = pool_alloc(&mesh->pool, triangles, sizeof *mesh->group);
  mesh->closed = pool_alloc(&mesh->pool, triangles, sizeof *mesh->closed);
  return pool_status(&mesh->pool);
}

void mesh_free(Mesh *mesh) {
  pool_free(&mesh->pool);
  *mesh = (Mesh){0};
}

double mesh_longest_edge(const Mesh *mesh) {
  double longest = 0;
#pragma omp parallel for reduction(max : longest)
  for (Index t = 0; t < mesh->triangle_count; t++)
    longest = fmax(longest, mesh_longest_side(mesh, t));
  return longest;
}

Index mesh_worst_triangle(const Mesh *mesh) {
  Index worst = 0;
  float max_aspect = 0; /* in single precision, so that rounding errors do not break a tie */
  for (Index t = 0; t < mesh->triangle_count; t++) {
    float aspect = (float)mesh_aspect(mesh, t);
    worst = aspect > max_aspect ? t : worst;
    max_aspect = MAX(max_aspect, aspect);
  }
  return worst;
}
