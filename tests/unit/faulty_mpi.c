/* Preloaded, this injects a fault into the products between MPI_Pcontrol(1) and MPI_Pcontrol(0).
 * It counts the library's allreduces of whole vectors, and acts on number FAULT_INDEX:
 *   FAULT=nan, error   one input value of rank 1 becomes NaN, or grows by 10%
 *   FAULT=skip         the ranks keep their own partial sums
 *   FAULT=delay        it and all later ones take 2 ms longer
 * FAULT=unprofiled_skip counts the allreduces outside that region instead.
 * With FAULT=slow_rank, BLAS calls on rank 1 take 2 ms longer instead. */
#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DELAY_MICROSECONDS = 2000 };

static int profiling_level;
static long allreduce_count;

static bool is_fault(const char *name) {
  const char *fault = getenv("FAULT");
  return fault && strcmp(fault, name) == 0;
}

static long get_setting(const char *name) {
  const char *text = getenv(name);
  return text ? strtol(text, NULL, 10) : -1;
}

static int get_rank(void) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int MPI_Pcontrol(const int level, ...) {
  profiling_level = level;
  return MPI_SUCCESS;
}

/* Returns the communicator on which to reduce. FAULT_LENGTH is the length of a vector. */
static MPI_Comm inject_fault(const void *input, void *output, int count, MPI_Comm comm) {
  if (profiling_level != (is_fault("unprofiled_skip") ? 0 : 1) ||
      count != get_setting("FAULT_LENGTH"))
    return comm;
  long index = allreduce_count++;
  if (is_fault("delay") && index >= get_setting("FAULT_INDEX"))
    usleep(DELAY_MICROSECONDS);
  if (index != get_setting("FAULT_INDEX"))
    return comm;
  double *values = input == MPI_IN_PLACE ? output : (double *)input;
  if (get_rank() == 1 && (is_fault("nan") || is_fault("error")))
    values[count / 2] *= is_fault("nan") ? NAN : 1.1;
  return is_fault("skip") || is_fault("unprofiled_skip") ? MPI_COMM_SELF : comm;
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
  return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op,
                        inject_fault(sendbuf, recvbuf, count, comm));
}

int MPI_Iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request) {
  return PMPI_Iallreduce(sendbuf, recvbuf, count, datatype, op,
                         inject_fault(sendbuf, recvbuf, count, comm), request);
}

/* The blas storage calls this before each block. */
int openblas_get_parallel(void);
int openblas_get_parallel(void) {
  if (is_fault("slow_rank") && profiling_level > 0 && get_rank() == 1)
    usleep(DELAY_MICROSECONDS);
  int (*get_parallel)(void) = (int (*)(void))dlsym(RTLD_NEXT, "openblas_get_parallel");
  return get_parallel();
}
