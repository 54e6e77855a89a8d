/* A space is sorted by base/order.h. Its runs of a power of two are then the clusters, and the tree
 * among them needs no pointers. */
#ifndef MATRIX_CLUSTER_TREE_H
#define MATRIX_CLUSTER_TREE_H

#include "integrals/integral.h"

enum { LEAF = PADDING, MAX_LEVELS = 27 };

typedef struct {
  Box box;         /* around the supports */
  Box common;      /* the intersection of its leaves' boxes; `low` may exceed `high` */
  double radius2;  /* of the largest element */
  Index solids[2]; /* the lowest and the highest */
} Cluster;

typedef struct {
  Space space;
  int top; /* the level at which one cluster holds everything; leaves are level 0 */
  Cluster *clusters[MAX_LEVELS];
} ClusterTree;

static inline int64_t cluster_size(int level) { return (int64_t)LEAF << level; }

/* The cluster that starts at function `first`. */
static inline const Cluster *cluster_at(const ClusterTree *tree, int level, Index first) {
  return &tree->clusters[MIN(level, tree->top)][first / cluster_size(level)];
}

static inline Box cluster_tree_box(const ClusterTree *tree) {
  return tree->clusters[tree->top]->box;
}

/* Reorders the space's functions, in place. */
Status cluster_tree_build(ClusterTree *tree, Space space, Pool *pool);

#endif
