/* The state of one pass over pairs of elements. For *_real.c files. */
#ifndef INTEGRALS_SWEEP_H
#define INTEGRALS_SWEEP_H

#include "integrals/pair_rule.h"

enum { EVERY_SLOT = -1, NEAR_PAIRS = 96, TIERS = 3 };

/* One fixed element against one running packet. Lanes are given as bits. */
typedef struct {
  Index element, packet;
  unsigned live, near;
  int rule[2];
} Visit;

/* Rules that serve any pair of the two patches from a squared distance on. */
typedef struct {
  real distance2;
  int rule[2];
} Tier;

/* Fixed elements against all the elements of a running patch. */
typedef struct Sweep {
  const Integral *integral;
  const Patch *patch[2];
  Index slot;    /* the fixed slot whose line is wanted, or EVERY_SLOT */
  bool diagonal; /* each lane has a fixed element of its own; `element` is that of lane 0 */
  bool half;     /* the patches are the same, and the transpose of the result will be added */
  Form form;
  int lone_shape, lone_weight; /* of the fixed terms that have only one */
  void (*finish)(const struct Sweep *sweep, const Visit *visit, const NearPair *pairs);
  /* If set, this serves the running elements from `first` on by moments, as long as they are far
   * enough, and returns the next. */
  Index (*run_far)(const struct Sweep *sweep, Index first, Index end);
  real *lines;
  size_t stride;

  const Rule *rules[2];
  Tier tiers[TIERS];

  Index element; /* the fixed one, which fills every lane of: */
  Packet packet;
  Facing facing;
  real *line[4]; /* to which each of its shapes adds, or NULL */

  /* Visits wait here until enough of their near pairs have come together. */
  int visit_count, pair_count;
  Visit visits[NEAR_PAIRS];
  NearPair pairs[NEAR_PAIRS];
} Sweep;

/* Sets the form, and the function that turns a visit into entries. */
void REAL(sweep_choose_form)(Sweep *sweep);

#endif
