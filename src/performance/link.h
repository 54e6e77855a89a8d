/* What messages and sums cost under the models of a network. */
#ifndef PERFORMANCE_LINK_H
#define PERFORMANCE_LINK_H

#include "minibem_network.h"

/* A message, or a sequence of them, takes latency + busy seconds. */
typedef struct {
  double latency;
  double busy;          /* the link can carry nothing else */
  double send, receive; /* processor time meanwhile, which only PLogP measures for every size */
} Cost;

Cost link_cost(const minibem_link *link, minibem_model model, double bytes);

static inline bool network_crosses(const minibem_network *network, int rank, int peer) {
  return rank / network->node_ranks != peer / network->node_ranks;
}

static inline const minibem_link *network_link(const minibem_network *network, int rank, int peer) {
  return network_crosses(network, rank, peer) ? &network->link : &network->within;
}

/* An allreduce. Its additions count as latency, and as the receiver's processor time. The library
 * is taken to choose the fastest of the other algorithms. */
Cost network_sum_cost(const minibem_network *network, minibem_model model,
                      minibem_algorithm algorithm, int rank_count, double bytes);

static inline double cost_seconds(Cost cost) { return cost.latency + cost.busy; }

#endif
