#include "physics/solids.h"

#include "integrals/element.h"

/* Of a body's closed triangles. A cavity's volume is negative. */
typedef struct {
  Box box;
  double volume;
} Extent;

static Extent *compute_extents(const Mesh *mesh, Pool *pool) {
  Extent *extents = pool_alloc(pool, mesh->body_count, sizeof *extents);
  for (Index body = 0; extents && body < mesh->body_count; body++)
    extents[body].box = box_empty();
  for (Index t = 0; extents && t < mesh->triangle_count; t++) {
    if (!mesh->closed[t])
      continue;
    Element triangle = element_of(mesh, t);
    Extent *extent = &extents[mesh->body[t]];
    extent->box = box_union(extent->box, element_box(&triangle));
    extent->volume +=
        vec3_dot(vec3_sub(triangle.corner[0], mesh->box.low), element_normal(&triangle)) / 6;
  }
  return extents;
}

/* No body resonates sooner than its bounding box, or than a ball of its volume (Faber and Krahn).
 */
Status bound_first_resonance(const Mesh *mesh, double *wavenumber) {
  SCOPED_POOL(pool);
  const Extent *extents = compute_extents(mesh, &pool);
  *wavenumber = INFINITY;
  for (Index body = 0; extents && body < mesh->body_count; body++) {
    Vec3 side = vec3_sub(extents[body].box.high, extents[body].box.low);
    double of_box = vec3_norm((Vec3){1 / side.x, 1 / side.y, 1 / side.z});
    double of_ball = cbrt(4 * M_PI / 3 / fabs(extents[body].volume));
    *wavenumber = fmin(*wavenumber, M_PI * fmax(of_box, of_ball));
  }
  return pool_status(&pool);
}

/* It is correct to join too many, so with any cavity all bodies form one solid. */
Status number_solids(const Mesh *mesh, Index **solid, Pool *pool) {
  Extent *extents = compute_extents(mesh, pool);
  *solid = pool_alloc(pool, mesh->triangle_count, sizeof **solid);
  bool has_cavity = false;
  for (Index body = 0; extents && body < mesh->body_count; body++)
    has_cavity |= extents[body].volume < 0;
  for (Index t = 0; *solid && t < mesh->triangle_count; t++)
    (*solid)[t] = has_cavity ? 0 : mesh->body[t];
  pool_release(pool, extents);
  return pool_status(pool);
}
