/* The fields that sources on a surface radiate. Each function adds to its result. */
#ifndef PHYSICS_FIELD_H
#define PHYSICS_FIELD_H

#include "physics/discretization.h"

/* Sources, or the functions that take their field. */
typedef struct {
  const ClusterTree *tree;
  const Space *space; /* ordered like the tree */
} ClusteredSpace;

typedef struct {
  ClusteredSpace support;
  double wavenumber;
  int vector_count; /* 1 stands for every vector of the result */
  const double *q;
  double factor;
} LayerPotential;

/* y is [vector][function of the target], which comes to the surface from inside. */
Status add_field_on_surface(const Discretization *bem, LayerPotential layer, ClusteredSpace target,
                            int vector_count, double *y);

/* A double layer jumps at a closed surface, so a point on one is moved just outside. */
Vec3 move_off_surface(const Discretization *bem, Vec3 point);

/* Sorts the problem's points into job->places, if that has not been done. */
Status classify_points(Discretization *bem, const minibem_problem *problem);

/* field is [vector][point], and only the points on the given side get anything. */
Status add_field_at_points(const Discretization *bem, LayerPotential layer, int side,
                           int vector_count, double *field);

/* f is [vector][direction], where field -> f exp(ikr) / r. */
Status add_far_field(const Discretization *bem, LayerPotential layer, Index count,
                     const Vec3 *directions, int vector_count, double *f);

#endif
