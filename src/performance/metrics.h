/* POP's efficiencies, from wall times. docs/overlap.md defines them. */
#ifndef PERFORMANCE_METRICS_H
#define PERFORMANCE_METRICS_H

#include "performance/replay.h"
#include "performance/trace.h"

/* One rank's seconds. */
typedef struct {
  double useful;           /* core time inside tasks, over the cores that the rank can use */
  double busy;             /* with at least one thread inside a task */
  double between_products; /* of computation */
  double descheduled;      /* in tasks and MPI calls of all recorded products, with no weights */
  double occupied;         /* like `useful`, with the MPI calls */
} RankTimes;

typedef struct {
  int rank_count;
  RankWork *ranks; /* the caller sets their plans */
  RankTimes *times;
  double ideal_seconds; /* of all products on an ideal network */
} MetricsAccumulator;

void create_accumulator(MetricsAccumulator *metrics, int rank_count, Pool *pool);

/* Adds one rank's trace of a product, `weight` times, and sets its task times in `pool`. */
Status add_rank_trace(MetricsAccumulator *metrics, int rank, const ProductTrace *trace,
                      double weight, Pool *pool);

/* Replays the ranks' current task times on an ideal network, which takes `seconds`. */
Status add_ideal_time(MetricsAccumulator *metrics, double weight, double *seconds);

minibem_efficiency compute_efficiency(const MetricsAccumulator *metrics, double runtime);

#endif
