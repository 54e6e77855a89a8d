#include "plan/partition.h"

/* Blocks are assigned in ranges, which keep neighbours together and are short enough to balance. */
static const double RANGE_BYTES = 256 * 1024;
enum { MIN_RANGES = 64, MAX_RANGES = 2048 };

static const double BALANCE_TOLERANCE = 0.01;
enum { INTERLEAVED_ROWS = 4096 };

bool get_next_range(BlockRangeIterator *range) {
  range->first = range->end;
  for (double cost = 0; range->end < range->limit; range->end++) {
    const Block *block =
        (const Block *)((const char *)range->items + range->end * range->item_size);
    double block_cost = range->counts_work ? block->work : block->bytes;
    if (range->end > range->first && cost + block_cost / 2 > range->cost)
      break;
    cost += block_cost;
  }
  return range->end > range->first;
}

/* Bytes set the time of a product, and work that of an assembly. */
typedef struct {
  double bytes, work;
} Load;

static Load sum_loads(const Block *blocks, Index first, Index end) {
  Load load = {0, 0};
  for (Index b = first; b < end; b++)
    load = (Load){load.bytes + blocks[b].bytes, load.work + blocks[b].work};
  return load;
}

/* Each range goes, in order, to the rank with the least weighted load. All ranks then reach any
 * given row of a product at about the same time, and none delays its reduction. */
static void assign_blocks_greedily(BlockList *list, int rank_count, Load *owned) {
  Load all = sum_loads(list->blocks, 0, list->count);
  BlockRangeIterator range = iterate_blocks(
      list->blocks, 0, list->count,
      clamp_range_cost(RANGE_BYTES, list->bytes / rank_count, MIN_RANGES, MAX_RANGES));
  while (get_next_range(&range)) {
    Load load = sum_loads(list->blocks, range.first, range.end);
    Load weight = {load.bytes / (all.bytes * all.bytes), load.work / (all.work * all.work)};
    int owner = 0;
    double min_cost = INFINITY;
    for (int rank = 0; rank < rank_count; rank++) {
      double cost = weight.bytes * owned[rank].bytes + weight.work * owned[rank].work;
      owner = cost < min_cost ? rank : owner;
      min_cost = MIN(cost, min_cost);
    }
    owned[owner] = (Load){owned[owner].bytes + load.bytes, owned[owner].work + load.work};
    for (Index b = range.first; b < range.end; b++)
      list->blocks[b].owner = owner;
  }
}

/* Half of a block's bytes fall on its rows and half on its columns. `bytes` is zeroed. */
static void partition_rows(Partition *partition, const BlockList *list, Index grain_count,
                           double *bytes) {
  for (const Block *block = list->blocks; block < list->blocks + list->count; block++) {
    for (int role = TEST; role <= TRIAL; role++) {
      Index count = (Index)ceil_div(block_size(list, block, role), partition->grain);
      for (Index g = 0; g < count; g++)
        bytes[block->first[role] / partition->grain + g] += block->bytes / (2. * count);
    }
  }
  double before = 0;
  for (Index g = 0; g < grain_count; before += bytes[g++])
    partition->row_owners[g] =
        MIN((int)((before + bytes[g] / 2) / list->bytes * partition->rank_count),
            partition->rank_count - 1);
  for (int rank = 0, g = 0; rank <= partition->rank_count; rank++) {
    while (g < grain_count && partition->row_owners[g] < rank)
      g++;
    partition->rows[rank] = (Index)MIN((int64_t)g * partition->grain, block_list_size(list, TEST));
  }
}

/* Whether `b` gets a block that `a` might have. The factors of a low-rank block end up with their
 * rows, wherever it is assembled. Evenly loaded ranks alternate along their border, every
 * INTERLEAVED_ROWS, so that both messages of an exchange use both directions of the link. */
static bool prefers_second_rank(const BlockList *list, const Block *block, Load a, Load b) {
  if (block->low_rank)
    return b.work < a.work;
  if (list->compressed && fabs(a.bytes - b.bytes) < BALANCE_TOLERANCE * a.bytes)
    return block->first[TRIAL] / INTERLEAVED_ROWS % 2;
  return b.bytes < a.bytes;
}

/* A block goes to the owner of its rows or of its columns, whichever has less. Dense storage would
 * then have every rank talk to all. There the ranks form a grid, and the two candidates are where
 * the row of one owner meets the column of the other; the last row of the grid may be short. */
static void assign_blocks_to_row_owners(const Partition *partition, BlockList *list, Load *owned) {
  int width = list->compressed ? 1 : (int)ceil(sqrt(partition->rank_count));
  for (int pass = 0; pass < 2; pass++) { /* first the blocks that leave no choice */
    for (Block *block = list->blocks; block < list->blocks + list->count; block++) {
      int row = get_row_owner(partition, block->first[TEST]);
      int column = get_row_owner(partition, block->first[TRIAL]);
      int a = row / width * width + column % width;
      int b = column / width * width + row % width;
      if (MAX(a, b) >= partition->rank_count)
        a = b = MIN(a, b);
      if ((a != b) != pass)
        continue;
      block->owner = prefers_second_rank(list, block, owned[a], owned[b]) ? b : a;
      owned[block->owner].work += block->work;
      owned[block->low_rank ? a : block->owner].bytes += block->bytes / 2;
      owned[block->low_rank ? b : block->owner].bytes += block->bytes / 2;
    }
  }
}

Status partition_blocks(Partition *partition, BlockList *list, int rank_count,
                        minibem_exchange exchange, Pool *pool) {
  if (list->storage->is_serial)
    rank_count = 1;
  *partition = (Partition){rank_count, .grain = (Index)MIN(STRIP, cluster_size(list->top_level))};
  Index grain_count = (Index)ceil_div(block_list_size(list, TEST), partition->grain);
  Load *owned = pool_alloc(pool, rank_count, sizeof *owned);
  double *bytes = pool_alloc(pool, grain_count, sizeof *bytes);
  if (exchange == MINIBEM_NEIGHBOR) {
    partition->rows = pool_alloc(pool, rank_count + 1, sizeof(Index));
    partition->row_owners = pool_alloc(pool, grain_count, sizeof(int));
  }
  if (pool->failed)
    return pool_status(pool);
  if (partition->rows) {
    partition_rows(partition, list, grain_count, bytes);
    assign_blocks_to_row_owners(partition, list, owned);
  } else {
    assign_blocks_greedily(list, rank_count, owned);
  }
  pool_release(pool, owned);
  pool_release(pool, bytes);
  return MINIBEM_OK;
}

/* With fewer rows on a rank, whole panels are too coarse to balance a neighbour exchange. With
 * fewer ranks, a grid of dense blocks saves no traffic. */
enum { MIN_NEIGHBOR_ROWS = 4096, MIN_GRID_RANKS = 16 };

minibem_exchange choose_exchange(minibem_exchange requested, const BlockList *list,
                                 ProcessLayout layout) {
  if (list->tree[TEST] != list->tree[TRIAL] || list->storage->is_serial || list->storage->device)
    return MINIBEM_ALLREDUCE;
  if (requested)
    return requested;
  bool is_faster = layout.rank_count >= (list->compressed ? 2 : MIN_GRID_RANKS) &&
                   block_list_size(list, TEST) / layout.rank_count >= MIN_NEIGHBOR_ROWS;
  return is_faster ? MINIBEM_NEIGHBOR : MINIBEM_ALLREDUCE;
}
