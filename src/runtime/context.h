/* The ranks and threads of one job, and the small collectives that synchronize them.
 *
 * A function that takes a ParallelContext, or an object created with one, is collective and returns
 * the same status on every rank, unless its comment says otherwise. */
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "base/pool.h"

typedef struct {
  MPI_Comm comm; /* a duplicate, so that no message matches one of the caller's */
  int rank, rank_count;
  int node_rank, node_rank_count; /* within this rank's node */
  int node_leader;                /* the lowest rank on that node */
  int thread_count;               /* of this rank; an OpenMP team may be smaller */
  int min_thread_count;           /* over all ranks */
  double core_count;              /* that this rank can use at once; a fraction if ranks share */
  minibem_layout layout;
  struct {
    int thread_count, is_dynamic, blas_thread_count;
  } caller;
} ParallelContext;

/* Creating a context also enters it, and freeing one leaves it. Free it only after MINIBEM_OK.
 * An MPI error on its communicator aborts the job, whatever error handler `comm` has. */
Status create_context(ParallelContext *context, MPI_Comm comm);
void free_context(ParallelContext *context);

/* Entering saves the caller's OpenMP and BLAS settings and applies the context's. Leaving restores
 * them. Neither is collective. */
void enter_context(ParallelContext *context);
void leave_context(const ParallelContext *context);

/* The status of the first rank that has failed, with its message; or MINIBEM_OK. */
Status synchronize_status(MPI_Comm comm, Status status);

static inline Status synchronize_pool(const ParallelContext *context, const Pool *pool) {
  return synchronize_status(context->comm, pool_status(pool));
}

/* In place, over all ranks. */
void allreduce_values(const ParallelContext *context, double *values, int64_t count,
                      MPI_Op operation);

static inline double allreduce_max(const ParallelContext *context, double value) {
  allreduce_values(context, &value, 1, MPI_MAX);
  return value;
}

static inline double allreduce_sum(const ParallelContext *context, double value) {
  allreduce_values(context, &value, 1, MPI_SUM);
  return value;
}

/* The bytes that every rank can still allocate. */
double get_available_bytes(const ParallelContext *context);

/* On rank 0, (*buffers)[rank] becomes a copy, in `pool`, of that rank's data. */
Status gather_buffers(const ParallelContext *context, const void *data, size_t bytes,
                      void ***buffers, Pool *pool);

#endif
