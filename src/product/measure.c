#include "product/measure.h"

#include "base/memory.h"
#include "base/quantile.h"
#include "performance/metrics.h"
#include "performance/trace.h"

#include <string.h>

static void summarize_times(double *seconds, int count, minibem_run *run) {
  run->product_count = count;
  run->seconds.product_low = compute_quantile(seconds, count, 0.25);
  run->seconds.product = compute_quantile(seconds, count, 0.5);
  run->seconds.product_high = compute_quantile(seconds, count, 0.75);
  run->seconds.product_max = seconds[count - 1];
  run->seconds.product_mean = 0;
  for (int p = 0; p < count; p++)
    run->seconds.product_mean += seconds[p] / count;
}

/* `weights` gets the number of products that each recorded one represents, and the result is their
 * weighted time. A solve counts all products. A benchmark counts the middle half, as its quartiles
 * do. `median` gets that of the recorded products. */
static double weight_products(const Product *product, int count, bool counts_all, double *weights,
                              double *median, minibem_run *run) {
  const double *seconds = product->trace.seconds;
  double sorted[MAX_RECORDED_PRODUCTS];
  memcpy(sorted, seconds, count * sizeof *sorted);
  *median = compute_quantile(sorted, count, 0.5);
  int trimmed = counts_all ? 0 : count / 4;
  double sum = 0;
  for (int p = 0; p < count; p++) {
    if (seconds[p] == sorted[count / 2])
      run->typical_product = p;
    bool is_counted = seconds[p] >= sorted[trimmed] && seconds[p] <= sorted[count - 1 - trimmed];
    weights[p] = is_counted ? (double)product->trace.product_count / count : 0;
    sum += weights[p] * seconds[p];
  }
  return sum;
}

/* Gives rank 0 every rank's plan, and its computation between the products. */
static Status gather_plans(const Product *product, double between_products,
                           MetricsAccumulator *metrics, Pool *pool) {
  const ParallelContext *context = product->op->context;
  const Plan *plan = &product->plan;
  create_accumulator(metrics, context->rank == 0 ? context->rank_count : 0, pool);
  const void *data[] = {plan, plan->stages, plan->tasks, plan->messages, &between_products};
  size_t bytes[] = {sizeof *plan, plan->stage_count * sizeof(Stage),
                    plan->task_count * sizeof(Task), plan->message_count * sizeof(Message),
                    sizeof between_products};
  void **copies[LENGTH(data)];
  Status status = MINIBEM_OK;
  for (size_t i = 0; !status && i < LENGTH(data); i++)
    status = gather_buffers(context, data[i], bytes[i], &copies[i], pool);
  for (int rank = 0; !status && rank < metrics->rank_count; rank++) {
    Plan *copy = &metrics->ranks[rank].plan;
    *copy = *(const Plan *)copies[0][rank];
    copy->stages = copies[1][rank];
    copy->tasks = copies[2][rank];
    copy->messages = copies[3][rank];
    metrics->times[rank].between_products = *(const double *)copies[4][rank];
  }
  return status;
}

/* One product at a time, so that rank 0 never holds all traces at once. */
static Status analyze_product(const Product *product, int index, double weight,
                              MetricsAccumulator *metrics, double *ideal, minibem_run *event_run) {
  const ParallelContext *context = product->op->context;
  SCOPED_POOL(pool);
  void **traces = NULL;
  Status status = gather_buffers(context, get_product_trace(&product->trace, index),
                                 product->trace.product_bytes, &traces, &pool);
  for (int rank = 0; !status && rank < metrics->rank_count; rank++) {
    status = add_rank_trace(metrics, rank, traces[rank], weight, &pool);
    if (!status && event_run)
      status = append_events(event_run, &metrics->ranks[rank].plan, traces[rank], index, rank);
  }
  if (!status && context->rank == 0)
    status = add_ideal_time(metrics, weight, ideal);
  return synchronize_status(context->comm, status);
}

static void describe_product(const Product *product, minibem_run *run) {
  const Operator *op = product->op;
  const Plan *plan = &product->plan;
  run->vectors = plan->vector_count;
  run->strategy = plan->strategy;
  memcpy(run->device, op->device_name, sizeof run->device);
  run->matrix = op->local.list.storage->kind;
  run->unknowns = block_list_size(&op->local.list, TRIAL);
  run->matrix_bytes = (int64_t)op->bytes;
  run->rank_bytes = (int64_t)op->rank_bytes;
  run->flops_per_product = op->flop_count * plan->vector_count;
  double maxima[3] = {get_peak_bytes()};
  count_traffic(plan, op->context->rank, op->context->rank_count, &maxima[1], &maxima[2]);
  allreduce_values(op->context, maxima, LENGTH(maxima), MPI_MAX);
  run->peak_bytes = (int64_t)maxima[0];
  run->bytes_per_product = (int64_t)maxima[1];
  run->messages_per_product = (int64_t)maxima[2];
}

static void set_rank_times(const MetricsAccumulator *metrics, int count, double total_weight,
                           minibem_run *run) {
  run->seconds.descheduled = 0;
  run->rank_compute_seconds = pool_alloc(run->storage, metrics->rank_count, sizeof(double));
  for (int rank = 0; run->rank_compute_seconds && rank < metrics->rank_count; rank++) {
    run->rank_compute_seconds[rank] = metrics->times[rank].busy / total_weight;
    run->seconds.descheduled =
        fmax(run->seconds.descheduled, metrics->times[rank].descheduled / count);
  }
}

Status measure_products(const Product *product, SolveTimes times, bool keeps_all_events,
                        minibem_run *run) {
  const ParallelContext *context = product->op->context;
  const TraceBuffer *trace = &product->trace;
  describe_product(product, run);
  SCOPED_POOL(pool);
  double *sorted = pool_alloc(&pool, trace->product_count, sizeof *sorted);
  pool.failed |= trace->pool.failed;
  Status status = synchronize_pool(context, &pool);
  if (!status) { /* a product takes as long as its slowest rank */
    allreduce_values(context, trace->seconds, trace->product_count, MPI_MAX);
    summarize_times(memcpy(sorted, trace->seconds, trace->product_count * sizeof *sorted),
                    trace->product_count, run);
  }
  if (status || product->op->local.list.storage->is_serial) { /* no exchange, and no efficiency */
    run->strategy = (minibem_strategy){.mode = run->strategy.mode};
    return status;
  }

  int count = MIN(trace->product_count, trace->capacity);
  double weights[MAX_RECORDED_PRODUCTS], ideal[MAX_RECORDED_PRODUCTS], median = 0, total_weight = 0;
  double in_products = weight_products(product, count, times.total > 0, weights, &median, run);
  double runtime = times.total > 0 ? allreduce_max(context, times.total) : in_products;
  MetricsAccumulator metrics;
  status = gather_plans(product, fmax(0, times.total - times.reductions - trace->total_seconds),
                        &metrics, &pool);
  run->event_count = 0;
  for (int p = 0; !status && p < count; total_weight += weights[p++])
    status = analyze_product(product, p, weights[p], &metrics, &ideal[p],
                             keeps_all_events || p == run->typical_product ? run : NULL);
  if (!status && context->rank == 0) {
    run->efficiency = compute_efficiency(&metrics, runtime);
    run->seconds.exposed = context->rank_count == 1 && !product->workspace
                               ? 0
                               : fmax(0, median - compute_quantile(ideal, count, 0.5));
    set_rank_times(&metrics, count, total_weight, run);
  }
  return status ? status : synchronize_pool(context, run->storage);
}
