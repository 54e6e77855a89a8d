#include "solver/distributed.h"

#include "product/measure.h"
#include "solver/gmres.h"
#include "solver/multilevel.h"

#include <string.h>

enum { FEW_UNKNOWNS = 64 };

typedef struct {
  Product *product;
  const ParallelContext *context;
  const minibem_settings *settings;
  const LinearSolve *request;
  Pool pool;
  Multilevel multilevel;
  System system;
  SolveTimes times;
  double *b, *q, *r;      /* the rank's own rows */
  double *domain_results; /* [domain][vector][row], with two domains */
} Solver;

/* y = the first domain's product with x, plus `sign` times any second's. */
static void multiply_domains(Solver *solver, const double *x, double sign, double *y) {
  size_t length = solver->system.vector_count * solver->system.length;
  apply_product(solver->product, OWN_ROWS, x, solver->domain_results ? solver->domain_results : y);
  for (size_t i = 0; solver->domain_results && i < length; i++)
    y[i] = solver->domain_results[i] + sign * solver->domain_results[length + i];
}

static void apply_matrix(void *argument, const double *x, double *y) {
  Solver *solver = argument;
  multiply_domains(solver, x, 1, y);
  if (solver->request->observe)
    solver->request->observe(solver->request->observer, x, y);
}

static void sum_over_ranks(void *argument, double *values, size_t count) {
  Solver *solver = argument;
  double start = wall_time();
  allreduce_values(solver->context, values, (int64_t)count, MPI_SUM);
  solver->times.reductions += wall_time() - start;
}

static void apply_preconditioner(void *argument, double *x) {
  Solver *solver = argument;
  if (!solver->settings->precondition)
    return;
  restrict_to_coarse(&solver->multilevel, x);
  if (get_exchange(solver->product->op) == MINIBEM_NEIGHBOR)
    sum_over_ranks(solver, solver->multilevel.coarse, count_coarse_values(&solver->multilevel));
  prolong_from_coarse(&solver->multilevel, x);
}

static void report_fraction(const Solver *solver, double done_fraction) {
  if (solver->settings->progress && solver->context->rank == 0)
    solver->settings->progress(solver->settings->progress_context, "solve", done_fraction);
}

static void report_residual(void *argument, double residual) {
  const Solver *solver = argument;
  report_fraction(solver, fmin(fmax(log(residual) / log(solver->settings->tolerance), 0), 0.99));
}

/* The index of the rank's first value of vector v among whole vectors. */
static size_t get_whole_index(const Solver *solver, size_t v) {
  const LocalMatrix *matrix = &solver->product->op->local;
  return (v * block_list_size(&matrix->list, TRIAL) + matrix->first_row) *
         matrix->list.component_count;
}

static void extract_own_rows(const Solver *solver, const double *whole, double *own) {
  size_t length = solver->system.length;
  for (size_t v = 0; v < (size_t)solver->system.vector_count; v++)
    memcpy(own + v * length, whole + get_whole_index(solver, v), length * sizeof *own);
}

static void gather_all_rows(const Solver *solver, const double *own, double *whole) {
  size_t length = solver->system.length;
  for (size_t v = 0; v < (size_t)solver->system.vector_count; v++)
    memcpy(whole + get_whole_index(solver, v), own + v * length, length * sizeof *own);
  allgather_vectors(solver->product->op, solver->system.vector_count, whole);
}

/* Where every rank holds all rows, each counts a part of them in a dot product. */
static void create_system(Solver *solver) {
  const Operator *op = solver->product->op;
  const BlockList *list = &op->local.list;
  Index row_count = op->local.row_count;
  size_t component_count = list->component_count;
  int vector_count = solver->product->plan.vector_count;
  bool is_divided = get_exchange(op) == MINIBEM_NEIGHBOR;
  int part = is_divided ? 0 : solver->context->rank;
  int part_count = is_divided ? 1 : solver->context->rank_count;
  solver->system = (System){row_count * component_count,
                            list->component_count,
                            vector_count,
                            component_count * get_partition_start(row_count, part, part_count),
                            component_count * get_partition_start(row_count, part + 1, part_count),
                            solver,
                            apply_matrix,
                            apply_preconditioner,
                            sum_over_ranks,
                            report_residual};
  size_t bytes = solver->system.length * sizeof(double);
  solver->b = pool_alloc(&solver->pool, vector_count, bytes);
  solver->q = pool_alloc(&solver->pool, vector_count, bytes);
  solver->r = pool_alloc(&solver->pool, vector_count, bytes);
  if (list->domain_count > 1)
    solver->domain_results =
        pool_alloc(&solver->pool, (size_t)list->domain_count * vector_count, bytes);
  if (solver->settings->precondition)
    create_multilevel(&solver->multilevel, &op->local, vector_count, &solver->pool);
}

