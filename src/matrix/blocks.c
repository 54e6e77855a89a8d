#include "matrix/blocks.h"

/* A block is low-rank if its smaller cluster is at most this many times as wide as the gap. */
static const double ADMISSIBILITY = 30;

/* Dense tiles grow up to 512 x 512, while a side of the matrix has at least 16 of them. */
enum { MAX_TILE_LEVEL = 4, MIN_TILES = 16 };

/* A low-rank block is at most a sixteenth of a side, so that none outweighs a rank's share. */
enum { MIN_LOW_RANK_DEPTH = 4 };

typedef struct {
  BlockList *list;
  Pool *pool;
  int domain;
  int tile_level, diagonal_level,
      low_rank_level; /* the highest at which each kind of block stands */

  double nepers, factor_bits; /* of accuracy, and of a low-rank factor's mean value */
} Builder;

double block_list_dense_bytes(const BlockList *list) {
  return list->domain_count * list->entry_bytes * (double)padded(block_list_size(list, TEST)) *
         block_list_size(list, TRIAL) / (list->symmetric ? 2 : 1);
}

/* A fit to the ranks on spheres, cubes and scanned surfaces. Each cluster looks `angle` wide from
 * the other, and the waves that pass between them add to the rank of the static kernel. */
static double expected_rank(const Builder *builder, const double widths[2], double gap) {
  const Integral *integral = &builder->list->integral[builder->domain];
  double angle = MIN(widths[0], widths[1]) / (gap + 0.2 * (widths[0] + widths[1]));
  double degree = builder->nepers / log(3 + 8 / angle);
  for (int role = TEST; role <= TRIAL; role++)
    degree += integral->space[role]->term[NORMAL_DERIVATIVE].functions ? 0.7 : 0;
  double waves = 0.1 * integral->wavenumber * angle * MAX(widths[0], widths[1]);
  return 1 + 0.5 * (degree + waves) * (degree + waves);
}

static bool admissible(const Integral *integral, const Cluster *test, const Cluster *trial,
                       const double widths[2], double gap) {
  if (integral->within_solids &&
      (test->solids[0] != test->solids[1] || trial->solids[0] != trial->solids[1]))
    return false;
  if (integral->space[TEST]->term[NORMAL_DERIVATIVE].functions &&
      integral->space[TRIAL]->term[NORMAL_DERIVATIVE].functions &&
      gap < SLOT_CLEARANCE * sqrt(MAX(test->radius2, trial->radius2)))
    return false;
  return MIN(widths[0], widths[1]) < ADMISSIBILITY * gap;
}

/* Makes the block low-rank if it may be, and is expected to gain by it. */
static void estimate(const Builder *builder, Block *block, const Cluster *test,
                     const Cluster *trial) {
  const BlockList *list = builder->list;
  double rows = (double)padded(block_size(list, block, TEST));
  double columns = block_size(list, block, TRIAL);
  double gap = box_distance(test->box, trial->box);
  double widths[2] = {box_diameter(test->box), box_diameter(trial->box)};
  block->bytes = (float)(rows * columns * list->entry_bytes);
  block->work = (float)(rows * columns);
  if (gap == 0) /* touching pairs, within or along a border */
    block->work +=
        (float)(block->first[TEST] == block->first[TRIAL] ? 400 * rows : 800 * sqrt(rows));
  if (block->level > builder->low_rank_level ||
      !admissible(&list->integral[builder->domain], test, trial, widths, gap))
    return;
  double rank = expected_rank(builder, widths, gap);
  double bytes = (rows + (double)padded((Index)columns)) * rank * list->component_count *
                 builder->factor_bits / 8;
  if (bytes < block->bytes && rank < UINT16_MAX / 4) {
    block->low_rank = true;
    block->rank = (uint16_t)lrint(rank);
    block->bytes = (float)bytes;
    block->work = (float)((rows + columns + 100) * (rank + 4) * (1.5 + rank / 20));
  }
}

