/* What integral_prepare makes. Lengths are in units of the scene's diameter. For *_real.c files. */
#ifndef INTEGRALS_QUADRATURE_H
#define INTEGRALS_QUADRATURE_H

#include "base/elementary.h"
#include "integrals/integral.h"
#include "integrals/near.h"
#include "integrals/packet.h"

/* A triangle rule in a packet's axes, padded with centroids of weight zero. */
typedef struct {
  int count;
  real u[TRIANGLE_POINTS], v[TRIANGLE_POINTS];
  real weight[4][TRIANGLE_POINTS]; /* times each hat, and then alone */
  real clearance2;                 /* it serves from this (distance / radius)^2 on, */
  real radius2;                    /* and up to this squared radius, which the wavelength sets */
} Rule;

typedef struct Quadrature {
  Vec3 centre;
  double scale; /* units in a metre */
  real wavenumber;
  real factor;       /* from a mean of exp(ikR) / R to an entry */
  bool plain;        /* both spaces are, and every pair counts */
  real moment_limit; /* the largest s that the moment rule serves; see integral_prepare */
  real rough_limit;  /* likewise without its fourth order */
  /* The largest sum of two squared radii across which a sine's series of so many terms serves. */
  real series_radius2[SINE_TERMS + 1];
  Rule rules[2][2][TRIANGLE_RULES]; /* [whether integrated by parts][TEST or TRIAL] */
  const Packet *packets[2];         /* of a whole space without hats, if they are to be reused */
  Near near;
} Quadrature;

/* The shapes of an element are its three hats, if the space has any, and then its constant. */
static inline int shapes_of(const Space *space) {
  return 3 * space_has(space, BASIS_P1) + space_has(space, BASIS_P0);
}

/* One of a patch's buffers, which belong to its pool. */
enum { ORIGINS, FUNCTIONS, PACKETS, FACINGS, SLOT_LINES, SUMS };
static inline void *patch_buffer(Patch *patch, int which, size_t count, size_t size, Pool *pool) {
  return patch->buffers[which] = pool_reserve(pool, patch->buffers[which], count * size, 1);
}

/* Packs `count` elements from packet `first` on. The padding repeats the last of all. */
void REAL(pack_elements)(const Quadrature *quadrature, const Space *space, const Index *origin,
                         Index count, Index first, Packet *packets);

#endif
