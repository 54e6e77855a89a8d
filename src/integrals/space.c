#include "integrals/space.h"

#include <string.h>

Vec3 space_centre(const Space *space, Index i) {
  if (is_p1_function(space, i))
    return space->mesh->vertices[space->origin[i] - space->mesh->triangle_count];
  Element element = space_element(space, space->origin[i]);
  return element_centroid(&element);
}

double space_measure(const Space *space, Index i) {
  if (is_p1_function(space, i))
    return space->stars.integral[space->origin[i] - space->mesh->triangle_count];
  Element element = space_element(space, space->origin[i]);
  return element_area(&element);
}

static void find_stars(Stars *stars, const Mesh *mesh, Pool *pool) {
  Index *first = pool_alloc(pool, mesh->vertex_count + 2, sizeof(Index));
  *stars = (Stars){first, pool_alloc(pool, mesh->triangle_count, sizeof(Index[3])),
                   pool_alloc(pool, mesh->vertex_count, sizeof(double))};
  if (pool->failed)
    return;
  for (Index t = 0; t < mesh->triangle_count; t++) {
    Element triangle = element_of(mesh, t);
    for (int k = 0; k < 3; k++) {
      first[mesh->triangles[t][k] + 2]++;
      stars->integral[mesh->triangles[t][k]] += element_area(&triangle) / 3;
    }
  }
  for (Index v = 0; v < mesh->vertex_count; v++)
    first[v + 2] += first[v + 1];
  for (Index t = 0; t < mesh->triangle_count; t++)
    for (int k = 0; k < 3; k++)
      stars->triangles[first[mesh->triangles[t][k] + 1]++] = t;
}

Status space_create(Space *space, Pool *pool) {
  const Mesh *mesh = space->mesh;
  Index first = space_has(space, BASIS_P0) ? 0 : mesh->triangle_count;
  Index end = mesh ? mesh->triangle_count : space->count;
  if (mesh && space_has(space, BASIS_P1)) {
    end += mesh->vertex_count;
    find_stars(&space->stars, mesh, pool);
  }
  Index *origin = pool_alloc(pool, end - first, sizeof *origin);
  if (pool->failed)
    return pool_status(pool);
  for (Index i = first; i < end; i++)
    origin[i - first] = i;
  return space_select(space, origin, end - first, pool);
}

Status space_select(Space *space, Index *origin, Index count, Pool *pool) {
  space->origin = origin;
  space->count = count;
  if (!space->mesh || !space_has(space, BASIS_P1))
    return MINIBEM_OK;
  size_t origins = (size_t)space->mesh->triangle_count + space->mesh->vertex_count;
  space->place = pool_alloc(pool, origins, sizeof(Index));
  if (!space->place)
    return pool_status(pool);
  memset(space->place, -1, origins * sizeof(Index));
  for (Index i = 0; i < count; i++)
    space->place[origin[i]] = i;
  return MINIBEM_OK;
}
