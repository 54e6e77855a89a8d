/* The strategies take turns, product by product, so that a drifting machine affects all alike. */
#include "driver/benchmark.h"

#include "driver/checker.h"
#include "driver/estimate.h"
#include "driver/verification.h"
#include "performance/overlap.h"
#include "physics/formulation.h"
#include "product/measure.h"
#include "solver/distributed.h"

enum { WARM_UP_COUNT = 2, MAX_ROUNDS = 1 << 26 };

/* Each exchange partitions the blocks in its own way, and so has a matrix of its own. */
enum { REFERENCE_MATRIX = MINIBEM_NEIGHBOR + 1, MATRIX_COUNT };

/* The error that a timed product may have, over the tolerance. Products of the same blocks differ
 * only by rounding, which is larger between different inputs. The reference has other entries. */
static const double ROUNDING_LIMIT = 0.1, SUM_ROUNDING_LIMIT = 0.5, REFERENCE_LIMIT = 1;

/* One strategy. */
typedef struct {
  Product product;
  Checker checker;
  double seconds; /* of its timed products so far */
  /* A serialized product with the same algorithm, without its communication and without its
   * computation. They are `own_parts`, or those of an earlier candidate, or NULL on one rank. */
  Product *parts, own_parts[2];
} Candidate;

typedef struct {
  Discretization *bem;
  const minibem_benchmark *benchmark;
  Operator ops[MATRIX_COUNT];
  minibem_run assemblies[MATRIX_COUNT];
  Candidate *candidates;
  Baseline baseline;
  double *x, *y;
} Benchmark;

static Status prepare_operator(Benchmark *bench, minibem_strategy *strategy, Operator **op) {
  const Discretization *bem = bench->bem;
  int vector_count = bench->benchmark->vectors;
  Status status = tune_strategy(bem, vector_count, strategy);
  int matrix = strategy->mode == MINIBEM_REFERENCE ? REFERENCE_MATRIX : (int)strategy->exchange;
  *op = &bench->ops[matrix];
  if (status || (*op)->context)
    return status;
  minibem_settings settings = bem->settings;
  settings.strategy = *strategy;
  double copies = 4 + (bench->benchmark->strategy_count + 3.) * (3 + bem->context->thread_count);
  return assemble_verified(bem, settings, 1, estimate_other_bytes(bem, copies * vector_count), *op,
                           &bench->assemblies[matrix]);
}

static Status prepare_candidate(Benchmark *bench, Candidate *candidate, minibem_strategy strategy) {
  Operator *op = NULL;
  int vector_count = bench->benchmark->vectors;
  candidate->checker = (Checker){&candidate->product, .baseline = &bench->baseline};
  Status status = prepare_operator(bench, &strategy, &op);
  if (status || (status = create_product(&candidate->product, op, strategy, vector_count)) ||
      (op->local.partition.rank_count == 1 && !op->local.list.storage->device) ||
      bench->benchmark->iterations)
    return status;
  strategy = candidate->product.plan.strategy;
  for (Candidate *other = bench->candidates; other < candidate; other++)
    if (other->product.op == op && other->product.plan.strategy.algorithm == strategy.algorithm &&
        other->product.plan.strategy.packing == strategy.packing)
      candidate->parts = other->parts;
  if (candidate->parts)
    return MINIBEM_OK;
  strategy.mode = MINIBEM_SERIALIZED;
  candidate->parts = candidate->own_parts;
  for (int i = 0; !status && i < 2; i++)
    status = create_partial_product(&candidate->parts[i], op, strategy, vector_count,
                                    i ? COMPUTATION : COMMUNICATION);
  return status;
}

static double compute_norm(const Benchmark *bench, int role, const double *values) {
  double norm2 = 0;
  for (size_t i = 0; i < get_vector_length(bench->bem, role) * bench->benchmark->vectors; i++)
    norm2 += values[i] * values[i];
  return sqrt(norm2);
}

/* The baseline is a serialized product with the first matrix that is not the reference. */
static Status compute_baseline(Benchmark *bench, double *x, double *y) {
  Operator *op = bench->ops;
  while (op < bench->ops + MINIBEM_NEIGHBOR && !op->context)
    op++;
  minibem_strategy serialized = {.mode = MINIBEM_SERIALIZED};
  int vector_count = bench->benchmark->vectors;
  Product product = {0};
  Status status = op->context ? MINIBEM_OK : prepare_operator(bench, &serialized, &op);
  if (!status && !(status = create_product(&product, op, serialized, vector_count))) {
    fill_test_vectors(bench->bem, vector_count, x);
    apply_product(&product, ALL_ROWS, x, y);
    allgather_vectors(op, vector_count, y);
  }
  bench->baseline = (Baseline){x, y, compute_norm(bench, TEST, y) / compute_norm(bench, TRIAL, x)};
  free_product(&product);
  return status;
}

