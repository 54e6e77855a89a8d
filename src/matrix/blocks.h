/* The decomposition of an operator into blocks. The list depends on the geometry alone: every rank
 * builds the same one, and then keeps the blocks that it owns.
 *
 * An operator has one matrix for each domain. All act on the same vector, and their results are
 * stored consecutively, each padded. */
#ifndef MATRIX_BLOCKS_H
#define MATRIX_BLOCKS_H

#include "matrix/cluster_tree.h"

enum { MAX_DOMAINS = 2 };

/* A pair of clusters of one level. */
typedef struct {
  Index first[2]; /* its first row and its first column */
  int owner;
  uint8_t level, domain : 7;
  bool low_rank : 1;
  uint16_t rank;     /* if it is low: an estimate, until the block is assembled */
  float bytes, work; /* estimates: of its storage, and of its assembly in plain entries */
  const void *data;  /* in the format of the storage */
} Block;

typedef struct {
  const ClusterTree *tree[2]; /* of the rows and of the columns */
  int domain_count;
  int component_count;            /* of a number: 1 if it is real, and 2 if it is complex */
  Integral integral[MAX_DOMAINS]; /* on spaces that are ordered like the trees */
  double tolerance;
  const struct Storage *storage;
  struct DeviceMatrix *device_matrix; /* the assembled blocks, if the storage is on a device */
  bool symmetric;                     /* only the lower triangle is listed */
  bool compressed;                    /* admissible blocks are low-rank */
  bool undivided;                     /* each domain is one block */
  double entry_bytes;                 /* in a dense block */
  int word_bytes;                     /* of the working precision */

  double entry_size; /* a block's errors may be relative to this, if its own entries are smaller */
  int top_level;     /* of the largest block */
  Index count;
  Block *blocks; /* by rising block_first_result, so that results become final in order */
  double bytes;  /* the sum of the estimates */
} BlockList;

/* Completes a list of which the first members are set. */
Status block_list_build(BlockList *list, Pool *pool);

/* About what `bytes` would be for dense storage. */
double block_list_dense_bytes(const BlockList *list);

/* The rows (TEST) or the columns (TRIAL) of one domain's matrix. */
static inline Index block_list_size(const BlockList *list, int role) {
  return list->integral->space[role]->count;
}

/* The bounding box of both spaces. */
static inline Box get_scene_box(const BlockList *list) {
  return box_union(cluster_tree_box(list->tree[TEST]), cluster_tree_box(list->tree[TRIAL]));
}

/* The index of a domain's first result. */
static inline Index block_list_offset(const BlockList *list, int domain) {
  return (Index)(domain * padded(block_list_size(list, TEST)));
}

static inline Index block_size(const BlockList *list, const Block *block, int role) {
  return (Index)MIN(cluster_size(block->level), block_list_size(list, role) - block->first[role]);
}

static inline bool is_same_block(const Block *a, const Block *b) {
  return a->first[TEST] == b->first[TEST] && a->first[TRIAL] == b->first[TRIAL] &&
         a->domain == b->domain;
}

/* Whether the block also represents its transpose. */
static inline bool block_mirrored(const BlockList *list, const Block *block) {
  return list->symmetric && block->first[TEST] != block->first[TRIAL];
}

/* The first result of a product to which the block contributes. */
static inline Index block_first_result(const BlockList *list, const Block *block) {
  return block_list_offset(list, block->domain) + block->first[list->symmetric ? TRIAL : TEST];
}

#endif
