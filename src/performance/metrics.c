#include "performance/metrics.h"

#include "base/quantile.h"

/* A thread that starts a task this soon after its last has only fetched it, on any network. */
static const double MAX_DISPATCH_SECONDS = 3e-6;

/* The start or the end of a task or of an MPI call. */
typedef struct {
  double time;
  int task_change, call_change;
} Edge;

void create_accumulator(MetricsAccumulator *metrics, int rank_count, Pool *pool) {
  *metrics = (MetricsAccumulator){rank_count, pool_alloc(pool, rank_count, sizeof(RankWork)),
                                  pool_alloc(pool, rank_count, sizeof(RankTimes)), 0};
}

/* Where threads share cores, a task's wall time includes the turns of the others. So this counts
 * the cores instead: those that run a task, of which an MPI call takes one. */
static RankTimes integrate_tasks(const Plan *plan, const ProductTrace *trace, Edge *edges) {
  int edge_count = 0;
  for (int i = 0; i < plan->task_count + trace->call_count; i++) {
    bool is_task = i < plan->task_count;
    Interval interval = is_task ? trace->intervals[i] : trace->calls[i - plan->task_count];
    edges[edge_count++] = (Edge){interval.start, is_task, !is_task};
    edges[edge_count++] = (Edge){interval.end, -is_task, -!is_task};
  }
  qsort(edges, edge_count, sizeof *edges, compare_doubles);
  RankTimes times = {0};
  double core_count = ceil(plan->core_count);
  for (int e = 0, task_count = 0, call_count = 0; e + 1 < edge_count; e++) {
    task_count += edges[e].task_change;
    call_count += edges[e].call_change;
    double seconds = edges[e + 1].time - edges[e].time;
    times.useful += seconds * fmin(task_count, core_count - call_count) / core_count;
    times.occupied += seconds * fmin(task_count + call_count, core_count) / core_count;
    times.busy += task_count > 0 ? seconds : 0;
  }
  return times;
}

/* The wall time in tasks and MPI calls that the threads' processor clocks did not count. Threads
 * that share cores take time from each other, so only their sum tells. `scratch` is zeroed. */
static double compute_descheduled(const Plan *plan, const ProductTrace *trace, double occupied,
                                  double *scratch) {
  for (int t = 0; t < plan->task_count; t++)
    scratch[trace->intervals[t].thread] += get_duration(trace->intervals[t]);
  for (int c = 0; c < trace->call_count; c++)
    scratch[0] += get_duration(trace->calls[c]);
  double lost = 0, used = 0;
  for (int thread = 0; thread < plan->thread_count; thread++) {
    double seconds =
        get_duration(trace->intervals[plan->task_count + plan->message_count + thread]);
    lost += fmax(0, scratch[thread] - seconds);
    used += seconds;
  }
  if (plan->thread_count > plan->core_count)
    return fmax(0, occupied - used / plan->core_count);
  return lost / plan->core_count;
}

Status add_rank_trace(MetricsAccumulator *metrics, int rank, const ProductTrace *trace,
                      double weight, Pool *pool) {
  const Plan *plan = &metrics->ranks[rank].plan;
  Edge *edges = pool_alloc(pool, plan->task_count + trace->call_count, 2 * sizeof *edges);
  double *seconds = pool_alloc(pool, plan->task_count, sizeof *seconds);
  double *last_end = pool_alloc(pool, plan->thread_count, 2 * sizeof *last_end); /* by thread */
  if (pool->failed)
    return pool_status(pool);
  RankTimes times = integrate_tasks(plan, trace, edges);
  metrics->times[rank].useful += weight * times.useful;
  metrics->times[rank].busy += weight * times.busy;
  metrics->times[rank].descheduled +=
      compute_descheduled(plan, trace, times.occupied, last_end + plan->thread_count);
  double wall_seconds = 0;
  for (int t = 0; t < plan->task_count; t++)
    wall_seconds += get_duration(trace->intervals[t]);
  double scale = wall_seconds > 0 ? times.useful * ceil(plan->core_count) / wall_seconds : 0;
  for (int t = 0; t < plan->task_count; t++) {
    Interval task = trace->intervals[t];
    double gap = task.start - last_end[task.thread];
    seconds[t] = scale * get_duration(task) + (gap < MAX_DISPATCH_SECONDS ? gap : 0);
    last_end[task.thread] = task.end;
  }
  metrics->ranks[rank].task_seconds = seconds;
  pool_release(pool, edges);
  return MINIBEM_OK;
}

Status add_ideal_time(MetricsAccumulator *metrics, double weight, double *seconds) {
  Status status = replay_product(metrics->ranks, metrics->rank_count, NULL, seconds);
  metrics->ideal_seconds += weight * *seconds;
  return status;
}

minibem_efficiency compute_efficiency(const MetricsAccumulator *metrics, double runtime) {
  double mean_useful = 0, max_useful = 0, mean_busy = 0, max_between = 0;
  for (int rank = 0; rank < metrics->rank_count; rank++) {
    RankTimes times = metrics->times[rank];
    double useful = fmin(times.useful + times.between_products, runtime);
    mean_useful += useful / metrics->rank_count;
    max_useful = fmax(max_useful, useful);
    mean_busy +=
        fmax(useful, fmin(times.busy + times.between_products, runtime)) / metrics->rank_count;
    max_between = fmax(max_between, times.between_products);
  }
  double ideal = fmin(fmax(metrics->ideal_seconds + max_between, max_useful), runtime);
  if (metrics->rank_count == 1 &&
      !metrics->ranks->plan.uses_device) /* it sends nothing, so no network could make it faster */
    ideal = runtime;
  return (minibem_efficiency){.parallel = mean_useful / runtime,
                              .load_balance = mean_useful / max_useful,
                              .communication = max_useful / runtime,
                              .serialization = max_useful / ideal,
                              .transfer = ideal / runtime,
                              .between_ranks = mean_busy / runtime,
                              .between_threads = mean_useful / mean_busy};
}
