#include "performance/trace.h"

/* A stage's first messages are ready when its tasks end, and the others when they are posted. */
static double get_ready_time(const Plan *plan, const ProductTrace *trace, int index) {
  const Stage *stage = &plan->stages[plan->messages[index].stage];
  double posted = trace->intervals[plan->task_count + index].start, ready = -INFINITY;
  if (plan->messages[index].step == plan->messages[stage->first_message].step)
    for (int task = stage->first_task; task < stage->end_task; task++)
      ready = fmax(ready, trace->intervals[task].end);
  return isfinite(ready) ? fmin(ready, posted) : posted;
}

/* The chunk of the first allreduce that is posted in `stage` or after it. */
static int find_chunk(const Plan *plan, int stage) {
  int message = plan->stages[stage].first_message;
  bool has_chunk = plan->strategy.exchange == MINIBEM_ALLREDUCE && message < plan->message_count;
  return has_chunk ? plan->messages[message].tag : -1;
}

Status append_events(minibem_run *run, const Plan *plan, const ProductTrace *trace, int product,
                     int rank) {
  int interval_count = plan->task_count + plan->message_count;
  for (int i = 0; i < interval_count + trace->call_count; i++) {
    Interval interval = i < interval_count ? trace->intervals[i] : trace->calls[i - interval_count];
    minibem_event event = {MINIBEM_EVENT_COMPUTE, product,        rank,
                           interval.thread,       interval.start, .end = interval.end,
                           .stage = -1,           .chunk = -1};
    if (i < interval_count) {
      event.stage =
          i < plan->task_count ? plan->tasks[i].stage : plan->messages[i - plan->task_count].stage;
      event.chunk = find_chunk(plan, event.stage);
    }
    if (i >= interval_count) {
      event.kind = MINIBEM_EVENT_MPI;
    } else if (i >= plan->task_count) {
      event.kind = is_device_copy(&plan->messages[i - plan->task_count]) ? MINIBEM_EVENT_COPY
                                                                         : MINIBEM_EVENT_MESSAGE;
      event.ready = get_ready_time(plan, trace, i - plan->task_count);
      event.bytes = plan->messages[i - plan->task_count].count * plan->value_bytes;
    } else if (plan->uses_device && plan->tasks[i].kind == TASK_MULTIPLY) {
      event.kind = MINIBEM_EVENT_KERNEL;
    }
    POOL_APPEND(run->storage, run->events, run->event_count, event);
  }
  return pool_status(run->storage);
}
