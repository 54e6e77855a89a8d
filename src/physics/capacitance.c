/* Conductor j at 1 V and the others at 0 V: the charges on conductor i sum to C_ij. */

#include "base/clock.h"
#include "physics/problem.h"

/* b_i . q_j has an error of the order of the residual r_j. Since V is symmetric, adding q_i . r_j
 * leaves only its square. */
static void sum_charges(const Model *model, size_t n, double *farads) {
  size_t count = model->vector_count;
#pragma omp parallel for collapse(2)
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < count; j++) {
      double charge = 0;
#pragma omp simd reduction(+ : charge)
      for (size_t t = 0; t < n; t++)
        charge += model->b[i * n + t] * model->q[j * n + t] +
                  model->q[i * n + t] * model->residual[j * n + t];
      farads[i * count + j] = EPSILON_0 * charge;
    }
  }
}

static Status allocate_results(const Discretization *bem, const minibem_problem *problem, int count,
                               minibem_run *run) {
  const Mesh *mesh = bem->mesh;

  run->conductor_count = count;
  run->farads = pool_alloc(run->storage, count, count * sizeof(double));
  if (problem->point_count > 0)
    run->potential = pool_alloc(run->storage, count, problem->point_count * sizeof(double));
  if (bem->settings.surface)
    run->on_triangles = pool_alloc(run->storage, count, mesh->triangle_count * sizeof(double));
  char **names = run->conductor_names = pool_alloc(run->storage, count, sizeof *names);
  for (int c = 0; names && c < count; c++)
    names[c] = problem->conductors_by_group
                   ? pool_printf(run->storage, "%s", mesh->conductor_names[c])
                   : pool_printf(run->storage, "body %d", c + 1);
  return synchronize_pool(bem->context, run->storage);
}

static Status add_fields(const Model *model, minibem_run *run) {
  Discretization *bem = model->bem;
  const Space *space = get_space(bem, TRIAL);
  size_t n = space->count;
  for (size_t i = 0; run->on_triangles && i < model->vector_count * n; i++)
    run->on_triangles[i / n * n + space->origin[i % n]] =
        EPSILON_0 * model->q[i] / space_measure(space, (Index)(i % n));
  if (!run->potential)
    return MINIBEM_OK;
  double start = wall_time();
  LayerPotential charges = {{&bem->tree[TRIAL], space}, 0, model->vector_count, model->q, 1};
  Status status = classify_points(bem, model->problem);
  for (int side = OUTSIDE; !status && side <= INSIDE; side++)
    status = add_field_at_points(bem, charges, side, model->vector_count, run->potential);
  run->seconds.fields = allreduce_max(bem->context, wall_time() - start);
  return status;
}

static Status define_equations(Model *model) {
  model->formulation.name = "single layer";
  return define_operator(model->bem, MINIBEM_V, 0);
}

static Status set_right_hand_sides(Model *model) {
  const Mesh *mesh = model->bem->mesh;

  size_t n = mesh->triangle_count;
  for (size_t i = 0; i < n; i++) {
    Index own = get_conductor(mesh, model->problem->conductors_by_group,
                              get_space(model->bem, TEST)->origin[i]);
    if (own < model->vector_count)
      model->b[own * n + i] = 1;
  }
  return MINIBEM_OK;
}

static Status compute_results(Model *model, minibem_run *run) {
  Status status = allocate_results(model->bem, model->problem, model->vector_count, run);
  if (status)
    return status;
  sum_charges(model, model->bem->mesh->triangle_count, run->farads);
  return add_fields(model, run);
}

const Physics capacitance_physics = {define_equations, set_right_hand_sides, compute_results};
