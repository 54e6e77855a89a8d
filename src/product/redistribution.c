/* Senders and receivers both traverse the blocks in the order of the whole list, so the slices need
 * no labels. Counts and offsets are in cache lines. */
#include "product/redistribution.h"

#include <string.h>

/* Advances each holder's offset past its slices, and copies them there if there is a buffer. */
static void pack_slices(const LocalMatrix *matrix, int *offsets, char *buffer) {
  for (Index b = matrix->halo_end; b < matrix->list.count; b++) {
    const Block *block = &matrix->list.blocks[b];
    const char *data = block->data;
    for (int role = TRIAL; role >= TEST; role--) {
      Index rows[2];
      for (int holder = -1; get_next_holder(matrix, block, role, &holder, rows);) {
        const char *end =
            matrix->list.storage->skip_factor_rows(data, rows[1] - rows[0], &(uint16_t){0});
        if (buffer)
          memcpy(buffer + (size_t)offsets[holder] * CACHE_LINE, data, end - data);
        offsets[holder] += (int)((end - data) / CACHE_LINE);
        data = end;
      }
    }
  }
}

static size_t compute_offsets(const int *counts, int *offsets, int rank_count) {
  size_t total = 0;
  for (int rank = 0; rank < rank_count; total += counts[rank++])
    offsets[rank] = (int)total;
  return total;
}

static void attach_slices(LocalMatrix *matrix, const char *buffer, int *offsets) {
  for (Index s = 0; s < matrix->slice_count; s++) {
    Block *block = &matrix->slices[s].block;
    const char *data = block->data = buffer + (size_t)offsets[block->owner] * CACHE_LINE;
    const char *end =
        matrix->list.storage->skip_factor_rows(data, matrix->slices[s].count, &block->rank);
    block->bytes = (float)(end - data);
    offsets[block->owner] += (int)((end - data) / CACHE_LINE);
  }
  assign_coefficient_offsets(matrix);
}

Status redistribute_factors(LocalMatrix *matrix, const ParallelContext *context, Pool *block_pools,
                            Pool *pool) {
  enum { OUT, IN };
  int counts[2][context->rank_count], offsets[2][context->rank_count];
  memset(counts, 0, sizeof counts);
  pack_slices(matrix, counts[OUT], NULL);
  MPI_Alltoall(counts[OUT], 1, MPI_INT, counts[IN], 1, MPI_INT, context->comm);
  char *buffer[2];
  for (int direction = OUT; direction <= IN; direction++) {
    size_t count = compute_offsets(counts[direction], offsets[direction], context->rank_count);
    buffer[direction] = pool_alloc(pool, count <= INT32_MAX ? count : SIZE_MAX, CACHE_LINE);
  }
  Status status = synchronize_pool(context, pool);
  if (status)
    return status;
  pack_slices(matrix, offsets[OUT], buffer[OUT]);
  compute_offsets(counts[OUT], offsets[OUT], context->rank_count);
  for (int thread = 0; thread < context->thread_count; thread++)
    pool_free(&block_pools[thread]);
  MPI_Datatype line;
  MPI_Type_contiguous(CACHE_LINE, MPI_BYTE, &line);
  MPI_Type_commit(&line);
  MPI_Alltoallv(buffer[OUT], counts[OUT], offsets[OUT], line, buffer[IN], counts[IN], offsets[IN],
                line, context->comm);
  MPI_Type_free(&line);
  pool_release(pool, buffer[OUT]);
  attach_slices(matrix, buffer[IN], offsets[IN]);
  return MINIBEM_OK;
}
