/* A k-d tree over the nine coordinates of a triangle's corners. A node has one box for each corner,
 * and its triangles lie in the convex hull of the three. That hull stays tight around fans, oblique
 * slivers and nested shells, whose plain bounding boxes all overlap. */
#ifndef MESH_TRIANGLE_TREE_H
#define MESH_TRIANGLE_TREE_H

#include "mesh/mesh.h"

enum { TREE_LEAF_SIZE = 8 };

/* A triangle, with its corners in an order that similar triangles share. */
typedef struct {
  Vec3 corners[3];
  double body_bottom; /* the lowest z of its body */
  Index triangle;
  int8_t sign; /* 0 if it is not closed; -1 if that order reverses its normal; otherwise 1 */
  bool in_fan; /* corner 0 is a vertex of many triangles */
} TreeItem;

typedef struct {
  Box corners[3], box;
  double spread; /* the longest side of `corners` */
  double min_body_bottom, max_body_bottom;
  Index first_item, item_count;
  Index children[2]; /* 0 in a leaf */
  Index sign_sum;
} TreeNode;

/* Node 0 is the root. */
typedef struct {
  TreeItem *items;
  TreeNode *nodes;
  Index node_count;
} TriangleTree;

Status build_triangle_tree(const Mesh *mesh, Index leaf_size, TriangleTree *tree, Pool *pool);

static inline Vec3 get_box_centre(Box box) { return vec3_between(box.low, box.high, 0.5); }

#endif
