/* Threaded assembly. Blocks are independent, so it needs no communication. Their costs differ, so
 * they are grouped into ranges of equal cost, which the threads take dynamically. */
#include "product/assembly.h"

#include "plan/partition.h"

#include <omp.h>

enum { RANGES_PER_THREAD = 128 };

void report_assembly(const Assembly *assembly, double done_fraction) {
  const minibem_settings *settings = assembly->settings;
  if (settings && settings->progress && omp_get_thread_num() == 0)
    settings->progress(settings->progress_context, assembly->phase, done_fraction);
}

static void assemble_range(Assembly *assembly, Assembler *assembler, BlockRangeIterator range) {
  BlockList *list = assembly->list;
  if (assembler->storage.failed || (double)assembly->stored_bytes > assembly->max_bytes)
    return;
  report_assembly(assembly, fmin((double)assembly->done_work / assembly->total_work, 0.999));
  double bytes = 0, work = 0;
  for (Block *block = list->blocks + range.first; block < list->blocks + range.end; block++) {
    list->storage->assemble_block(assembler, block);
    bytes += block->bytes;
    work += block->work;
  }
  assembly->stored_bytes += (int64_t)bytes;
  assembly->done_work += (int64_t)work;
  assembler->storage.failed |= assembler->scratch.failed;
}

Status assemble_blocks(Assembly *assembly, Index first, Index end, Pool *block_pools) {
  double cost = assembly->total_work / (RANGES_PER_THREAD * assembly->thread_count);
  BlockRangeIterator range = iterate_blocks(assembly->list->blocks, first, end, cost),
                     *ranges = NULL;
  range.counts_work = true;
  SCOPED_POOL(pool);
  int range_count = 0;
  while (get_next_range(&range))
    POOL_APPEND(&pool, ranges, range_count, range);

#pragma omp parallel num_threads(assembly->thread_count)
  {
    Assembler assembler = {.list = assembly->list};
#pragma omp for schedule(dynamic) nowait
    for (int r = 0; r < range_count; r++)
      assemble_range(assembly, &assembler, ranges[r]);
    pool_free(&assembler.scratch);
    block_pools[omp_get_thread_num()] = assembler.storage;
  }

  for (int thread = 0; thread < assembly->thread_count; thread++)
    pool.failed |= block_pools[thread].failed;
  Status status = pool_status(&pool);
  if (status || (double)assembly->stored_bytes <= assembly->max_bytes)
    return status;
  return set_error(MINIBEM_NO_RESOURCES,
                   "out of memory in assembly: the matrix exceeds a rank's limit of %.3g GiB; add "
                   "nodes or increase the tolerance (%g)",
                   assembly->max_bytes / (1 << 30), assembly->list->tolerance);
}
