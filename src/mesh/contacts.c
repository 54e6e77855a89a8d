/* Triangles that cross or touch. A tree finds the candidate pairs. One triangle of each pair is
 * then clipped to a thin slab around the other, and what remains is where they meet. */
#include "mesh/repair_steps.h"
#include "mesh/triangle_tree.h"

enum { MIN_TASK_TRIANGLES = 4096 };
enum { PLANE_COUNT = 5, MAX_CORNERS = 3 << PLANE_COUNT }; /* if rounding doubled them each time */

/* Triangles touch within this fraction of the smaller one's size. That is less than the height of
 * any triangle between them. */
static const double CONTACT_FRACTION = 1e-9;

typedef struct {
  Mesh *mesh;
  const RawMesh *raw;
  TriangleTree tree;
  Table known;
  double rounding;   /* of double precision */
  Vec3 max_distance; /* the contact distance of the whole mesh */
} ContactSearch;

/* For each axis, the distance within which triangles in the boxes `a` and `b` touch. */
static Vec3 get_contact_distance(const ContactSearch *search, Box a, Box b, bool same_body) {
  double distance = CONTACT_FRACTION * MIN(box_diameter(a), box_diameter(b)) + search->rounding;
  Box overlap = {box_union((Box){a.low, a.low}, (Box){b.low, b.low}).high,
                 box_union((Box){a.high, a.high}, (Box){b.high, b.high}).low};
  return vec3_add((Vec3){distance, distance, distance},
                  same_body ? (Vec3){0} : get_format_rounding(search->raw, overlap));
}

/* The largest x . axis in the box from -extent to extent. */
static double project_extent(Vec3 extent, Vec3 axis) {
  return extent.x * fabs(axis.x) + extent.y * fabs(axis.y) + extent.z * fabs(axis.z);
}

static bool boxes_overlap(const Box *a, const Box *b, Vec3 margin) {
  return (a->low.x <= b->high.x + margin.x) & (b->low.x <= a->high.x + margin.x) &
         (a->low.y <= b->high.y + margin.y) & (b->low.y <= a->high.y + margin.y) &
         (a->low.z <= b->high.z + margin.z) & (b->low.z <= a->high.z + margin.z);
}

/* ---- Two triangles ---- */

/* Keeps the part of a polygon in which x . normal <= limit, and returns its corners. */
static int clip_polygon(const Vec3 *from, int count, Vec3 normal, double limit, Vec3 *to) {
  int kept = 0;
  for (int k = 0; k < count; k++) {
    Vec3 next = from[k + 1 < count ? k + 1 : 0];
    double here = vec3_dot(from[k], normal) - limit, there = vec3_dot(next, normal) - limit;
    if (here <= 0)
      to[kept++] = from[k];
    if ((here <= 0) != (there <= 0))
      to[kept++] = vec3_between(from[k], next, here / (here - there));
  }
  return kept;
}

static void test_pair(ContactSearch *search, Index a, Index b) {
  Mesh *mesh = search->mesh;
  Box boxes[2] = {mesh_box(mesh, a), mesh_box(mesh, b)};
  Vec3 distance = get_contact_distance(search, boxes[0], boxes[1], mesh->body[a] == mesh->body[b]);
  if (!boxes_overlap(&boxes[0], &boxes[1], distance))
    return;
  Vec3 origin = mesh_corner(mesh, b, 0);
  Vec3 normal = mesh_normal(mesh, b);
  Vec3 polygon[2][MAX_CORNERS];
  int count = 3;
  for (int k = 0; k < 3; k++)
    polygon[0][k] = vec3_sub(mesh_corner(mesh, a, k), origin);
  for (int k = 0; count > 0 && k < PLANE_COUNT; k++) {
    Vec3 outward =
        k < 3 ? vec3_cross(mesh_side(mesh, b, k), normal) : vec3_scale(k == 3 ? 1 : -1, normal);
    double limit = vec3_dot(outward, vec3_sub(mesh_corner(mesh, b, k % 3), origin));
    count = clip_polygon(polygon[k % 2], count, outward, limit + project_extent(distance, outward),
                         polygon[(k + 1) % 2]);
  }
  if (count == 0)
    return;
  Key key = edge_key(mesh->body[a], mesh->body[b]);
  key.c = get_conductor(mesh, true, a) != get_conductor(mesh, true, b);
  Vec3 at = vec3_between(polygon[PLANE_COUNT % 2][0], polygon[PLANE_COUNT % 2][count / 2], 0.5);
#pragma omp critical
  record_fault(mesh, &search->known, key, MINIBEM_CONTACT, vec3_add(origin, at), a, b);
}

static bool share_vertex(const Index *a, const Index *b) {
  bool shared = false;
  for (int n = 0; n < 9; n++)
    shared |= a[n / 3] == b[n % 3];
  return shared;
}

static void test_leaves(ContactSearch *search, const TreeNode *a, const TreeNode *b, Vec3 margin) {
  const Mesh *mesh = search->mesh;
  const TreeNode *nodes[2] = {a, b};
  Index triangles[2][TREE_LEAF_SIZE] = {{0}};
  Box boxes[2][TREE_LEAF_SIZE];
  int count[2] = {0, 0};
  for (int side = 0; side < 2; side++)
    for (Index i = 0; i < nodes[side]->item_count; i++) {
      Index t = search->tree.items[nodes[side]->first_item + i].triangle;
      triangles[side][count[side]] = t;
      boxes[side][count[side]] = mesh_box(mesh, t);
      count[side] += boxes_overlap(&boxes[side][count[side]], &nodes[!side]->box, margin);
    }
  for (int i = 0; i < count[0]; i++)
    for (int j = 0; j < (a == b ? i : count[1]); j++) {
      Index s = triangles[0][i], t = triangles[1][j];
      if (boxes_overlap(&boxes[0][i], &boxes[1][j], margin) &&
          !share_vertex(mesh->triangles[s], mesh->triangles[t]))
        test_pair(search, MIN(s, t), MAX(s, t));
    }
}

