/* The library's matrices act on total moments in the order of a tree, and give means. A caller's
 * act on heights in the order of the mesh, and give integrals. */
#include "api/arguments.h"

#include "api/run.h"
#include "driver/estimate.h"
#include "driver/verification.h"
#include "physics/formulation.h"
#include "product/measure.h"

#include <stdlib.h>

struct minibem_operator {
  ParallelContext context;
  Discretization bem;
  Operator matrix;
  Product product;
  minibem_run assembly;
  double *x, *y;
};

static Status prepare_operator(minibem_operator *op, minibem_operator_kind kind,
                               double wavenumber) {
  Discretization *bem = &op->bem;
  Status status = define_operator(bem, kind, wavenumber);
  if (!status)
    status = tune_strategy(bem, 1, &bem->settings.strategy);
  if (!status)
    status = assemble_verified(bem, bem->settings, 1,
                               estimate_other_bytes(bem, 5 + op->context.thread_count), &op->matrix,
                               &op->assembly);
  if (!status)
    status = create_product(&op->product, &op->matrix, bem->settings.strategy, 1);
  if (status)
    return status;
  op->x = pool_alloc(&bem->pool, get_vector_length(bem, TRIAL), sizeof(double));
  op->y = pool_alloc(&bem->pool, get_vector_length(bem, TEST), sizeof(double));
  restart_trace(&op->product);
  status = pool_status(&bem->pool);
  if (!status)
    status = check_matrix_error(&op->assembly, bem->settings.tolerance);
  return synchronize_status(op->context.comm, status);
}

minibem_status minibem_operator_assemble(MPI_Comm comm, const minibem_mesh *mesh,
                                         minibem_operator_kind kind, double wavenumber,
                                         const minibem_settings *settings, minibem_operator **op) {
  *op = NULL;
  minibem_benchmark request = {kind, wavenumber, 1, 1, 1, .strategies = &settings->strategy};
  Status status = check_settings(settings);
  ParallelContext context;
  if (status || (status = check_benchmark(&request)) || (status = create_context(&context, comm)))
    return status;
  minibem_operator *handle = create_handle(&context, sizeof *handle);
  if (!handle)
    return MINIBEM_NO_RESOURCES;

  handle->bem = (Discretization){&handle->context, mesh, .settings = *settings};
  status = prepare_operator(handle, kind, wavenumber);
  leave_context(&context);
  if (status)
    minibem_operator_free(handle);
  else
    *op = handle;
  return status;
}

/* The index of function i in a caller's vector. P1 functions come first in x, and last in y. */
static size_t get_caller_index(const Space *space, int role, Index i) {
  const Mesh *mesh = space->mesh;
  bool is_p1_first = role == TRIAL || !space_has(space, BASIS_P0);
  if (is_p1_function(space, i))
    return space->origin[i] - (is_p1_first ? mesh->triangle_count : 0);
  return space->origin[i] + (is_p1_first && space_has(space, BASIS_P1) ? mesh->vertex_count : 0);
}

static double get_weight(const Space *space, Index i) {
  return space_measure(space, i) / creal(space->term[is_p1_function(space, i)].factor);
}

void minibem_operator_apply(minibem_operator *op, const double *x, double *y) {
  const Space *trial = get_space(&op->bem, TRIAL);
  const Space *test = get_space(&op->bem, TEST);
  size_t component_count = op->bem.matrix.component_count;
  double p1_sign = test == trial ? -1 : 1; /* D is stored as -D, and the block has -K */
  enter_context(&op->context);
#pragma omp parallel for
  for (Index i = 0; i < trial->count; i++) {
    double weight = get_weight(trial, i) * (is_p1_function(trial, i) ? p1_sign : 1);
    for (size_t part = 0; part < component_count; part++)
      op->x[i * component_count + part] =
          weight * x[get_caller_index(trial, TRIAL, i) * component_count + part];
  }
  apply_product(&op->product, ALL_ROWS, op->x, op->y);
  allgather_vectors(&op->matrix, 1, op->y);

#pragma omp parallel for
  for (Index i = 0; i < test->count; i++) {
    double weight = get_weight(test, i);
    for (size_t part = 0; part < component_count; part++)
      y[get_caller_index(test, TEST, i) * component_count + part] =
          weight * op->y[i * component_count + part];
  }
  leave_context(&op->context);
}

minibem_status minibem_operator_measure(minibem_operator *op, minibem_run *run) {
  Status status = synchronize_status(op->context.comm, initialize_runs(run, 1));
  if (status)
    return status;
  if (op->product.trace.product_count == 0)
    return set_error(MINIBEM_BAD_INPUT, "there is no product to measure yet");
  run->valid = true;
  run->mesh = op->assembly.mesh;
  run->triangles = op->assembly.triangles;
  run->matrix_error = op->assembly.matrix_error;
  run->assembly_count = op->assembly.assembly_count;
  run->seconds.assembly = op->assembly.seconds.assembly;
  run->seconds.verification = op->assembly.seconds.verification;
  return measure_products(&op->product, (SolveTimes){0}, op->bem.settings.trace, run);
}

void minibem_operator_free(minibem_operator *op) {
  if (!op)
    return;
  free_product(&op->product);
  free_operator(&op->matrix);
  clear_discretization(&op->bem);
  enter_context(&op->context);
  free_context(&op->context);
  free(op);
}
