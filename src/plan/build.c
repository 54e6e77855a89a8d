#include "plan/planner.h"

#include <limits.h>

/* A task is much longer than its overhead, unless that leaves a core too few tasks to balance. A
 * few hundred for each core are fine enough for polling between them. */
static const double TASK_BYTES = 1 << 20;
enum { MIN_TASKS_PER_CORE = 32, MAX_TASKS_PER_CORE = 256 };

Status build_plan(Plan *plan, const LocalMatrix *matrix, Pool *pool) {
  const BlockList *list = &matrix->list;
  bool neighbor = matrix->partition.rows;
  Index column_count = block_list_size(list, TRIAL);
  plan->value_bytes = neighbor ? list->word_bytes : (int)sizeof(double);
  plan->x_stride = (int64_t)padded(column_count) + (plan->uses_device ? 0 : ARRAY_PADDING);
  int core_count = (int)ceil(plan->core_count);
  Planner planner = {plan, matrix, pool,
                     clamp_range_cost(TASK_BYTES, get_local_bytes(matrix),
                                      MIN_TASKS_PER_CORE * core_count,
                                      MAX_TASKS_PER_CORE * core_count)};
  if (plan->strategy.compute_tasks) /* each batch of vectors takes a pass over the matrix */
    planner.task_bytes =
        get_local_bytes(matrix) * plan->strategy.groups / plan->strategy.compute_tasks;
  reserve_buffer(&planner, plan->x_stride * plan->vector_count * list->component_count *
                               list->word_bytes / plan->value_bytes);
  add_row_tasks(&planner, (Task){TASK_LOAD, 0, plan->vector_count, matrix->first_row,
                                 .count = neighbor ? matrix->row_count : column_count});
  (neighbor ? plan_neighbor : plan_allreduce)(&planner, add_stage(&planner, 0, 0));
  for (int m = 0; m < plan->message_count; m++)
    if (plan->messages[m].count > INT_MAX)
      return set_error(MINIBEM_BAD_INPUT, "%d vectors are too many for one MPI message",
                       plan->vector_count);
  return pool_status(pool);
}

void remove_part(Plan *plan, ProductPart removed) {
  for (Stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++) {
    if (removed == COMPUTATION)
      stage->first_task = stage->end_task = plan->task_count = 0;
    else if (removed == COMMUNICATION)
      stage->first_message = stage->end_message = plan->message_count = 0;
  }
}

void count_traffic(const Plan *plan, int rank, int rank_count, double *bytes,
                   double *message_count) {
  *bytes = *message_count = 0;
  for (int m = 0; m < plan->message_count; m++) {
    const Message *message = &plan->messages[m];
    double size = (double)message->count * plan->value_bytes;
    if (message->kind == MESSAGE_ALLREDUCE)
      size *= 2. * (rank_count - 1) / rank_count;
    else if (message->kind != MESSAGE_SEND || message->peer == rank)
      continue;
    *bytes += size;
    ++*message_count;
  }
}
