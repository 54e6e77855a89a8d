/* Each rank's real plan is built, its tasks get times in proportion to their bytes, and the plans
 * are replayed. */
#include "performance/prediction.h"

#include "base/memory.h"
#include "performance/metrics.h"

/* A slice is read once to project and once to expand, each time for half of the arithmetic. */
static const double SLICE_COST = 0.7;

/* Of a task or a message, with its state in a replay. */
enum { PLAN_ITEM_BYTES = 300 };

/* Lists for each rank the blocks that it owns or holds rows of, which saves a pass for each rank.
 */
static void distribute_blocks(const LocalMatrix *whole, BlockList *lists, Pool *pool) {
  const BlockList *list = &whole->list;
  bool has_rows = whole->partition.rows;
  for (const Block *block = list->blocks; block < list->blocks + list->count; block++) {
    for (int role = TEST; role <= (has_rows ? TRIAL : TEST); role++) {
      Index rows[2];
      int holder = -1;
      do {
        BlockList *own = &lists[holder < 0 ? block->owner : holder];
        if (own->count == 0 || !is_same_block(&own->blocks[own->count - 1], block))
          POOL_APPEND(pool, own->blocks, own->count, *block);
      } while (has_rows && get_next_holder(whole, block, role, &holder, rows));
    }
  }
}

LocalMatrix *create_all_matrices(BlockList *list, int rank_count, minibem_exchange exchange,
                                 Pool *pool) {
  SCOPED_POOL(scratch);
  LocalMatrix whole = {.list = *list};
  LocalMatrix *matrices = pool_alloc(pool, rank_count, sizeof *matrices);
  BlockList *lists = pool_alloc(&scratch, rank_count, sizeof *lists);
  for (int rank = 0; lists && rank < rank_count; rank++) {
    lists[rank] = *list;
    lists[rank].blocks = NULL;
    lists[rank].count = 0;
  }
  if (!partition_blocks(&whole.partition, list, rank_count, exchange, pool) && lists)
    distribute_blocks(&whole, lists, &scratch);
  pool->failed |= scratch.failed;
  for (int rank = 0; !pool->failed && rank < rank_count; rank++)
    create_local_matrix(&matrices[rank], &lists[rank], &whole.partition, rank, pool);
  return pool->failed ? NULL : matrices;
}

static double estimate_core_seconds(const Task *task, const Plan *plan, const LocalMatrix *matrix,
                                    double copy_rate, double matrix_rate) {
  int width = task->vector_count * matrix->list.component_count;
  if (task->kind > TASK_EXPAND && task->kind < TASK_PACK)
    return (double)task->count * width * sizeof(double) / copy_rate;
  double bytes = 0;
  for (int64_t i = task->first; i < task->first + task->count; i++) {
    if (task->kind >= TASK_PACK)
      bytes += (double)plan->ranges[i].count * plan->value_bytes;
    else if (task->kind == TASK_MULTIPLY)
      bytes += matrix->list.blocks[i].bytes;
    else if (is_slice_active(&matrix->list, &matrix->slices[i], task->kind == TASK_EXPAND))
      bytes += SLICE_COST * matrix->slices[i].block.bytes;
  }
  return task->kind >= TASK_PACK ? bytes / copy_rate : bytes * get_pass_cost(width) / matrix_rate;
}

Status predict_product(const LocalMatrix *matrices, Plan empty_plan, const minibem_network *network,
                       double matrix_rate, minibem_run *run) {
  int rank_count = matrices->partition.rank_count;
  SCOPED_POOL(pool);
  MetricsAccumulator metrics;
  create_accumulator(&metrics, rank_count, &pool);
  Status status = pool_status(&pool);
  double available_items = memory_available(1) / PLAN_ITEM_BYTES;
  run->strategy = empty_plan.strategy;
  run->bytes_per_product = run->rank_bytes = 0;
  for (int rank = 0; !status && rank < rank_count; rank++) {
    /* An allreduce is planned as one message, which the replay prices by its algorithm. */
    Plan *plan = &metrics.ranks[rank].plan;
    *plan = empty_plan;
    plan->strategy.algorithm = MINIBEM_LIBRARY;
    status = build_plan(plan, &matrices[rank], &pool);
    plan->strategy = empty_plan.strategy;
    double *seconds = pool_alloc(&pool, plan->task_count, sizeof *seconds);
    for (int t = 0; !status && seconds && t < plan->task_count; t++) {
      double core_seconds = estimate_core_seconds(&plan->tasks[t], plan, &matrices[rank],
                                                  network->sum_rate, matrix_rate);
      seconds[t] = core_seconds * get_core_slowdown(plan);
      metrics.times[rank].useful += core_seconds / plan->core_count;
    }
    metrics.ranks[rank].task_seconds = seconds;
    double bytes = 0;
    count_traffic(plan, rank, rank_count, &bytes, &(double){0});
    run->bytes_per_product = MAX(run->bytes_per_product, (int64_t)bytes);
    run->rank_bytes = MAX(run->rank_bytes, (int64_t)get_local_bytes(&matrices[rank]));
    if ((available_items -= plan->task_count + plan->message_count) < 0 || !seconds)
      status =
          set_error(MINIBEM_NO_RESOURCES, "the plans of %d ranks do not fit in memory", rank_count);
  }
  double ideal = 0;
  if (!status && !(status = add_ideal_time(&metrics, 1, &ideal)) &&
      !(status = replay_product(metrics.ranks, rank_count, network, &run->seconds.product))) {
    run->seconds.exposed = fmax(0, run->seconds.product - ideal);
    run->efficiency = compute_efficiency(&metrics, run->seconds.product);
    run->efficiency.between_ranks = run->efficiency.between_threads = NAN;
  }
  return status;
}
