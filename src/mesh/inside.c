/* A ray rises along z from each point. Its winding number counts 1 for each closed triangle through
 * which it leaves a solid, and -1 for each through which it enters one.
 *
 * x and y are rounded to integers, so that the side of an edge on which a ray passes is exact. A
 * ray through an edge or a vertex is moved by (e, e^2) for a vanishing e. It then crosses exactly
 * one of the triangles that meet there or, at a silhouette, two that cancel or none. */
#include "mesh/inside.h"

#include "mesh/raw_mesh.h"
#include "mesh/triangle_tree.h"

#include <stdlib.h>

/* For at most this many points, testing every triangle is faster than building a tree. */
enum { MAX_DIRECT_POINTS = 16 };

typedef struct {
  TriangleTree tree;
  Vec3 origin;
  double scale;  /* from lengths to integers */
  double margin; /* a length above all rounding errors */
} RayCaster;

typedef struct {
  int64_t xy[2];
  double z;
} GridPoint;

static GridPoint round_to_grid(const RayCaster *caster, Vec3 point) {
  Vec3 offset = vec3_scale(caster->scale, vec3_sub(point, caster->origin));
  return (GridPoint){{(int64_t)offset.x, (int64_t)offset.y}, point.z};
}

static int cross_triangle(const RayCaster *caster, const TreeItem *item, Vec3 point) {
  GridPoint corner[3], start = round_to_grid(caster, point);
  for (int k = 0; k < 3; k++)
    corner[k] = round_to_grid(caster, item->corners[k]);
  int turns = 0;
  double height = 0; /* of the triangle above the point, times twice its signed area in the plane */
  for (int k = 0; k < 3; k++) {
    const int64_t *a = corner[(k + 1) % 3].xy, *b = corner[(k + 2) % 3].xy;
    int64_t dx = b[0] - a[0], dy = b[1] - a[1];
    __int128 area = (__int128)dx * (start.xy[1] - a[1]) - (__int128)dy * (start.xy[0] - a[0]);
    __int128 side = area ? area : dy ? -dy : dx;
    turns += (side > 0) - (side < 0);
    if (abs(turns) != k + 1)
      return 0;
    height += (double)area * (corner[k].z - start.z);
  }
  return height * turns > 0 ? item->sign * turns / 3 : 0;
}

/* The largest error in a b, if those in a and b are at most `a_error` and `b_error`. */
static double bound_product_error(double a, double a_error, double b, double b_error) {
  return fabs(a) * b_error + fabs(b) * a_error + a_error * b_error;
}

/* cross_triangle in interval arithmetic. Returns true if that proves that the result for every
 * triangle of the node is *crossing times its sign. */
static bool cross_all_triangles(const RayCaster *caster, const TreeNode *node, Vec3 point,
                                int *crossing) {
  Vec3 centre[3], radius[3], margin = {caster->margin, caster->margin, caster->margin};
  for (int k = 0; k < 3; k++) {
    Box box = node->corners[k];
    centre[k] = vec3_sub(get_box_centre(box), point);
    radius[k] = vec3_add(vec3_scale(0.5, vec3_sub(box.high, box.low)), margin);
  }
  int positive_count = 0, negative_count = 0;
  double height = 0, height_error = 0;
  for (int k = 0; k < 3; k++) {
    int a = (k + 1) % 3, b = (k + 2) % 3;
    double area = centre[a].x * centre[b].y - centre[a].y * centre[b].x;
    double error = bound_product_error(centre[a].x, radius[a].x, centre[b].y, radius[b].y) +
                   bound_product_error(centre[a].y, radius[a].y, centre[b].x, radius[b].x);
    positive_count += area > error;
    negative_count += area < -error;
    height += area * centre[k].z;
    height_error += bound_product_error(area, error, centre[k].z, radius[k].z);
  }
  int turn = positive_count / 3 - negative_count / 3;
  *crossing = height * turn > 0 ? turn : 0;
  return (positive_count && negative_count) || (turn && fabs(height) > height_error);
}

/* A body wholly above the point is skipped: its crossings would cancel. */
static Index cross_node(const RayCaster *caster, Index index, Vec3 point) {
  const TreeNode *node = &caster->tree.nodes[index];
  if (node->min_body_bottom > point.z ||
      box_distance(node->box, (Box){point, {point.x, point.y, INFINITY}}) > caster->margin)
    return 0;
  int turn = 0;
  if (cross_all_triangles(caster, node, point, &turn) &&
      (!turn || node->max_body_bottom <= point.z))
    return turn * node->sign_sum;
  if (node->children[0])
    return cross_node(caster, node->children[0], point) +
           cross_node(caster, node->children[1], point);
  Index sum = 0;
  const TreeItem *items = caster->tree.items + node->first_item;
  for (Index i = 0; i < node->item_count; i++)
    sum += items[i].body_bottom <= point.z ? cross_triangle(caster, &items[i], point) : 0;
  return sum;
}

static bool box_contains(Box box, Vec3 point) {
  return point.x >= box.low.x && point.x <= box.high.x && point.y >= box.low.y &&
         point.y <= box.high.y && point.z >= box.low.z && point.z <= box.high.z;
}

double get_surface_margin(const Mesh *mesh) { return 16 * get_double_rounding(mesh->box); }

Status compute_winding_numbers(const Mesh *mesh, int64_t count, const Vec3 *points,
                               Index *winding) {
  int64_t ray_count = 0;
  for (int64_t i = 0; i < count; i++) {
    winding[i] = 0;
    ray_count += box_contains(mesh->box, points[i]);
  }
  SCOPED_POOL(scratch);
  RayCaster caster = {.origin = mesh->box.low,
                      .scale = 0x1p52 / box_diameter(mesh->box),
                      .margin = get_surface_margin(mesh)};
  Index leaf_size = ray_count > MAX_DIRECT_POINTS ? TREE_LEAF_SIZE : mesh->triangle_count;
  if (!ray_count || build_triangle_tree(mesh, leaf_size, &caster.tree, &scratch))
    return pool_status(&scratch);
#pragma omp parallel for schedule(dynamic, 256)
  for (int64_t i = 0; i < count; i++)
    if (box_contains(mesh->box, points[i]))
      winding[i] = cross_node(&caster, 0, points[i]);
  return pool_status(&scratch);
}

Status mesh_encloses(const Mesh *mesh, int64_t count, const Vec3 *points, bool *inside) {
  SCOPED_POOL(scratch);
  Index *winding = pool_alloc(&scratch, count, sizeof *winding);
  Status status =
      winding ? compute_winding_numbers(mesh, count, points, winding) : pool_status(&scratch);
  for (int64_t i = 0; winding && i < count; i++)
    inside[i] = winding[i] > 0;
  return status;
}
