#include "performance/link.h"

#include "base/types.h"
#include "plan/schedule.h"

#include <math.h>

/* Linear between the measured sizes, and proportional beyond the largest. */
static double interpolate(const minibem_link *link, const double *values, double bytes) {
  const double *sizes = link->plogp.bytes;
  int above = 0;
  while (above < link->plogp.count && sizes[above] < bytes)
    above++;
  if (above == 0)
    return values[0];
  int below = above - 1;
  if (above == link->plogp.count)
    return values[below] * bytes / sizes[below];
  return values[below] +
         (values[above] - values[below]) * (bytes - sizes[below]) / (sizes[above] - sizes[below]);
}

Cost link_cost(const minibem_link *link, minibem_model model, double bytes) {
  Cost cost = {link->hockney.latency, bytes / link->hockney.bandwidth,
               interpolate(link, link->plogp.send_overhead, bytes),
               interpolate(link, link->plogp.receive_overhead, bytes)};
  double gap = interpolate(link, link->plogp.gap, bytes);
  /* A faster link than the measured one groups its interrupts, and a slower one has no more. */
  cost.send += link->plogp.interrupts * fmin(cost.busy, gap);
  if (model == MINIBEM_LOGGP) {
    double stream = (bytes - 1) * link->loggp.gap_per_byte;
    cost.busy = fmax(stream, link->loggp.gap);
    cost.latency = fmax(0, link->loggp.latency + 2 * link->loggp.overhead + stream - cost.busy);
  } else if (model == MINIBEM_PLOGP) {
    cost.latency = link->plogp.latency;
    cost.busy = gap;
  }
  return cost;
}

/* Rank 0 takes part in every step, and crosses to another node in each step in which any does. */
static Cost schedule_cost(const minibem_network *network, minibem_model model,
                          minibem_algorithm algorithm, int rank_count, double bytes) {
  Cost sum = {0};
  for (int s = 0; s < count_allreduce_steps(algorithm, rank_count); s++) {
    Step step =
        get_allreduce_step(algorithm, rank_count, 0, (int64_t)ceil(bytes / sizeof(double)), s);
    double size = (double)MAX(step.send.count, step.receive.count) * sizeof(double);
    if (size == 0)
      continue;
    int peer = MAX(step.send.peer, step.receive.peer);
    Cost cost = link_cost(network_link(network, 0, peer), model, size);
    /* In a ring one rank of each node uses its link, and between far partners all do. */
    bool shared = algorithm != MINIBEM_RING && network_crosses(network, 0, peer);
    double adding = step.add ? size / network->sum_rate : 0;
    sum.latency += cost.latency + adding;
    sum.busy += cost.busy * (shared ? network->node_ranks : 1);
    sum.send += cost.send;
    sum.receive += cost.receive + adding;
  }
  return sum;
}

/* The link's time or the processor's. */
static double get_bottleneck_seconds(Cost cost) {
  return fmax(cost_seconds(cost), cost.send + cost.receive);
}

Cost network_sum_cost(const minibem_network *network, minibem_model model,
                      minibem_algorithm algorithm, int rank_count, double bytes) {
  if (algorithm != MINIBEM_LIBRARY)
    return schedule_cost(network, model, algorithm, rank_count, bytes);
  Cost best = {.latency = INFINITY};
  for (algorithm = MINIBEM_RING; algorithm <= MINIBEM_RABENSEIFNER; algorithm++) {
    Cost cost = schedule_cost(network, model, algorithm, rank_count, bytes);
    best = get_bottleneck_seconds(cost) < get_bottleneck_seconds(best) ? cost : best;
  }
  return best;
}
