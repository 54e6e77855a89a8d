/* Pairs of elements too close for a fixed rule: touching, slivers, across a thin gap. */
#ifndef INTEGRALS_NEAR_H
#define INTEGRALS_NEAR_H

#include "integrals/element.h"
#include "integrals/gauss.h"

#include <complex.h>

typedef struct {
  double wavenumber, tolerance;
  double unit;       /* the metres in the results' unit of length */
  int approach;      /* as in an Integral */
  bool hats, slopes; /* whether those means are wanted */
  bool slopes_alone; /* nothing larger comes with the slopes, so they set the allowed error */
  bool plain_k;      /* of those, only the trial hats' against the test constant are wanted */
  bool single;       /* single precision may serve, where it is enough */
  LineRule rule;
} Near;

enum { CONSTANT_WEIGHT = 3 }; /* weights 0 to 2 are the hats of an element's corners */

typedef struct {
  Element element[2]; /* the test and the trial element; one of them may be a point */

  /* The rest is set by near_means. */
  double by_reach;     /* 1 / the largest distance within the pair */
  int dimension;       /* of the outer integral: 0 at a point, 1 if the elements touch, else 2 */
  int outer;           /* the element of the outer integral, unless they touch */
  int apex[2];         /* the corner of each from which its coordinates run */
  unsigned touches[2]; /* bit k: its corner k is one of the other's */
  double slope_weight; /* of their errors; 0 if the elements lie in one plane */
  bool single;
  int halvings;
  /* [kernel][test weight][trial weight]. Kernel 0 is exp(ikR) / R, and kernel 1 + e its normal
   * derivative on element e. */
  double complex mean[3][4][4];
} NearPair;

/* Many pairs at once, since each takes only one SIMD lane. */
void near_means(const Near *near, NearPair *pairs, int count);

/* For near_means: adds up the pairs of one dimension and precision, except for the apexes' hats. */
void near_integrate_single(const Near *near, NearPair *pairs, int count, int dimension);
void near_integrate_double(const Near *near, NearPair *pairs, int count, int dimension);

#endif
