#include "runtime/context.h"

#include "base/memory.h"
#include "base/types.h"

#include <cblas.h>
#include <limits.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Returns the union of the threads' affinity masks, and counts the threads that OpenMP grants. */
static cpu_set_t query_threads(int *thread_count) {
  *thread_count = 0;
  cpu_set_t all;
  CPU_ZERO(&all);
#pragma omp parallel
  {
    cpu_set_t own;
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof own, &own);
#pragma omp critical(minibem_affinity)
    {
      CPU_OR(&all, &all, &own);
      ++*thread_count;
    }
  }
  return all;
}

static void format_processors(const cpu_set_t *set, char *text, size_t size) {
  size_t used = 0;
  for (int first = 0; first < CPU_SETSIZE && used < size; first++) {
    if (!CPU_ISSET(first, set))
      continue;
    int last = first;
    while (CPU_ISSET(last + 1, set))
      last++;
    used += snprintf(text + used, size - used, last > first ? "%s%d-%d" : "%s%d", used ? "," : "",
                     first, last);
    first = last;
  }
}

static void query_affinity(ParallelContext *context, MPI_Comm node) {
  minibem_layout *layout = &context->layout;
  MPI_Allreduce(&context->rank, &context->node_leader, 1, MPI_INT, MPI_MIN, node);
  MPI_Comm_rank(node, &context->node_rank);
  MPI_Comm_size(node, &context->node_rank_count);
  cpu_set_t own = query_threads(&context->thread_count);
  cpu_set_t in_node[2] = {own, own}; /* those in use, and those available to the launcher */
  sched_getaffinity(getppid(), sizeof(cpu_set_t), &in_node[1]);
  MPI_Allreduce(MPI_IN_PLACE, in_node, sizeof in_node, MPI_BYTE, MPI_BOR, node);
  int used = CPU_COUNT(&in_node[0]);
  int available = MAX(used, CPU_COUNT(&in_node[1]));
  int threads = context->thread_count;
  context->core_count = MIN(MIN(threads, CPU_COUNT(&own)), (double)used / context->node_rank_count);

  bool crowded = context->core_count < MIN(threads, available / context->node_rank_count);
  double minima[] = {threads, CPU_COUNT(&own), !crowded};
  allreduce_values(context, minima, LENGTH(minima), MPI_MIN);
  context->min_thread_count = (int)minima[0];
  *layout = (minibem_layout){.ranks = context->rank_count,
                             .nodes = (int)allreduce_sum(context, context->node_rank == 0),
                             .threads = threads,
                             .cores = (int)minima[1],
                             .node_cores = used,
                             .crowded = minima[2] == 0};
  format_processors(&own, layout->binding, sizeof layout->binding);
  snprintf(layout->blas, sizeof layout->blas, "%s", openblas_get_config());
  MPI_Bcast(layout, sizeof *layout, MPI_BYTE, 0, context->comm);
}

/* BLAS is called from our own threads. Only OpenBLAS's pthread build would start more. */
void enter_context(ParallelContext *context) {
  context->caller.thread_count = omp_get_max_threads();
  context->caller.is_dynamic = omp_get_dynamic();
  omp_set_num_threads(context->thread_count);
  omp_set_dynamic(false);
  if (openblas_get_parallel() == OPENBLAS_THREAD) {
    context->caller.blas_thread_count = openblas_get_num_threads();
    openblas_set_num_threads(1);
  }
}

void leave_context(const ParallelContext *context) {
  omp_set_num_threads(context->caller.thread_count);
  omp_set_dynamic(context->caller.is_dynamic);
  if (context->caller.blas_thread_count > 0)
    openblas_set_num_threads(context->caller.blas_thread_count);
}

Status create_context(ParallelContext *context, MPI_Comm comm) {
  int thread_level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&thread_level);
  bool unthreaded = thread_level < MPI_THREAD_FUNNELED;
  *context = (ParallelContext){.thread_count = unthreaded ? 1 : omp_get_max_threads()};
  if (comm == MPI_COMM_NULL)
    return set_error(MINIBEM_BAD_INPUT, "the communicator is MPI_COMM_NULL");
  int error = MPI_Comm_dup(comm, &context->comm);
  if (error != MPI_SUCCESS)
    return set_error(MINIBEM_NO_RESOURCES, "MPI_Comm_dup failed with error code %d", error);
  MPI_Comm_set_errhandler(context->comm, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(context->comm, &context->rank);
  MPI_Comm_size(context->comm, &context->rank_count);
  enter_context(context);
  MPI_Comm node;
  MPI_Comm_split_type(context->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  query_affinity(context, node);
  context->layout.unthreaded = unthreaded;
  MPI_Comm_free(&node);
  return MINIBEM_OK;
}

void free_context(ParallelContext *context) {
  MPI_Comm_free(&context->comm);
  leave_context(context);
}

Status synchronize_status(MPI_Comm comm, Status status) {
  int first = INT_MAX;
  if (status)
    MPI_Comm_rank(comm, &first);
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
  if (first == INT_MAX)
    return status;
  struct {
    Status status;
    char message[MESSAGE_SIZE];
  } failure = {status, ""};
  snprintf(failure.message, sizeof failure.message, "%s", minibem_message());
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, comm);
  return set_error(failure.status, "%s", failure.message);
}

void allreduce_values(const ParallelContext *context, double *values, int64_t count,
                      MPI_Op operation) {
  for (int64_t done = 0; done < count; done += INT_MAX)
    MPI_Allreduce(MPI_IN_PLACE, values + done, (int)MIN(count - done, INT_MAX), MPI_DOUBLE,
                  operation, context->comm);
}

double get_available_bytes(const ParallelContext *context) {
  return -allreduce_max(context, -memory_available(context->node_rank_count));
}

Status gather_buffers(const ParallelContext *context, const void *data, size_t bytes,
                      void ***buffers, Pool *pool) {
  int rank_count = context->rank == 0 ? context->rank_count : 0;
  int own = (int)bytes;
  int *sizes = pool_alloc(pool, rank_count, sizeof *sizes);
  *buffers = pool_alloc(pool, rank_count, sizeof **buffers);
  Status status = synchronize_pool(context, pool);
  if (status)
    return status;
  MPI_Gather(&own, 1, MPI_INT, sizes, 1, MPI_INT, 0, context->comm);
  for (int rank = 0; rank < rank_count; rank++)
    (*buffers)[rank] = pool_alloc(pool, sizes[rank], 1);
  status = synchronize_pool(context, pool);
  if (status)
    return status;
  MPI_Request request;
  MPI_Isend(data, own, MPI_BYTE, 0, 0, context->comm, &request);
  for (int rank = 0; rank < rank_count; rank++)
    MPI_Recv((*buffers)[rank], sizes[rank], MPI_BYTE, rank, 0, context->comm, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return MINIBEM_OK;
}
