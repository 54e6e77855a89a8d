/* From sources to pressures, for every acoustic problem. */
#include "base/clock.h"
#include "physics/incident.h"
#include "physics/problem.h"

/* A velocity v is the known part i omega rho v of dp/dn. */
static Status add_vibration_layer(Model *model) {
  const minibem_problem *problem = model->problem;
  const Mesh *mesh = model->bem->mesh;
  const double complex *velocity = (const double complex *)problem->velocity;
  Pool *pool = &model->pool;
  Space space = {
      {{BASIS_P0, 1}}, mesh, .origin = pool_alloc(pool, mesh->triangle_count, sizeof(Index))};
  for (Index t = 0; space.origin && t < mesh->triangle_count; t++)
    if (velocity[mesh->group[t]] != 0)
      space.origin[space.count++] = t;
  double complex *q = pool_alloc(pool, space.count, sizeof *q);
  if (pool->failed || space.count == 0 || cluster_tree_build(&model->vibrating, space, pool))
    return pool_status(pool);
  for (Index i = 0; i < space.count; i++)
    q[i] = -I * model->wavenumber * problem->sound_speed * problem->density *
           velocity[mesh->group[space.origin[i]]] * space_measure(&space, i);
  model->layers[model->layer_count++] = (LayerPotential){
      {&model->vibrating, &model->vibrating.space}, model->wavenumber, 1, (double *)q, 1};
  return MINIBEM_OK;
}

static Status set_right_hand_sides(Model *model) {
  Discretization *bem = model->bem;
  const minibem_problem *problem = model->problem;
  size_t length = model->vector_count * get_vector_length(bem, TEST);
  if (model->formulation.scattered) {
    model->incident = pool_alloc(&model->pool, length, sizeof(double));
    Status status = synchronize_pool(bem->context, &model->pool);
    return status ? status
                  : project_incident_field(bem, problem, (double complex *)model->incident);
  }
  Status status =
      test_incident_field(bem, problem, get_space(bem, TEST), (double complex *)model->b);
  if (!status && problem->kind == MINIBEM_HARD && problem->velocity)
    status = synchronize_status(bem->context->comm, add_vibration_layer(model));
  if (!status && model->layer_count > 0)
    status = add_field_on_surface(bem, model->layers[0],
                                  (ClusteredSpace){bem->matrix.tree[TEST], get_space(bem, TEST)},
                                  model->vector_count, model->b);
  for (size_t i = 0; i < length; i++)
    model->b[i] = -model->b[i];
  return status;
}

/* `total` holds the unknowns of the total pressure. */
static Status compute_pressure(Model *model, const double *total, minibem_run *run) {
  Discretization *bem = model->bem;
  const minibem_problem *problem = model->problem;
  int vector_count = model->vector_count;
  size_t count = problem->point_count;
  bool fluid = bem->matrix.domain_count > 1;
  run->pressure = pool_alloc(run->storage, count, vector_count * sizeof(double complex));
  Status status = synchronize_pool(bem->context, run->storage);
  if (status || (status = classify_points(bem, problem)))
    return status;
  double complex *pressure = (double complex *)run->pressure;
  for (int side = OUTSIDE; side <= INSIDE; side++) {
    const Space *points = &bem->points.tree[side].space;
#pragma omp parallel for collapse(2)
    for (int v = 0; v < vector_count; v++) {
      for (Index i = 0; i < points->count; i++) {
        Index point = points->origin[i];
        if (side == INSIDE && !fluid)
          pressure[v * count + point] = NAN + I * NAN;
        else if (side == OUTSIDE && v < problem->source_count)
          pressure[v * count + point] = evaluate_incident_field(
              &problem->sources[v], model->wavenumber, points->points[point]);
      }
    }
  }
  for (int r = 0; !status && r < model->layer_count; r++)
    status = add_field_at_points(bem, model->layers[r], OUTSIDE, vector_count, run->pressure);
  if (status || !fluid)
    return status;
  const Integral *inner = &bem->matrix.integral[1];
  LayerPotential layer = {{&bem->tree[TRIAL], inner->space[TRIAL]},
                          inner->wavenumber,
                          vector_count,
                          total,
                          model->formulation.inner_factor};
  return add_field_at_points(bem, layer, INSIDE, vector_count, run->pressure);
}

static Status compute_far_field(const Model *model, minibem_run *run) {
  const Discretization *bem = model->bem;
  Index count = (Index)model->problem->direction_count;
  int vector_count = model->vector_count;
  run->far_field = pool_alloc(run->storage, count, vector_count * sizeof(double complex));
  Status status = synchronize_pool(bem->context, run->storage);
  for (int r = 0; !status && r < model->layer_count; r++)
    status = add_far_field(bem, model->layers[r], count, (const Vec3 *)model->problem->directions,
                           vector_count, run->far_field);
  return status;
}

/* The P1 functions carry p, and the P0 functions -dp/dn. */
static Status compute_surface_values(const Model *model, const double *total, minibem_run *run) {
  const Mesh *mesh = model->bem->mesh;
  const Space *space = get_space(model->bem, TRIAL);
  size_t vector_count = model->vector_count;
  if (space_has(space, BASIS_P0))
    run->on_triangles =
        pool_alloc(run->storage, vector_count * mesh->triangle_count, sizeof(double complex));
  if (space_has(space, BASIS_P1))
    run->on_vertices =
        pool_alloc(run->storage, vector_count * mesh->vertex_count, sizeof(double complex));
  Status status = synchronize_pool(model->bem->context, run->storage);
  for (size_t v = 0; !status && v < vector_count; v++) {
    for (Index i = 0; i < space->count; i++) {
      double complex height =
          ((const double complex *)total)[v * space->count + i] / space_measure(space, i);
      if (is_p1_function(space, i))
        ((double complex *)
             run->on_vertices)[v * mesh->vertex_count + space->origin[i] - mesh->triangle_count] =
            height * space->term[NORMAL_DERIVATIVE].factor;
      else
        ((double complex *)run->on_triangles)[v * mesh->triangle_count + space->origin[i]] =
            -height * space->term[VALUE].factor;
    }
  }
  return status;
}

static Status compute_results(Model *model, minibem_run *run) {
  Discretization *bem = model->bem;
  double start = wall_time();
  model->layers[model->layer_count++] = (LayerPotential){{&bem->tree[TRIAL], get_space(bem, TRIAL)},
                                                         model->wavenumber,
                                                         model->vector_count,
                                                         model->q,
                                                         1};
  double *total = model->residual; /* which is no longer needed */
  for (size_t i = 0; i < model->vector_count * get_vector_length(bem, TRIAL); i++)
    total[i] = model->q[i] + (model->incident ? model->incident[i] : 0);
  Status status = MINIBEM_OK;
  if (model->problem->point_count > 0)
    status = compute_pressure(model, total, run);
  if (!status && model->problem->direction_count > 0)
    status = compute_far_field(model, run);
  if (!status && bem->settings.surface)
    status = compute_surface_values(model, total, run);
  run->seconds.fields = allreduce_max(bem->context, wall_time() - start);
  return status;
}

static Status define_equations(Model *model) {
  Discretization *bem = model->bem;
  Status status = tighten_for_small_bodies(bem->mesh, model->problem, model->wavenumber,
                                           &bem->settings.tolerance);
  return status
             ? status
             : formulate(&model->formulation, bem, model->problem, model->wavenumber, &model->pool);
}

const Physics acoustic_physics = {define_equations, set_right_hand_sides, compute_results};
