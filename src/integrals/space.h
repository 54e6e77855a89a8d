/* A test or trial space: a list of functions on a mesh, and the way in which they meet a field f.
 *
 * A function is a constant on one triangle (P0), a hat about one vertex (P1), or Dirac's delta at
 * a point. Each has the integral 1, and takes the weighted mean of
 *
 *   term[VALUE].factor f + term[SLOPE].factor df/dn.
 *
 * An unknown is therefore the total source or dipole moment of its function. The two terms may use
 * different kinds of function, and the space then holds both kinds. */
#ifndef INTEGRALS_SPACE_H
#define INTEGRALS_SPACE_H

#include "integrals/element.h"

#include <complex.h>

/* The value of each is the number of its functions on one triangle. */
typedef enum { ABSENT = 0, BASIS_P0 = 1, BASIS_P1 = 3 } BasisType;

enum { VALUE, NORMAL_DERIVATIVE };

/* The slope of a constant counts on closed triangles only: a screen has no inner side. */
typedef struct {
  BasisType functions;
  double complex factor;
} Term;

/* The triangles around each vertex. */
typedef struct {
  Index *first, *triangles; /* those of vertex v are triangles[first[v] .. first[v + 1] - 1] */
  double *integral;         /* of the hat whose height is 1 */
} Stars;

typedef struct {
  Term term[2];
  const Mesh *mesh;
  const Vec3 *points;                 /* instead of a mesh */
  const double complex *group_factor; /* if set, the factor of the value on each group */
  const Index *solid;                 /* if set, the solid that each triangle bounds */

  Index count;
  Index *origin; /* of each function: its point, its triangle, or triangle_count + its vertex */
  Index *place;  /* with hats: the function of each origin, or -1 */
  Stars stars;   /* with hats */
} Space;

static inline bool space_has(const Space *space, BasisType functions) {
  return space->term[VALUE].functions == functions ||
         space->term[NORMAL_DERIVATIVE].functions == functions;
}

/* Whether the functions take nothing but the mean over their own element. */
static inline bool space_is_plain(const Space *space) {
  return space->term[VALUE].functions == BASIS_P0 && !space->term[NORMAL_DERIVATIVE].functions &&
         space->term[VALUE].factor == 1 && !space->group_factor;
}

static inline bool is_p1_function(const Space *space, Index i) {
  return space->mesh && space->origin[i] >= space->mesh->triangle_count;
}

static inline Element space_element(const Space *space, Index origin) {
  if (space->mesh)
    return element_of(space->mesh, origin);
  return (Element){{space->points[origin], space->points[origin], space->points[origin]}};
}

/* The origins of the elements on which function i lives; returns their number. */
static inline Index space_support(const Space *space, Index i, const Index **elements) {
  *elements = &space->origin[i];
  if (!is_p1_function(space, i))
    return 1;
  const Index *first = space->stars.first + (space->origin[i] - space->mesh->triangle_count);
  *elements = space->stars.triangles + first[0];
  return first[1] - first[0];
}

Vec3 space_centre(const Space *space, Index i);

/* The integral of function i, if its height were 1. */
double space_measure(const Space *space, Index i);

/* Completes a space whose first members are set, with every function that its terms call for.
 * `count` must be set for points. */
Status space_create(Space *space, Pool *pool);

/* Keeps `count` of the functions, given by their origins. */
Status space_select(Space *space, Index *origin, Index count, Pool *pool);

#endif