static int choose_restart(const Solver *solver) {
  const System *system = &solver->system;
  double iteration_bytes =
      system->vector_count * ((double)system->length + 2 * MAX_RESTART) * sizeof(double);
  double max_restart =
      0.8 * get_available_bytes(solver->context) / allreduce_max(solver->context, iteration_bytes);
  Index unknown_count = block_list_size(&solver->product->op->local.list, TRIAL);
  return (int)fmax(MIN_RESTART, fmin(max_restart, MIN(unknown_count + 1, MAX_RESTART)));
}

static Status run_gmres(Solver *solver, const LinearSolve *request, minibem_run *run) {
  extract_own_rows(solver, request->incident ? request->incident : request->b,
                   request->incident ? solver->q : solver->b);
  if (request->incident)
    multiply_domains(solver, solver->q, -1, solver->b);
  Gmres gmres = {solver->settings->tolerance, solver->settings->max_iterations,
                 .restart = choose_restart(solver)};
  Krylov *krylov = create_gmres(&solver->system, &gmres, &solver->pool);
  Status status = synchronize_pool(solver->context, &solver->pool);
  if (status)
    return status;
  restart_trace(solver->product);
  report_fraction(solver, 0);
  if (request->is_profiled)
    MPI_Pcontrol(1);
  solve_gmres(krylov, solver->b, solver->q, solver->r);
  MPI_Pcontrol(0);
  solver->times.total = get_trace_time(&solver->product->trace);
  report_fraction(solver, 1);
  gather_all_rows(solver, solver->q, request->q);
  gather_all_rows(solver, solver->r, request->residual);
  run->iterations = gmres.iterations;
  run->residual = gmres.residual;
  run->history = pool_alloc(run->storage, gmres.iterations + 1, sizeof(double));
  if (run->history)
    memcpy(run->history, gmres.history, (gmres.iterations + 1) * sizeof(double));
  return synchronize_pool(solver->context, run->storage);
}

/* Compares b with the product of the same q under random signs. The errors of the entries act like
 * the latter, and must be small against the former. It overwrites q and r. */
static double measure_cancellation(Solver *solver, uint64_t seed) {
  const System *system = &solver->system;
  size_t first = get_whole_index(solver, 0) + (seed << 32);
#pragma omp parallel for
  for (size_t i = 0; i < system->vector_count * system->length; i++)
    solver->q[i] = copysign(solver->q[i], noise(first + i % system->length));
  multiply_domains(solver, solver->q, 1, solver->r);
  double cancellation = 0;
  for (size_t v = 0; v < (size_t)system->vector_count; v++) {
    double norm2[2] = {0, 0};
    for (size_t i = v * system->length + system->first; i < v * system->length + system->end; i++) {
      norm2[0] += solver->r[i] * solver->r[i];
      norm2[1] += solver->b[i] * solver->b[i];
    }
    allreduce_values(solver->context, norm2, 2, MPI_SUM);
    cancellation = fmax(cancellation, sqrt(norm2[0] / norm2[1]));
  }
  return cancellation;
}

Status solve_distributed(Product *product, LinearSolve *request, minibem_run *run) {
  double start = wall_time();
  Solver solver = {product, product->op->context, .settings = request->settings, request};
  create_system(&solver);
  Status status = synchronize_pool(solver.context, &solver.pool);
  if (!status)
    status = run_gmres(&solver, request, run);
  run->seconds.solve = allreduce_max(solver.context, wall_time() - start);
  if (!status && request->is_profiled)
    status = measure_products(product, solver.times, request->settings->trace, run);
  /* On few unknowns, one set of signs may cancel by chance, and products cost little. */
  int trial_count = block_list_size(&product->op->local.list, TRIAL) < FEW_UNKNOWNS ? 16 : 1;
  request->cancellation = 0;
  for (int trial = 0; !status && trial < trial_count; trial++)
    request->cancellation = fmax(request->cancellation, measure_cancellation(&solver, trial));
  pool_free(&solver.pool);
  return status;
}
