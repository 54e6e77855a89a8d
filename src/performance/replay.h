/* The time of a product on another network, given the time of each of its tasks. */
#ifndef PERFORMANCE_REPLAY_H
#define PERFORMANCE_REPLAY_H

#include "minibem_network.h"
#include "plan/plan.h"

typedef struct {
  Plan plan;
  const double *task_seconds; /* of wall time, with no more running tasks than cores */
} RankWork;

/* Without a network, messages are free. MINIBEM_INVALID means that the plans deadlock. */
Status replay_product(const RankWork *ranks, int rank_count, const minibem_network *network,
                      double *seconds);

#endif