/* ---- Two nodes ---- */

static bool is_separating_axis(const TreeNode *a, const TreeNode *b, Vec3 axis, Vec3 margin) {
  double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
  for (int i = 0; i < 6; i++) {
    Box box = (i < 3 ? a : b)->corners[i % 3];
    double centre = vec3_dot(vec3_sub(get_box_centre(box), a->box.low), axis);
    double radius = project_extent(vec3_sub(box.high, box.low), axis) / 2;
    low[i / 3] = MIN(low[i / 3], centre - radius);
    high[i / 3] = MAX(high[i / 3], centre + radius);
  }
  return MAX(low[0] - high[1], low[1] - high[0]) > project_extent(margin, axis);
}

static double clamp_ratio(double numerator, double denominator) {
  return numerator <= 0 ? 0 : numerator >= denominator ? 1 : numerator / denominator;
}

/* The shortest vector from the segment p + s u to q + t v, for s and t in [0, 1]. */
static Vec3 get_segment_offset(Vec3 p, Vec3 u, Vec3 q, Vec3 v) {
  Vec3 w = vec3_sub(q, p), normal = vec3_cross(u, v);
  double s = clamp_ratio(vec3_dot(vec3_cross(w, v), normal), vec3_dot(normal, normal));
  double t = clamp_ratio(s * vec3_dot(u, v) - vec3_dot(w, v), vec3_dot(v, v));
  s = clamp_ratio(t * vec3_dot(u, v) + vec3_dot(w, u), vec3_dot(u, u));
  return vec3_add(w, vec3_sub(vec3_scale(t, v), vec3_scale(s, u)));
}

/* Looks for a separating axis among those of the two central triangles. */
static bool are_separated(const TreeNode *a, const TreeNode *b, Vec3 margin) {
  Vec3 corners[2][3], sides[2][3];
  for (int i = 0; i < 6; i++)
    corners[i / 3][i % 3] = get_box_centre((i < 3 ? a : b)->corners[i % 3]);
  for (int i = 0; i < 6; i++)
    sides[i / 3][i % 3] = vec3_sub(corners[i / 3][(i + 1) % 3], corners[i / 3][i % 3]);
  for (int i = 0; i < 2; i++)
    if (is_separating_axis(a, b, vec3_cross(sides[i][0], sides[i][1]), margin))
      return true;
  Vec3 shortest = vec3_sub(corners[1][0], corners[0][0]);
  for (int i = 0; i < 9; i++) {
    Vec3 offset =
        get_segment_offset(corners[0][i / 3], sides[0][i / 3], corners[1][i % 3], sides[1][i % 3]);
    shortest = vec3_dot(offset, offset) < vec3_dot(shortest, shortest) ? offset : shortest;
  }
  /* The last axis separates two sectors of fans whose centres are close. */
  Vec3 divergence = vec3_sub(vec3_unit(sides[1][0]), vec3_unit(sides[0][0]));
  return is_separating_axis(a, b, shortest, margin) ||
         is_separating_axis(a, b, vec3_add(vec3_unit(shortest), divergence), margin);
}

/* Whether the hull of the node's corner boxes can be much smaller than its bounding box. */
static bool has_tight_hull(const TreeNode *node) {
  return 4 * node->spread < box_diameter(node->box);
}

static void test_nodes(ContactSearch *search, const TreeNode *a, const TreeNode *b) {
  if (!boxes_overlap(&a->box, &b->box, search->max_distance))
    return;
  Vec3 margin = get_contact_distance(search, a->box, b->box, false);
  bool share_corner = box_diameter(box_union(a->corners[0], b->corners[0])) == 0;
  if (share_corner || !boxes_overlap(&a->box, &b->box, margin) ||
      (a != b && (has_tight_hull(a) || has_tight_hull(b)) && are_separated(a, b, margin)))
    return;
  if (!a->children[0] && !b->children[0]) {
    test_leaves(search, a, b, margin);
    return;
  }
  const TreeNode *nodes = search->tree.nodes;
  bool split_a = !b->children[0] || (a->children[0] && a->spread >= b->spread);
  const TreeNode *parent = split_a ? a : b, *other = split_a ? b : a;
  const TreeNode *left = &nodes[parent->children[0]], *right = &nodes[parent->children[1]];
  if (a != b) {
    test_nodes(search, left, other);
    test_nodes(search, right, other);
    return;
  }
#pragma omp task if (left->item_count >= MIN_TASK_TRIANGLES)
  test_nodes(search, left, left);
  test_nodes(search, right, right);
  test_nodes(search, left, right);
}

Status find_contacts(Mesh *mesh, const RawMesh *raw) {
  SCOPED_POOL(scratch);
  ContactSearch search = {mesh, raw, .known = {.pool = &scratch}, get_double_rounding(mesh->box)};
  search.max_distance = get_contact_distance(&search, mesh->box, mesh->box, false);
  if (build_triangle_tree(mesh, TREE_LEAF_SIZE, &search.tree, &scratch))
    return pool_status(&scratch);
#pragma omp parallel
#pragma omp single
  test_nodes(&search, search.tree.nodes, search.tree.nodes);
  return pool_status(scratch.failed ? &scratch : &mesh->pool);
}
