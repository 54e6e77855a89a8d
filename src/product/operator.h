/* An integral operator, assembled in blocks across the ranks. */
#ifndef PRODUCT_OPERATOR_H
#define PRODUCT_OPERATOR_H

#include "plan/local_matrix.h"
#include "runtime/context.h"

typedef struct {
  const ParallelContext *context;
  Pool pool;
  LocalMatrix local;
  Pool *block_pools;        /* one for each thread */
  Index max_rank;           /* of this rank's low-rank blocks */
  double bytes, rank_bytes; /* of all ranks, and of the rank that holds the most */
  char device_name[MINIBEM_NAME_SIZE];
  double flop_count; /* of a product with one vector */
} Operator;

/* `list` has its trees and integrals set. Each rank must also fit `other_bytes` into its memory,
 * and a matrix that does not fit is refused before assembly. `phase` names the work in progress
 * reports. Call free_operator after any status. */
Status assemble_operator(Operator *op, const ParallelContext *context, BlockList list,
                         const minibem_settings *settings, double other_bytes, const char *phase);
void free_operator(Operator *op);

static inline ProcessLayout get_process_layout(const ParallelContext *context) {
  return (ProcessLayout){context->rank_count, context->layout.nodes, context->min_thread_count};
}

static inline minibem_exchange get_exchange(const Operator *op) {
  return op->local.partition.rows ? MINIBEM_NEIGHBOR : MINIBEM_ALLREDUCE;
}

/* Completes the results of a product with ALL_ROWS, so that every rank holds every row. */
void allgather_vectors(const Operator *op, int vector_count, double *values);

#endif
