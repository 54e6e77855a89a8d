#include "calibration/probe.h"

#include "base/clock.h"
#include "base/quantile.h"
#include "plan/planner.h"
#include "product/product.h"

#include <string.h>

enum { MIN_TRIALS = 5, MAX_TRIALS = 101 };

double measure_median(MPI_Comm comm, Trial *trial, void *context, double budget) {
  double start = wall_time();
  trial(context); /* opens connections and touches the buffers */
  int count = (int)fmax(MIN_TRIALS, fmin(budget / (wall_time() - start), MAX_TRIALS));
  MPI_Bcast(&count, 1, MPI_INT, 0, comm);
  double seconds[MAX_TRIALS];
  for (int i = 0; i < count; i++)
    seconds[i] = trial(context);
  return compute_quantile(seconds, count, 0.5);
}

/* A serialized product with no matrix, whose plan only packs and communicates. */
typedef struct {
  const ParallelContext *context;
  Product product;
} Exchange;

static Planner create_planner(Exchange *exchange, minibem_strategy strategy) {
  strategy.mode = MINIBEM_SERIALIZED;
  exchange->product =
      (Product){.thread_count = 1, .plan = {strategy, .value_bytes = sizeof(double)}};
  return (Planner){&exchange->product.plan, .pool = &exchange->product.pool};
}

static double run_exchange(void *argument) {
  Exchange *exchange = argument;
  restart_trace(&exchange->product);
  apply_product(&exchange->product, ALL_ROWS, NULL, NULL);
  return allreduce_max(exchange->context, exchange->product.trace.total_seconds);
}

/* It also frees the exchange. */
static Status time_exchange(Exchange *exchange, double budget, double *seconds) {
  Product *product = &exchange->product;
  Status status = prepare_plan(product, exchange->context);
  if (!status) { /* untouched pages would all map to one page */
    memset(product->buffer, 0, product->plan.buffer_length * sizeof(double));
    *seconds = measure_median(exchange->context->comm, run_exchange, exchange, budget);
  }
  free_product(product);
  return status;
}

Status measure_allreduce(const ParallelContext *context, minibem_algorithm algorithm, int64_t bytes,
                         double *seconds) {
  int64_t count = bytes / (int64_t)sizeof(double);
  Exchange exchange = {.context = context};
  Planner planner = create_planner(&exchange, (minibem_strategy){.algorithm = algorithm});
  planner.matrix =
      &(LocalMatrix){.partition.rank_count = context->rank_count, .rank = context->rank};
  int64_t offset = reserve_buffer(&planner, 2 * count);
  add_allreduce(&planner, offset, offset + count, count, 0);
  add_stage(&planner, 0, 0);
  return time_exchange(&exchange, PROBE_SECONDS, seconds);
}

/* Short enough to be quick on a slow link. Each block is this many times as long as the last. */
enum { PACKED_VALUES = 4096, LENGTH_FACTOR = 8 };

/* Each rank passes blocks of `length` values, with equal gaps between them, round a ring. The
 * number of trials is fixed, and so is the traffic. */
static Status time_blocks(const ParallelContext *context, int length, minibem_packing packing,
                          double *seconds) {
  Exchange exchange = {.context = context};
  Planner planner = create_planner(&exchange, (minibem_strategy){.packing = packing});
  Plan *plan = planner.plan;
  int block_count = packing ? PACKED_VALUES / length : 0;
  for (int64_t r = 0; r < 2 * (int64_t)block_count; r++)
    POOL_APPEND(planner.pool, plan->ranges, plan->range_count, ((Range){2 * r * length, length}));
  reserve_buffer(&planner, 4 * (int64_t)PACKED_VALUES);
  add_message(&planner, (Message){MESSAGE_SEND, 0, PACKED_VALUES, .range_count = block_count,
                                  (context->rank + 1) % context->rank_count});
  add_message(&planner, (Message){MESSAGE_RECEIVE, packing ? 0 : PACKED_VALUES, PACKED_VALUES,
                                  .first_range = block_count, block_count,
                                  (context->rank + context->rank_count - 1) % context->rank_count});
  add_packing_tasks(&planner, MESSAGE_SEND);
  add_stage(&planner, 0, 0);
  add_packing_tasks(&planner, MESSAGE_RECEIVE);
  add_stage(&planner, 0, 0);
  return time_exchange(&exchange, 0, seconds);
}

/* The first pass only warms up: MPI sets up its fastest path after some messages. */
Status measure_packing(const ParallelContext *context, minibem_packing_times *times) {
  Status status = MINIBEM_OK;
  times->bytes = PACKED_VALUES * sizeof(double);
  for (int pass = 0; !status && pass < 2; pass++) {
    status = time_blocks(context, PACKED_VALUES, MINIBEM_PACKING_AUTO, &times->contiguous);
    for (int i = 0, length = 1; !status && i < MINIBEM_BLOCK_LENGTHS;
         i++, length *= LENGTH_FACTOR) {
      times->blocks[i].bytes = length * (int64_t)sizeof(double);
      status = time_blocks(context, length, MINIBEM_DATATYPE, &times->blocks[i].datatype);
      if (!status)
        status = time_blocks(context, length, MINIBEM_THREADS, &times->blocks[i].threads);
    }
  }
  return status;
}

/* The values of a large message, and of more than a core's share of the cache. */
enum { ADDED_VALUES = 1 << 17, READ_VALUES = 1 << 22 };

static double time_addition(void *values) {
  double start = wall_time();
  add_values(values, (double *)values + ADDED_VALUES, ADDED_VALUES);
  return wall_time() - start;
}

static double time_reading(void *context) {
  uint64_t *values = context;
  uint64_t sum = 0;
  double start = wall_time();
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < READ_VALUES; i++)
    sum += values[i];
  values[0] = sum;
  return wall_time() - start;
}

Status measure_memory_rates(const ParallelContext *context, minibem_network *network) {
  SCOPED_POOL(pool);
  double *values = pool_alloc(&pool, READ_VALUES, sizeof *values);
  Status status = synchronize_pool(context, &pool);
  if (status)
    return status;
#pragma omp parallel for
  for (int i = 0; i < READ_VALUES; i++)
    values[i] = 1;
  double seconds[] = {measure_median(context->comm, time_addition, values, PROBE_SECONDS),
                      measure_median(context->comm, time_reading, values, PROBE_SECONDS)};
  allreduce_values(context, seconds, LENGTH(seconds), MPI_SUM);
  network->sum_rate = ADDED_VALUES * sizeof *values / (seconds[0] / context->rank_count);
  network->read_rate = READ_VALUES * sizeof *values / (seconds[1] / context->rank_count);
  return MINIBEM_OK;
}
