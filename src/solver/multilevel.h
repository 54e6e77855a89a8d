/* A preconditioner: diagonal scaling in the Haar basis of the cluster tree.
 *
 * Each cluster has one basis function, which moves a unit source from one half to the other. It
 * acts like a wave along the surface, of a length that its size sets, and on such a wave every
 * operator here is nearly a multiplication. Dividing by that factor keeps the iterations almost
 * flat under refinement. It needs the geometry alone, and is the same on any rank count. */
#ifndef SOLVER_MULTILEVEL_H
#define SOLVER_MULTILEVEL_H

#include "plan/local_matrix.h"

/* A space with P0 and P1 functions has a Haar basis for each type. */
typedef struct {
  BasisType functions;
  /* For the cluster whose second half starts at function i; i = 0 stands for the constant. */
  float *area_fraction; /* in the first half */
  float *scale;         /* real or complex */
} Layer;

typedef struct {
  const LocalMatrix *matrix;
  const Space *space;
  int component_count, vector_count, layer_count;
  Layer layers[2];
  Index slab, slab_count; /* the levels within a slab of functions need no other rank */
  double *fine;           /* [layer][vector][own row], with two layers */
  double *coarse;         /* [layer][vector][slab] */
} Multilevel;

/* Not collective. */
Status create_multilevel(Multilevel *multilevel, const LocalMatrix *matrix, int vector_count,
                         Pool *pool);

/* From tested values to sources, in place, on the rank's own rows of all vectors. In between, a
 * neighbour exchange must sum the `count_coarse_values` values of `coarse` over the ranks. */
void restrict_to_coarse(const Multilevel *multilevel, double *x);
void prolong_from_coarse(const Multilevel *multilevel, double *x);

static inline size_t count_coarse_values(const Multilevel *multilevel) {
  return (size_t)multilevel->layer_count * multilevel->vector_count * multilevel->slab_count *
         multilevel->component_count;
}

#endif
