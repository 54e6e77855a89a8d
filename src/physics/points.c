/* Where the points of a field lie. */
#include "mesh/inside.h"
#include "physics/field.h"

/* A point this close to a closed surface, relative to the mesh's size, was meant to be on it. */
static const double ON_SURFACE = 2e-7;

/* The triangle's normal times the angle that it fills about the point, if that lies on it. */
static Vec3 get_weighted_normal(const Element *triangle, Vec3 point, double max_distance) {
  Vec3 normal = vec3_unit(element_normal(triangle));
  bool on = fabs(vec3_dot(normal, vec3_sub(point, triangle->corner[0]))) <= max_distance &&
            box_distance(element_box(triangle), (Box){point, point}) <= max_distance;
  double angle = M_PI;
  for (int k = 0; on && k < 3; k++) {
    Vec3 edge = vec3_unit(element_edge(triangle, k, k + 1));
    Vec3 offset = vec3_sub(point, triangle->corner[k]);
    on = vec3_dot(offset, vec3_cross(edge, normal)) <= max_distance;
    if (vec3_norm(offset) <= max_distance)
      angle = acos(vec3_dot(edge, vec3_unit(element_edge(triangle, k, k + 2))));
  }
  return vec3_scale(on ? angle : 0, normal);
}

/* The sum of those over the closed triangles of a cluster. */
static Vec3 sum_outward_normals(const ClusterTree *tree, int level, int64_t first, Vec3 point,
                                double max_distance) {
  const Space *space = &tree->space;
  Vec3 sum = {0, 0, 0};
  if (first >= space->count ||
      box_distance(cluster_at(tree, level, (Index)first)->box, (Box){point, point}) > max_distance)
    return sum;
  if (level > 0)
    return vec3_add(
        sum_outward_normals(tree, level - 1, first, point, max_distance),
        sum_outward_normals(tree, level - 1, first + cluster_size(level - 1), point, max_distance));
  for (Index i = (Index)first; i < MIN(first + LEAF, space->count); i++) {
    const Index *support = NULL;
    for (Index e = space_support(space, i, &support); e-- > 0;) {
      Element triangle = space_element(space, support[e]);
      if (space->mesh->closed[support[e]])
        sum = vec3_add(sum, get_weighted_normal(&triangle, point, max_distance));
    }
  }
  return sum;
}

Vec3 move_off_surface(const Discretization *bem, Vec3 point) {
  double max_distance = ON_SURFACE * box_diameter(bem->mesh->box);
  Vec3 out = sum_outward_normals(&bem->tree[TRIAL], bem->tree[TRIAL].top, 0, point, max_distance);
  return vec3_norm(out) > 0 ? vec3_add(point, vec3_scale(3 * max_distance, vec3_unit(out))) : point;
}

Status classify_points(Discretization *bem, const minibem_problem *problem) {
  if (bem->points.is_classified)
    return MINIBEM_OK;
  Pool *pool = &bem->pool;
  Index count = (Index)problem->point_count;
  Vec3 *points = pool_alloc(pool, count, sizeof *points);
  Index *origin = pool_alloc(pool, count, sizeof *origin);
  bool *inside = pool_alloc(pool, count, sizeof *inside);
  Status status = pool_status(pool);
#pragma omp parallel for schedule(dynamic, 256)
  for (Index i = 0; i < (status ? 0 : count); i++)
    points[i] = move_off_surface(bem, vec3_from(problem->points + 3 * (size_t)i));
  if (!status)
    status = mesh_encloses(bem->mesh, count, points, inside);
  for (int side = OUTSIDE; !status && side <= INSIDE; side++) {
    Space space = {{{BASIS_P0, 1}}, .points = points, .origin = origin};
    for (Index i = 0; i < count; i++)
      if (inside[i] == side)
        origin[space.count++] = i;
    origin += space.count;
    if (space.count > 0)
      status = cluster_tree_build(&bem->points.tree[side], space, pool);
  }
  status = synchronize_status(bem->context->comm, status);
  bem->points.is_classified = !status;
  return status;
}