/* Each product gets another power of two times x, and a y of NaN, so that no stale value passes. */
static void prepare_vectors(const Benchmark *bench, double scale) {
  for (size_t i = 0; i < get_vector_length(bench->bem, TRIAL) * bench->benchmark->vectors; i++)
    bench->x[i] = scale * bench->baseline.x[i];
  for (size_t i = 0; i < get_vector_length(bench->bem, TEST) * bench->benchmark->vectors; i++)
    bench->y[i] = NAN;
}

/* Rounds below 0 warm up. */
static double time_product(const Benchmark *bench, Product *product, int round, bool is_profiled) {
  if (round == 0)
    restart_trace(product);
  MPI_Pcontrol(is_profiled && round >= 0);
  MPI_Barrier(bench->bem->context->comm);
  apply_product(product, ALL_ROWS, bench->x, bench->y);
  MPI_Pcontrol(0);
  return allreduce_max(bench->bem->context, get_duration(product->trace.current->product));
}

static void time_parts(const Benchmark *bench, Candidate *candidate, int round) {
  time_product(bench, &candidate->parts[0], round, false);
  fill_message_buffer(&candidate->parts[1]);
  time_product(bench, &candidate->parts[1], round, false);
  check_message_buffer(&candidate->checker, &candidate->parts[1], round < 0);
}

/* All strategies get the same number of rounds: with a duration, until the fastest has run for it.
 */
static void time_rounds(Benchmark *bench) {
  const minibem_benchmark *benchmark = bench->benchmark;
  bool is_done = false;
  for (int round = -WARM_UP_COUNT; !is_done && round < MAX_ROUNDS; round++) {
    is_done = benchmark->duration > 0 || round + 1 == benchmark->products;
    for (int s = 0; s < benchmark->strategy_count; s++) {
      Candidate *candidate = &bench->candidates[s];
      double scale = ldexp(round % 2 ? -1 : 1, round % 3);
      prepare_vectors(bench, scale);
      double seconds = time_product(bench, &candidate->product, round, true);
      if (round >= 0) {
        candidate->seconds += seconds;
        check_scaled_product(&candidate->checker, scale, bench->y);
      }
      is_done &= candidate->seconds >= benchmark->duration;
      if (candidate->parts == candidate->own_parts)
        time_parts(bench, candidate, round);
    }
  }
}

/* Solves A x = b with no stopping test. b is the baseline's y, scaled to the norm of GMRES's basis
 * vectors, so that no product dominates the checker's sums. */
static Status time_iterations(Benchmark *bench, Candidate *candidate, minibem_run *run) {
  if (candidate->product.op == &bench->ops[REFERENCE_MATRIX] && bench->bem->context->rank_count > 1)
    return set_error(MINIBEM_BAD_INPUT, "GMRES iterations in the mode reference need one rank");
  minibem_settings settings = bench->bem->settings;
  settings.tolerance = 0;
  settings.max_iterations = (int)bench->benchmark->iterations;
  int vector_count = bench->benchmark->vectors;
  double scale = sqrt(vector_count) / compute_norm(bench, TEST, bench->baseline.y);
  for (size_t i = 0; i < get_vector_length(bench->bem, TEST) * vector_count; i++)
    bench->y[i] = scale * bench->baseline.y[i];
  LinearSolve request = {&settings,           .b = bench->y,
                         .q = bench->x,       .residual = bench->y,
                         .is_profiled = true, .observe = accumulate_product,
                         &candidate->checker};
  return solve_distributed(&candidate->product, &request, run);
}

static Status measure_rounds(const Benchmark *bench, const Candidate *candidate, minibem_run *run) {
  const Product *product = &candidate->product;
  const ParallelContext *context = bench->bem->context;
  Status status = measure_products(product, (SolveTimes){0}, bench->bem->settings.trace, run);
  if (status || !candidate->parts)
    return status;
  const TraceBuffer *computing = &candidate->parts[0].trace, *sending = &candidate->parts[1].trace;
  int count = product->trace.product_count;
  Pool pool = {.failed = computing->pool.failed | sending->pool.failed};
  double *scratch = pool_alloc(&pool, count, sizeof *scratch);
  if (!(status = synchronize_pool(context, &pool))) {
    allreduce_values(context, computing->seconds, count, MPI_MAX);
    allreduce_values(context, sending->seconds, count, MPI_MAX);
    compute_overlap(product->trace.seconds, computing->seconds, sending->seconds, count, scratch,
                    run);
  }
  pool_free(&pool);
  return status;
}