static void subdivide(Builder *builder, int level, int64_t row, int64_t column) {
  BlockList *list = builder->list;
  bool symmetric = list->symmetric;
  if (row >= block_list_size(list, TEST) || column >= block_list_size(list, TRIAL) ||
      (symmetric && column > row) || builder->pool->failed)
    return;
  const Cluster *test = cluster_at(list->tree[TEST], level, (Index)row);
  const Cluster *trial = cluster_at(list->tree[TRIAL], level, (Index)column);
  if (list->integral[builder->domain].within_solids &&
      (test->solids[0] > trial->solids[1] || trial->solids[0] > test->solids[1]))
    return;
  Block block = {{(Index)row, (Index)column}, .level = (uint8_t)level, .domain = builder->domain};
  estimate(builder, &block, test, trial);
  /* In a fan all leaves touch, so no smaller block could be low-rank. */
  bool is_fan = level == MAX_TILE_LEVEL && box_distance(test->common, trial->common) == 0;
  if (!block.low_rank && !is_fan &&
      level > (symmetric && row == column ? builder->diagonal_level : builder->tile_level)) {
    int64_t half = cluster_size(level - 1);
    for (int child = 0; child < 4; child++)
      subdivide(builder, level - 1, row + child % 2 * half, column + child / 2 * half);
    return;
  }
  POOL_APPEND(builder->pool, list->blocks, list->count, block);
  list->bytes += block.bytes;
  list->top_level = MAX(list->top_level, level);
}

/* A counting sort, which keeps neighbours together. */
static void sort_by_first_result(BlockList *list, Pool *pool) {
  Index leaves = block_list_offset(list, list->domain_count) / LEAF;
  Index *start = pool_alloc(pool, leaves + 1, sizeof *start);
  Block *sorted = pool_alloc(pool, list->count, sizeof *sorted);
  if (pool->failed)
    return;
  for (Index b = 0; b < list->count; b++)
    start[block_first_result(list, &list->blocks[b]) / LEAF + 1]++;
  for (Index leaf = 0; leaf < leaves; leaf++)
    start[leaf + 1] += start[leaf];
  for (Index b = 0; b < list->count; b++)
    sorted[start[block_first_result(list, &list->blocks[b]) / LEAF]++] = list->blocks[b];
  pool_release(pool, start);
  pool_release(pool, list->blocks);
  list->blocks = sorted;
}

/* A lower bound on the root mean square of a row of V, with the columns weighted by area: 1 / r^2
 * gives the same share on every scale, from a triangle up to its body. */
static double typical_entry(const Space *space) {
  double area = 0;
  double squares = 0;
#pragma omp parallel for reduction(+ : area, squares)
  for (Index i = 0; i < space->count; i++) {
    area += space_measure(space, i);
    squares += space_measure(space, i) * space_measure(space, i);
  }
  double in_body = fmax(1, area * area / squares / space->mesh->body_count);
  return sqrt(M_PI * (1 + log(in_body)) / area) / (4 * M_PI);
}

Status block_list_build(BlockList *list, Pool *pool) {
  pool_release(pool, list->blocks);
  list->blocks = NULL;
  list->bytes = list->count = list->top_level = 0;
  const Space *space = list->integral->space[TEST];
  bool is_v = list->symmetric && space_is_plain(space);
  list->entry_size = is_v && !list->compressed ? (float)typical_entry(space) : 0;
  int top = MAX(list->tree[TEST]->top, list->tree[TRIAL]->top);
  Builder builder = {list, pool, .low_rank_level = -1,

                     .nepers = -log(list->tolerance),
                     .factor_bits = 0.6 * log2(30 / list->tolerance)};
  if (list->compressed)
    builder.low_rank_level = MAX(top - MIN_LOW_RANK_DEPTH, MIN(top, 2));
  else
    while (builder.tile_level < MAX_TILE_LEVEL &&
           cluster_size(builder.tile_level + 1) * MIN_TILES <= cluster_size(top))
      builder.tile_level++;
  /* Each block integrates all triangles that its hats touch, and so small ones repeat much. */
  if (space_has(space, BASIS_P1)) {
    builder.tile_level = MAX(builder.tile_level, 1);
    builder.diagonal_level = MAX(builder.tile_level - 1, 1);
  }
  if (list->undivided)
    builder.tile_level = builder.diagonal_level = top;
  for (; builder.domain < list->domain_count; builder.domain++)
    subdivide(&builder, top, 0, 0);
  sort_by_first_result(list, pool);
  return pool_status(pool);
}
