/* The assignment of blocks and, for a neighbour exchange, of rows to the ranks. */
#ifndef PLAN_PARTITION_H
#define PLAN_PARTITION_H

#include "matrix/storage.h"

typedef struct {
  int rank_count;
  Index grain;     /* rows are owned in ranges of this many, and no panel crosses their ends */
  Index *rows;     /* rank r owns rows[r] .. rows[r + 1] - 1; NULL if every rank holds all rows */
  int *row_owners; /* of each grain */
} Partition;

typedef struct {
  int rank_count, node_count;
  int thread_count; /* the fewest in any rank */
} ProcessLayout;

/* The exchange is chosen first, because it decides which rank assembles which block. */
minibem_exchange choose_exchange(minibem_exchange requested, const BlockList *list,
                                 ProcessLayout layout);

/* Sets every block's owner. A neighbour exchange needs a square matrix. */
Status partition_blocks(Partition *partition, BlockList *list, int rank_count,
                        minibem_exchange exchange, Pool *pool);

static inline int get_row_owner(const Partition *partition, Index row) {
  return partition->row_owners[row / partition->grain];
}

/* Splits an array of Blocks, or of structs that start with one, into ranges of equal cost. */
typedef struct {
  const void *items;
  size_t item_size;
  Index first, end; /* the current range */
  Index limit;      /* the end of the last range */
  double cost;      /* of a range, in bytes */
  bool counts_work; /* the cost is that of assembly instead */
} BlockRangeIterator;

static inline BlockRangeIterator iterate_blocks(const Block *blocks, Index first, Index end,
                                                double cost) {
  return (BlockRangeIterator){blocks, sizeof *blocks, first, first, end, cost, false};
}

/* Advances to the range that starts at `end`. False after the last. */
bool get_next_range(BlockRangeIterator *range);

/* `cost`, adjusted so that `total` splits into between `min_count` and `max_count` ranges. */
static inline double clamp_range_cost(double cost, double total, int min_count, int max_count) {
  return MAX(MIN(cost, total / min_count), total / max_count);
}

#endif