/* The weights follow the mesh's numbering, and so depend on no layout or build. */
static void compute_checksum(const Benchmark *bench, minibem_run *run) {
  const Space *space = get_space(bench->bem, TEST);
  size_t n = bench->bem->matrix.component_count, length = get_vector_length(bench->bem, TEST);
  run->checksum[0] = compute_norm(bench, TEST, bench->y);
  for (int k = 1; k < MINIBEM_CHECKSUM_LENGTH; k++) {
    run->checksum[k] = 0;
    for (size_t i = 0; i < length * run->vectors; i++) {
      uint64_t key = hash_integer(~(i / length * MINIBEM_CHECKSUM_LENGTH + k)) +
                     n * space->origin[i % length / n] + i % n;
      run->checksum[k] += bench->y[i] * noise(key);
    }
  }
}

/* Returns the run's verdict, or an error. */
static Status finish_run(Benchmark *bench, Candidate *candidate, minibem_run *run) {
  const Discretization *bem = bench->bem;
  bool iterates = bench->benchmark->iterations;
  ptrdiff_t matrix = candidate->product.op - bench->ops;
  Status status =
      iterates ? time_iterations(bench, candidate, run) : measure_rounds(bench, candidate, run);
  prepare_vectors(bench, 1);
  if (status || (status = verify_product(bem, &candidate->product, bench->x, bench->y, run)))
    return status;
  check_scaled_product(&candidate->checker, 1, bench->y);
  if ((status = finish_check(&candidate->checker, &run->difference)))
    return status;
  compute_checksum(bench, run);
  run->mesh = bem->mesh;
  run->triangles = bem->mesh->triangle_count;
  run->seconds.assembly = bench->assemblies[matrix].seconds.assembly;
  run->assembly_count = bench->assemblies[matrix].assembly_count;
  if (run->matrix != MINIBEM_COMPRESSED)
    run->rating = 1e-9 * run->flops_per_product / run->seconds.product_mean;
  double limit = matrix == REFERENCE_MATRIX ? REFERENCE_LIMIT
                 : iterates                 ? SUM_ROUNDING_LIMIT
                                            : ROUNDING_LIMIT;
  limit *= bem->settings.tolerance;
  if (!(run->difference <= limit))
    status =
        set_error(MINIBEM_INVALID,
                  "a timed product of run %d has a relative error of %.2g, and the limit is %.2g",
                  (int)(candidate - bench->candidates) + 1, run->difference, limit);
  return synchronize_status(bem->context->comm,
                            status ? status : check_matrix_error(run, bem->settings.tolerance));
}

Status run_benchmark(Discretization *bem, const minibem_benchmark *benchmark, minibem_run *runs) {
  Status status = define_operator(bem, benchmark->kind, benchmark->wavenumber);
  if (status)
    return status;
  Pool pool = {0};
  int count = benchmark->strategy_count;
  double *vectors[4];
  for (int i = 0; i < 4; i++) /* x and y, twice */
    vectors[i] = pool_alloc(&pool, get_vector_length(bem, i % 2 ? TEST : TRIAL),
                            benchmark->vectors * sizeof(double));
  Benchmark bench = {bem, benchmark, .candidates = pool_alloc(&pool, count, sizeof(Candidate)),
                     .x = vectors[0], vectors[1]};
  status = synchronize_pool(bem->context, &pool);
  for (int s = 0; !status && s < count; s++)
    status = prepare_candidate(&bench, &bench.candidates[s], benchmark->strategies[s]);
  if (!status)
    status = compute_baseline(&bench, vectors[2], vectors[3]);
  if (!status && !benchmark->iterations)
    time_rounds(&bench);
  for (int s = 0; status <= MINIBEM_INVALID && s < count; s++) {
    Status verdict = finish_run(&bench, &bench.candidates[s], &runs[s]);
    runs[s].valid = verdict == MINIBEM_OK;
    status = MAX(status, verdict);
  }
  for (Candidate *each = bench.candidates; each && each < bench.candidates + count; each++) {
    free_product(&each->product);
    free_product(&each->own_parts[0]);
    free_product(&each->own_parts[1]);
    pool_free(&each->checker.pool);
  }
  for (int matrix = 0; matrix < MATRIX_COUNT; matrix++)
    free_operator(&bench.ops[matrix]);
  pool_free(&pool);
  return status;
}
