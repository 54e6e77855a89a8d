#include "plan/local_matrix.h"

#include <stdlib.h>

enum { LOCAL, HALO, SPLIT };

static int classify_block(const LocalMatrix *matrix, const Block *block) {
  const Index *rows = matrix->partition.rows;
  for (int role = TEST; rows && role <= TRIAL; role++)
    if (block->first[role] < rows[block->owner] ||
        block->first[role] + block_size(&matrix->list, block, role) > rows[block->owner + 1])
      return block->low_rank ? SPLIT : HALO;
  return LOCAL;
}

bool get_next_holder(const LocalMatrix *matrix, const Block *block, int role, int *rank,
                     Index rows[2]) {
  Index end = block->first[role] + block_size(&matrix->list, block, role);
  rows[0] = *rank < 0 ? block->first[role] : matrix->partition.rows[*rank + 1];
  if (rows[0] >= end)
    return false;
  *rank = get_row_owner(&matrix->partition, rows[0]);
  rows[1] = MIN(end, matrix->partition.rows[*rank + 1]);
  return true;
}

static void add_slices(LocalMatrix *matrix, const Block *block, Pool *pool) {
  for (int role = TRIAL; role >= TEST; role--) {
    Index first = MAX(block->first[role], matrix->first_row);
    Index size = block_size(&matrix->list, block, role);
    FactorSlice slice = {
        *block, role, first,
        .count = MIN(block->first[role] + size, matrix->first_row + matrix->row_count) - first};
    if (slice.count <= 0)
      continue;
    slice.block.bytes *=
        (float)slice.count / (float)(size + block_size(&matrix->list, block, !role));
    POOL_APPEND(pool, matrix->slices, matrix->slice_count, slice);
  }
}

static void add_halos(LocalMatrix *matrix, const Block *block, Pool *pool) {
  for (int use = 0; use < (block_mirrored(&matrix->list, block) ? 4 : 2); use++) {
    bool is_y = use % 2;
    int role = is_y == (use < 2) ? TEST : TRIAL;
    int holder = get_row_owner(&matrix->partition, block->first[role]);
    bool computes = block->owner == matrix->rank;
    if (computes == (holder == matrix->rank))
      continue;
    Halo halo = {computes ? RECEIVE_X : SEND_X, computes ? holder : block->owner,
                 block->first[role], block_size(&matrix->list, block, role)};
    if (is_y) {
      halo.traffic = computes ? SEND_Y : RECEIVE_Y;
      halo.first += block_list_offset(&matrix->list, block->domain);
    }
    POOL_APPEND(pool, matrix->halos, matrix->halo_count, halo);
  }
}

static int compare_halos(const void *first, const void *second) {
  const Halo *a = first;
  const Halo *b = second;
  return a->traffic != b->traffic ? (int)a->traffic - (int)b->traffic
         : a->peer != b->peer     ? a->peer - b->peer
                                  : a->first - b->first;
}

static void merge_halos(LocalMatrix *matrix) {
  if (!matrix->halos)
    return;
  qsort(matrix->halos, matrix->halo_count, sizeof(Halo), compare_halos);
  Halo *last = matrix->halos;
  for (const Halo *halo = last + 1; halo < matrix->halos + matrix->halo_count; halo++) {
    if (halo->traffic == last->traffic && halo->peer == last->peer &&
        halo->first <= last->first + last->count)
      last->count = MAX(last->count, halo->first + halo->count - last->first);
    else
      *++last = *halo;
  }
  matrix->halo_count = (Index)(last + 1 - matrix->halos);
}

Status create_local_matrix(LocalMatrix *matrix, const BlockList *list, const Partition *partition,
                           int rank, Pool *pool) {
  *matrix =
      (LocalMatrix){*partition, rank, .row_count = block_list_size(list, TEST), .list = *list};
  if (partition->rows) {
    matrix->first_row = partition->rows[rank];
    matrix->row_count = partition->rows[rank + 1] - matrix->first_row;
  }
  Index owned[3] = {0, 0, 0};
  for (const Block *block = list->blocks; block < list->blocks + list->count && !pool->failed;
       block++) {
    int kind = classify_block(matrix, block);
    owned[kind] += block->owner == rank;
    if (kind == HALO)
      add_halos(matrix, block, pool);
    else if (kind == SPLIT)
      add_slices(matrix, block, pool);
  }
  matrix->local_end = owned[LOCAL];
  matrix->halo_end = matrix->local_end + owned[HALO];
  matrix->list.count = matrix->halo_end + owned[SPLIT];
  matrix->list.blocks = pool_alloc(pool, matrix->list.count, sizeof(Block));
  if (pool->failed)
    return pool_status(pool);
  Index next[3] = {0, matrix->local_end, matrix->halo_end};
  for (const Block *block = list->blocks; block < list->blocks + list->count; block++)
    if (block->owner == rank)
      matrix->list.blocks[next[classify_block(matrix, block)]++] = *block;
  merge_halos(matrix);
  assign_coefficient_offsets(matrix);
  return MINIBEM_OK;
}

/* All outputs come first, so that much of a message is contiguous. */
void assign_coefficient_offsets(LocalMatrix *matrix) {
  matrix->coefficient_count = 0;
  for (FactorSlice *slice = matrix->slices; slice < matrix->slices + matrix->slice_count; slice++) {
    slice->output_offset = matrix->coefficient_count;
    matrix->coefficient_count +=
        is_slice_active(&matrix->list, slice, false) ? slice->block.rank : 0;
  }
  for (FactorSlice *slice = matrix->slices; slice < matrix->slices + matrix->slice_count; slice++) {
    slice->input_offset = matrix->coefficient_count;
    slice->input_count = 0;
    Index rows[2];
    for (int peer = -1; get_next_holder(matrix, &slice->block, !slice->role, &peer, rows);)
      slice->input_count += is_slice_active(&matrix->list, slice, true);
    matrix->coefficient_count += (int64_t)slice->input_count * slice->block.rank;
  }
}

double get_local_bytes(const LocalMatrix *matrix) {
  double bytes = 0;
  for (Index b = 0; b < matrix->halo_end; b++)
    bytes += matrix->list.blocks[b].bytes;
  for (Index p = 0; p < matrix->slice_count; p++)
    bytes += matrix->slices[p].block.bytes;
  return bytes;
}
