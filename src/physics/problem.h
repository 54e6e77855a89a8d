/* A boundary value problem at one wavenumber. The driver solves it through the table Physics. */
#ifndef PHYSICS_PROBLEM_H
#define PHYSICS_PROBLEM_H

#include "physics/field.h"
#include "physics/formulation.h"

typedef struct {
  Discretization *bem;
  const minibem_problem *problem;
  double wavenumber;
  Pool pool;
  Formulation formulation;

  /* The equations A q = b, where A is the sum of the domains' matrices. Vectors are whole. */
  int vector_count;
  double *b, *q, *residual;
  double *incident; /* if set, b is the first domain's product with it, less the second's */

  ClusterTree vibrating;    /* the triangles that have a velocity */
  LayerPotential layers[2]; /* of the outer field: any single layer on those, then the unknowns */
  int layer_count;
} Model;

typedef struct {
  /* Sets the formulation and the discretization's matrix. It may tighten the tolerance. */
  Status (*define_equations)(Model *model);
  Status (*set_right_hand_sides)(Model *model);
  Status (*compute_results)(Model *model, minibem_run *run);
} Physics;

extern const Physics capacitance_physics, acoustic_physics;

static inline const Physics *get_physics(const minibem_problem *problem) {
  return problem->kind == MINIBEM_CAPACITANCE ? &capacitance_physics : &acoustic_physics;
}

/* One for each conductor or source. */
static inline int count_right_hand_sides(const minibem_problem *problem, const Mesh *mesh) {
  if (problem->kind != MINIBEM_CAPACITANCE)
    return MAX(problem->source_count, 1);
  return problem->conductors_by_group ? mesh->conductor_count : mesh->body_count;
}

static const double EPSILON_0 = 8.8541878188e-12; /* F/m, CODATA 2022 */

#endif
