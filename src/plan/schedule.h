/* Allreduce algorithms, as sequences of point-to-point steps, for any number of ranks. */
#ifndef PLAN_SCHEDULE_H
#define PLAN_SCHEDULE_H

#include "minibem.h"

/* A range of the vector, to or from a peer. It is absent if `count` is 0. */
typedef struct {
  int peer;
  int64_t first, count;
} Transfer;

/* What is sent in step s is received in the peer's step s. */
typedef struct {
  Transfer send, receive;
  bool add; /* what is received is added, not copied */
} Step;

int count_allreduce_steps(minibem_algorithm algorithm, int rank_count);

/* One rank's part in one step of summing `count` values. */
Step get_allreduce_step(minibem_algorithm algorithm, int rank_count, int rank, int64_t count,
                        int step);

#endif
