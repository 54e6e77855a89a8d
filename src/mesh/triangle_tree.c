#include "mesh/triangle_tree.h"

/* A vertex of more triangles than this is the centre of a fan. */
enum { FAN_VALENCE = 24 };

/* The centre of the largest fan comes first. The other corners are sorted by their projections. */
static TreeItem create_item(const Mesh *mesh, const Index *valences, double body_bottom, Index t) {
  const Index *vertex = mesh->triangles[t];
  int first = 0;
  double projections[3];
  for (int k = 0; k < 3; k++) {
    projections[k] = project_obliquely(mesh_corner(mesh, t, k));
    first = valences[vertex[k]] > valences[vertex[first]] ? k : first;
  }
  bool in_fan = valences[vertex[first]] > FAN_VALENCE;
  for (int k = 0; k < 3 && !in_fan; k++)
    first = projections[k] < projections[first] ? k : first;
  int step = projections[(first + 1) % 3] <= projections[(first + 2) % 3] ? 1 : 2;
  return (TreeItem){{mesh_corner(mesh, t, first), mesh_corner(mesh, t, (first + step) % 3),
                     mesh_corner(mesh, t, (first + 2 * step) % 3)},
                    body_bottom,
                    t,
                    (int8_t)(mesh->closed[t] ? 3 - 2 * step : 0),
                    in_fan};
}

/* Moves the items whose coordinate is at most `pivot` to the front, and counts them. */
static Index partition_items(TreeItem *items, Index count, int corner, int axis, double pivot) {
  Index low = 0;
  for (Index high = count - 1;; low++, high--) {
    while (low <= high && vec3_axis(items[low].corners[corner], axis) <= pivot)
      low++;
    while (low <= high && vec3_axis(items[high].corners[corner], axis) > pivot)
      high--;
    if (low > high)
      return low;
    TreeItem item = items[low];
    items[low] = items[high];
    items[high] = item;
  }
}

/* Halves the widest coordinate range. Fans are first separated from each other, so that all the
 * triangles of a node soon share their corner 0. */
static Index build_node(TriangleTree *tree, Index first, Index count, Index leaf_size, Pool *pool) {
  Index index = tree->node_count;
  POOL_APPEND(pool, tree->nodes, tree->node_count, (TreeNode){0});
  if (pool->failed)
    return 0;
  TreeNode node = {{box_empty(), box_empty(), box_empty()},
                   .min_body_bottom = INFINITY,
                   -INFINITY,
                   first,
                   count};
  TreeItem *items = tree->items + first;
  bool has_fan = false;
  for (Index i = 0; i < count; i++) {
    for (int k = 0; k < 3; k++)
      node.corners[k] = box_with(node.corners[k], items[i].corners[k]);
    node.min_body_bottom = MIN(node.min_body_bottom, items[i].body_bottom);
    node.max_body_bottom = MAX(node.max_body_bottom, items[i].body_bottom);
    node.sign_sum += items[i].sign;
    has_fan |= items[i].in_fan;
  }
  node.box = box_union(node.corners[0], box_union(node.corners[1], node.corners[2]));
  int corner = 0;
  double widths[3];
  for (int k = 0; k < 3; k++) {
    Box box = node.corners[k];
    widths[k] = vec3_axis(vec3_sub(box.high, box.low), box_longest_axis(box));
    node.spread = MAX(node.spread, widths[k]);
    corner = widths[k] > widths[corner] && !(has_fan && widths[0] > 0) ? k : corner;
  }
  if (count > leaf_size && node.spread > 0) {
    int axis = box_longest_axis(node.corners[corner]);
    double low = vec3_axis(node.corners[corner].low, axis), pivot = low + widths[corner] / 2;
    pivot = pivot < vec3_axis(node.corners[corner].high, axis) ? pivot : low;
    Index left_count = partition_items(items, count, corner, axis, pivot);
    node.children[0] = build_node(tree, first, left_count, leaf_size, pool);
    node.children[1] = build_node(tree, first + left_count, count - left_count, leaf_size, pool);
  }
  tree->nodes[index] = node;
  return index;
}

Status build_triangle_tree(const Mesh *mesh, Index leaf_size, TriangleTree *tree, Pool *pool) {
  *tree = (TriangleTree){.items = pool_alloc(pool, mesh->triangle_count, sizeof(TreeItem))};
  Index *valences = pool_alloc(pool, mesh->vertex_count, sizeof *valences);
  double *bottoms = pool_alloc(pool, mesh->body_count, sizeof *bottoms);
  if (pool->failed)
    return pool_status(pool);
  for (Index body = 0; body < mesh->body_count; body++)
    bottoms[body] = INFINITY;
  for (Index use = 0; use < 3 * mesh->triangle_count; use++) {
    Index v = mesh->triangles[use / 3][use % 3], body = mesh->body[use / 3];
    valences[v]++;
    bottoms[body] = MIN(bottoms[body], mesh->vertices[v].z);
  }
  for (Index t = 0; t < mesh->triangle_count; t++)
    tree->items[t] = create_item(mesh, valences, bottoms[mesh->body[t]], t);
  build_node(tree, 0, mesh->triangle_count, leaf_size, pool);
  return pool_status(pool);
}
