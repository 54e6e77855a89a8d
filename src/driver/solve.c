#include "driver/solve.h"

#include "base/memory.h"
#include "driver/estimate.h"
#include "driver/verification.h"
#include "physics/problem.h"

#include "solver/distributed.h"

/* Opposite sources across a thin gap cancel, and so do adjacent dipoles; the errors of the entries
 * do not. Up to this factor, that is covered by the entries being better than the tolerance. */
static const double HARMLESS_CANCELLATION = 10;
static const double MIN_TOLERANCE = 1e-11;

/* From this many right-hand sides on, an estimate solves one of them, to this tolerance. */
enum { MIN_SAMPLED_VECTORS = 4 };
static const double SAMPLE_TOLERANCE = 1e-3;
static const double SLOWEST_VECTOR_FACTOR = 1.15; /* its iterations, over those of the first */

static Status allocate_equations(Model *model, int count) {
  const Discretization *bem = model->bem;
  model->vector_count = count;
  double required = estimate_solve_bytes(bem, count, MINIBEM_NEIGHBOR, 0);
  double available = get_available_bytes(bem->context);
  if (required > available)
    return set_error(MINIBEM_NO_RESOURCES,
                     "%d right-hand sides of %d unknowns need %.3g GiB of memory on each rank, "
                     "which has %.3g GiB",
                     count, get_space(bem, TRIAL)->count, required / (1 << 30),
                     available / (1 << 30));
  size_t bytes = get_vector_length(bem, TRIAL) * sizeof(double);
  model->b = pool_alloc(&model->pool, count, bytes);
  model->q = pool_alloc(&model->pool, count, bytes);
  model->residual = pool_alloc(&model->pool, count, bytes);
  return synchronize_pool(bem->context, &model->pool);
}

/* One solve, with a matrix of the given tolerance. */
static Status assemble_and_iterate(const Model *model, double matrix_tolerance,
                                   LinearSolve *request, minibem_run *run) {
  const Discretization *bem = model->bem;
  minibem_settings settings = bem->settings;
  settings.tolerance = matrix_tolerance;
  Operator op = {0};
  Product product = {0};
  Status status = tune_strategy(bem, model->vector_count, &settings.strategy);
  double other_bytes =
      estimate_solve_bytes(bem, model->vector_count, settings.strategy.exchange, MIN_RESTART);
  if (!status)
    status = assemble_verified(bem, settings, model->vector_count, other_bytes, &op, run);
  if (!status)
    status = create_product(&product, &op, settings.strategy, model->vector_count);
  if (!status)
    status = solve_distributed(&product, request, run);
  free_product(&product);
  free_operator(&op);
  return status;
}

/* A matrix that is too coarse also understates the cancellation, so this may take several rounds.
 */
static Status solve_equations(const Model *model, bool is_trial, minibem_run *run) {
  const Discretization *bem = model->bem;
  double tolerance = bem->settings.tolerance;
  LinearSolve request = {&bem->settings, model->b,        model->incident,
                         model->q,       model->residual, .is_profiled = !is_trial};
  double allowed = tolerance * HARMLESS_CANCELLATION;
  double next = fmin(tolerance, allowed / model->formulation.cancellation), used = 0;
  do {
    used = fmax(next, MIN_TOLERANCE);
    Status status = assemble_and_iterate(model, used, &request, run);
    if (status)
      return status;
    next = allowed / request.cancellation / 4;
  } while (used > MIN_TOLERANCE && used * request.cancellation > allowed);
  if (!(run->residual <= tolerance))
    return set_error(
        MINIBEM_INVALID,
        "GMRES did not converge: the residual is %.2g after %d iterations, and the tolerance %g",
        run->residual, run->iterations, tolerance);
  return synchronize_status(bem->context->comm, check_matrix_error(run, tolerance));
}

Status solve_problem(Discretization *bem, const minibem_problem *problem, double wavenumber,
                     bool is_trial, minibem_run *run) {
  const Physics *physics = get_physics(problem);
  Model model = {bem, problem, .wavenumber = wavenumber};
  double requested_tolerance = bem->settings.tolerance;
  Status status = physics->define_equations(&model);
  run->formulation = model.formulation.name;
  if (!status)
    status = allocate_equations(&model, count_right_hand_sides(problem, bem->mesh));
  if (!status)
    status = physics->set_right_hand_sides(&model);
  if (!status)
    status = solve_equations(&model, is_trial, run);
  if (status <= MINIBEM_INVALID) {
    Status results = physics->compute_results(&model, run);
    status = results ? results : status;
  }
  bem->settings.tolerance = requested_tolerance;
  pool_free(&model.pool);
  return status;
}

/* Returns MIN_RESTART if the sample cannot be solved, as when its matrix does not fit here. */
static int predict_iterations(const Discretization *bem, minibem_problem problem,
                              double wavenumber) {
  minibem_settings settings = {fmax(bem->settings.tolerance, SAMPLE_TOLERANCE),
                               .max_iterations = MAX_RESTART,
                               .precondition = bem->settings.precondition};
  Discretization sample = {bem->context, bem->mesh, .settings = settings};
  problem.source_count = MIN(problem.source_count, 1);
  Model model = {&sample, &problem, .wavenumber = wavenumber};
  minibem_run run = {.storage = &model.pool};
  const Physics *physics = get_physics(&problem);
  double count = MIN_RESTART;
  if (!physics->define_equations(&model) && !allocate_equations(&model, 1) &&
      !physics->set_right_hand_sides(&model) &&
      solve_equations(&model, true, &run) <= MINIBEM_INVALID)
    count = SLOWEST_VECTOR_FACTOR * run.iterations * log(bem->settings.tolerance) /
            log(sample.settings.tolerance);
  pool_free(&model.pool);
  clear_discretization(&sample);
  return (int)fmin(ceil(count), MAX_RESTART);
}

Status estimate_solve(const Discretization *bem, const minibem_problem *problem, double wavenumber,
                      minibem_run *run) {
  double process_bytes = get_peak_bytes();
  Pool pool = {0};
  BlockList list;
  Status status =
      synchronize_status(bem->context->comm, estimate_matrix_size(bem, &list, run, &pool));
  pool_free(&pool);
  minibem_exchange exchange =
      choose_exchange(bem->settings.strategy.exchange, &list, get_process_layout(bem->context));
  run->vectors = count_right_hand_sides(problem, bem->mesh);
  /* A solve that cannot fit on this node is not sampled on it. */
  int is_sampled =
      !status && run->vectors >= MIN_SAMPLED_VECTORS &&
      estimate_solve_bytes(bem, run->vectors, exchange, MIN_RESTART) < memory_available(1);
  MPI_Allreduce(MPI_IN_PLACE, &is_sampled, 1, MPI_INT, MPI_LAND, bem->context->comm);
  int iteration_count = is_sampled ? predict_iterations(bem, *problem, wavenumber) : MIN_RESTART;
  run->other_bytes =
      (int64_t)(process_bytes + estimate_solve_bytes(bem, run->vectors, exchange, iteration_count));
  return status;
}
