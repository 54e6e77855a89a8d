#include "cli/world.h"

#include "base/types.h"
#include "runtime/checksum.h"
#include "runtime/context.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
  const char *name, *size_variable, *rank_variable;
} Launcher;

static bool mpi_started;
static int rank;
static Status synchronized_error;

static int get_environment_integer(const char *name) {
  const char *text = getenv(name);
  return text ? (int)strtol(text, NULL, 10) : 0;
}

/* `srun --pty bash` runs the shell as task 0, and its commands inherit that task's variables. */
static bool is_in_interactive_shell(void) {
  return getenv("SLURM_PTY_PORT") && get_environment_integer("SLURM_PROCID") == 0 &&
         get_environment_integer("SLURM_TASK_PID") != getpid();
}

/* srun is last, because the others use it to start their daemons. */
static const Launcher *detect_launcher(void) {
  static const Launcher launchers[] = {
      {"Open MPI's mpirun", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
      {"a PMI launcher", "PMI_SIZE", "PMI_RANK"},
      {"srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}};
  for (size_t i = 0; i < LENGTH(launchers) - is_in_interactive_shell(); i++)
    if (get_environment_integer(launchers[i].size_variable) > 0)
      return &launchers[i];
  return NULL;
}

Status initialize_world(bool needs_mpi) {
  const Launcher *launcher = detect_launcher();
  int process_count = launcher ? get_environment_integer(launcher->size_variable) : 1;
  rank = launcher ? get_environment_integer(launcher->rank_variable) : 0;
  if (!needs_mpi)
    return MINIBEM_OK;
#ifdef OPEN_MPI
  /* Open MPI 4 aborts in a SLURM step that has no PMI server. Outside a step it has one rank. */
  if (!getenv("PMIX_RANK") && !getenv("PMI_RANK"))
    unsetenv("SLURM_STEP_ID");
#endif
  int thread_level = MPI_THREAD_SINGLE, size = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &thread_level);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Pcontrol(0); /* profiling starts enabled, but only the timed region is of interest */
  mpi_started = true;
  if (!launcher || size >= process_count) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return MINIBEM_OK;
  }
  /* No barrier connects these processes: the delay lets process 0 print the message first. */
  sleep(rank > 0);
  return set_error(MINIBEM_BAD_INPUT,
                   "%s started %d processes (%s), but MPI_COMM_WORLD has %d; use the mpirun of the "
                   "MPI that minibem was built with, or srun with --mpi=pmix or --mpi=pmi2",
                   launcher->name, process_count, launcher->size_variable, size);
}

void finalize_world(void) {
  if (mpi_started) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
  }
}

bool is_root_rank(void) { return rank == 0; }

Status synchronize_world(Status status) {
  if (synchronized_error)
    return synchronized_error;
  if (mpi_started)
    status = synchronize_status(MPI_COMM_WORLD, status);
  if (status > MINIBEM_INVALID)
    synchronized_error = status;
  return status;
}

void broadcast_from_root(void *data, size_t bytes) {
  if (mpi_started)
    MPI_Bcast(data, (int)bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
}

Status check_consistency(Status status, uint64_t checksum, const char *description) {
  status = synchronize_world(status);
  if (status || !mpi_started)
    return status;
  return compare_checksums(MPI_COMM_WORLD, checksum, description);
}
