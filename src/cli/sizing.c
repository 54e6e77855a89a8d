/* The bytes of packed and low-rank blocks depend on their entries, so each trial assembles. */
#include "cli/sizing.h"

#include "cli/problem.h"
#include "cli/world.h"
#include "output/json.h"
#include "runtime/context.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* The longest edge of sphere:N is below this length over N. */
static const double EDGE_FACTOR = 2.5;

/* A matrix grows as N to this power. */
static const double DENSE_EXPONENT = 4, COMPRESSED_EXPONENT = 2.5;

/* The search starts at FIRST_N. An extrapolation by more than twice TRIAL_RATIO in bytes is not
 * accurate, so a cheap trial at 1 / TRIAL_RATIO of the limit comes first. */
enum { FIRST_N = 8, TRIAL_RATIO = 16 };

static Status set_sphere_size(Options *options, int n) {
  json_object_set_new(options->values, "mesh", json_sprintf("sphere:%d", n));
  return synchronize_world(json_memory_status());
}

/* The reference and each exchange have a matrix of their own. Runs one product of each strategy,
 * and sets `rank_bytes` and `matrix` of `largest` to those of the largest matrix. */
static Status run_trial(CommandState *state, minibem_benchmark benchmark, minibem_run *largest) {
  minibem_run *runs = state->results.runs;
  minibem_mesh *mesh = NULL;
  benchmark.products = 1;
  benchmark.duration = 0;
  benchmark.iterations = 0;
  Status status = load_mesh(MPI_COMM_WORLD, state->options->values, &mesh);
  if (!status)
    status = minibem_bench(MPI_COMM_WORLD, mesh, &benchmark, &state->settings, runs);
  progress_clear(&state->progress);
  for (minibem_run *run = runs; run < runs + benchmark.strategy_count; run++) {
    if (run->rank_bytes > largest->rank_bytes)
      *largest = (minibem_run){.matrix = run->matrix, .rank_bytes = run->rank_bytes};
    minibem_run_free(run);
  }
  minibem_mesh_free(mesh);
  broadcast_from_root(largest, sizeof *largest);
  return status == MINIBEM_INVALID ? MINIBEM_OK : status; /* the verdict is for the real run */
}

static double extrapolate_size(int n, const minibem_run *trial, double limit) {
  double ratio = limit / (double)trial->rank_bytes;
  if (ratio > 2 * TRIAL_RATIO)
    return n * pow(ratio / TRIAL_RATIO, 1 / DENSE_EXPONENT);
  bool is_compressed = trial->matrix == MINIBEM_COMPRESSED;
  return n * pow(ratio, 1 / (is_compressed ? COMPRESSED_EXPONENT : DENSE_EXPONENT));
}

static Status check_available_memory(double limit) {
  ParallelContext context;
  Status status = create_context(&context, MPI_COMM_WORLD);
  if (status)
    return status;
  double available = get_available_bytes(&context);
  free_context(&context);
  if (limit > available)
    status = set_error(MINIBEM_NO_RESOURCES,
                       "--memory-per-rank is %.3g GiB, but a rank has only %.3g GiB of memory",
                       limit / (1 << 30), available / (1 << 30));
  return synchronize_world(status);
}

Status choose_sphere_size(CommandState *state, const minibem_benchmark *benchmark) {
  Options *options = state->options;
  if (strcasecmp(option_text(options, "mesh"), "sphere") != 0)
    return set_error(MINIBEM_BAD_INPUT, "--memory-per-rank needs --mesh sphere, without :N");
  double limit = option_number(options, "memory-per-rank");
  double edge_length = EDGE_FACTOR * unit_metres[option_choice(options, "unit", 0)];
  double next = fmax(FIRST_N, ceil(edge_length * benchmark->wavenumber / (2 * M_PI)));
  int fitting = 0, exceeding = SHRT_MAX; /* the largest N that fits, and the smallest that fails */
  Status status = check_available_memory(limit);
  while (!status && fitting + 1 < exceeding) {
    int n = (int)fmin(fmax(next, fitting + 1), exceeding - 1);
    minibem_run trial = {0};
    if (!(status = set_sphere_size(options, n)))
      status = run_trial(state, *benchmark, &trial);
    if (status)
      return set_error(status, "--memory-per-rank tried sphere:%d: %s", n, minibem_message());
    if ((double)trial.rank_bytes <= limit)
      fitting = n;
    else
      exceeding = n;
    next = extrapolate_size(n, &trial, limit);
  }
  return status ? status : set_sphere_size(options, fitting);
}
