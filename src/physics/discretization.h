/* A mesh, its cluster trees, and the matrix that is currently defined on them. */
#ifndef PHYSICS_DISCRETIZATION_H
#define PHYSICS_DISCRETIZATION_H

#include "product/operator.h"

enum { OUTSIDE, INSIDE }; /* of the solids */

/* The points at which a field is evaluated, split into exterior and interior ones. */
typedef struct {
  ClusterTree tree[2]; /* a function's origin is its point's index; a side may be empty */
  bool is_classified;
} EvaluationPoints;

typedef struct {
  const ParallelContext *context;
  const Mesh *mesh;
  minibem_settings settings;
  bool is_estimate; /* nothing will be assembled, so the matrix need not fit */

  /* What depends on the mesh alone is created on first use, and serves every frequency. */
  Pool pool;
  ClusterTree tree[2];    /* vectors are in their order; square matrices use that of TRIAL alone */
  double tree_seconds;    /* that the current matrix has spent on them */
  Index *solid;           /* of each triangle, if a domain needs them */
  double first_resonance; /* of the solids */
  EvaluationPoints points;

  /* The current matrix: */
  Space spaces[MAX_DOMAINS][2];
  BlockList matrix;
} Discretization;

typedef struct {
  double wavenumber;
  Term trial[2];
  Term test[2]; /* if left out, they are those of the trial space, and the matrix is symmetric */
  int approach;
  bool within_solids;
  const double complex *group_factor; /* of the trial space */
} Domain;

/* Sets the matrix, unless the mesh is too coarse for it or it cannot fit in memory. All matrices
 * of one discretization have the same types of basis. */
Status define_matrix(Discretization *bem, const Domain *domains, int count);

/* Frees all that was created for the current mesh. */
void clear_discretization(Discretization *bem);

static inline const Space *get_space(const Discretization *bem, int role) {
  return bem->matrix.integral->space[role];
}

/* The doubles of one whole vector: of results (TEST) or of unknowns (TRIAL). */
static inline size_t get_vector_length(const Discretization *bem, int role) {
  return (size_t)get_space(bem, role)->count * bem->matrix.component_count;
}

#endif
