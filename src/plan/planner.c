#include "plan/planner.h"

/* The values that one task copies stay in the L2 cache. */
enum { COPIED_VALUES = 8192 };

void add_task(const Planner *planner, Task task) {
  Plan *plan = planner->plan;
  task.stage = plan->stage_count;
  Task *last = plan->task_count ? &plan->tasks[plan->task_count - 1] : NULL;
  if (plan->uses_device && task.kind == TASK_MULTIPLY && last && last->stage == task.stage) {
    last->count += task.count; /* a kernel needs all blocks of its stage to fill the device */
    return;
  }
  POOL_APPEND(planner->pool, plan->tasks, plan->task_count, task);
}

void add_message(const Planner *planner, Message message) {
  Plan *plan = planner->plan;
  message.stage = plan->stage_count;
  POOL_APPEND(planner->pool, plan->messages, plan->message_count, message);
}

void add_row_tasks(const Planner *planner, Task task) {
  int64_t width = (int64_t)task.vector_count * planner->matrix->list.component_count;
  int64_t end = task.first + task.count;
  for (; task.first < end; task.first += task.count, task.offset += task.count * width) {
    task.count = MIN((int64_t)padded((Index)ceil_div(COPIED_VALUES, width)), end - task.first);
    add_task(planner, task);
  }
}

void add_block_tasks(const Planner *planner, TaskKind kind, Index first, Index end) {
  const LocalMatrix *matrix = planner->matrix;
  BlockRangeIterator range = iterate_blocks(matrix->list.blocks, first, end, planner->task_bytes);
  if (kind != TASK_MULTIPLY) {
    range.items = matrix->slices;
    range.item_size = sizeof(FactorSlice);
  }
  while (get_next_range(&range))
    add_task(planner, (Task){kind, 0, planner->plan->vector_count, range.first,
                             .count = range.end - range.first});
}

void add_packing_tasks(const Planner *planner, MessageKind kind) {
  Plan *plan = planner->plan;
  for (int m = 0; m < plan->message_count && plan->strategy.packing == MINIBEM_THREADS; m++) {
    Message *message = &plan->messages[m];
    if (message->kind != kind)
      continue;
    message->offset = reserve_buffer(planner, message->count);
    add_task(planner, (Task){kind == MESSAGE_SEND ? TASK_PACK : TASK_UNPACK,
                             .first = message->first_range, message->range_count, message->offset});
    message->range_count = 0;
  }
}

int add_stage(const Planner *planner, int required_computed, int required_received) {
  Plan *plan = planner->plan;
  if (planner->pool->failed)
    return 0;
  Stage last = plan->stage_count ? plan->stages[plan->stage_count - 1] : (Stage){0};
  Stage stage = {last.end_task,       plan->task_count,  last.end_message,
                 plan->message_count, required_computed, required_received};
  if (!plan->traits.overlaps)
    stage.required_computed = stage.required_received = plan->stage_count;
  if (stage.first_task < stage.end_task || has_messages(&stage))
    POOL_APPEND(planner->pool, plan->stages, plan->stage_count, stage);
  return plan->stage_count;
}

int64_t reserve_buffer(const Planner *planner, int64_t length) {
  const int64_t line = CACHE_LINE / sizeof(float); /* no two uses share a cache line */
  int64_t offset = planner->plan->buffer_length;
  planner->plan->buffer_length += ceil_div(length, line) * line;
  return offset;
}
