/* The matrix of G = exp(ik|x - y|) / (4 pi |x - y|) between a test and a trial space: entry (i, j)
 * is what test function i takes of G in x, and trial function j in y. The spaces thus decide
 * whether this is V, K, K', -D or a combination of them.
 *
 * A name that ends in _single or _double works in that precision. */
#ifndef INTEGRALS_INTEGRAL_H
#define INTEGRALS_INTEGRAL_H

#include "integrals/space.h"

/* Lines of entries are padded with zeros to a multiple of this. */
enum { PADDING = 32 };

static inline size_t padded(Index count) { return (size_t)ceil_div(count, PADDING) * PADDING; }

enum { TEST, TRIAL };

typedef struct {
  const Space *space[2]; /* the same pointer twice makes the matrix symmetric */
  double wavenumber;
  double tolerance; /* the relative error allowed in an entry */
  /* Layer potentials jump across the surface. x tends to it from outside (1) or from inside (-1),
   * or 0 gives the mean of the two limits. */
  int approach;
  bool within_solids;                  /* functions on different solids do not meet */
  bool plain;                          /* point rules even for distant pairs */
  const struct Quadrature *quadrature; /* set by integral_prepare */
} Integral;

/* 1 for a real operator, 2 for a complex one. */
static inline int count_components(const Integral *integral) {
  return integral->wavenumber > 0 ? 2 : 1;
}

/* Whether it is K alone, whose entries are small on a smooth surface and vanish on a flat one. */
static inline bool integral_is_double_layer(const Integral *integral) {
  return !integral->space[TEST]->term[NORMAL_DERIVATIVE].functions && integral->space[TEST]->mesh &&
         !integral->space[TRIAL]->term[VALUE].functions && integral->approach == 0;
}

/* `scene` holds both spaces. `reuse` spends memory on elements that many patches will share. */
Status integral_prepare_single(Integral *integral, Box scene, bool reuse, Pool *pool);
Status integral_prepare_double(Integral *integral, Box scene, bool reuse, Pool *pool);

/* The elements on which a run of functions lives. A slot is the part of one function on one
 * element: slot s * stride + e is shape s of element e. Without hats, slots are functions. */
typedef struct {
  int role; /* TEST or TRIAL */
  Index first, count;
  Index elements, slots;
  int shapes;
  size_t stride;
  double radius2;      /* of its largest element, if it has facings */
  const Index *origin; /* of each element */
  Index *function;     /* with hats: that of each slot, counted from `first`, or -1 */
  const struct Packet *packets;
  struct Facing *facings; /* unless the integral is the plain single layer */
  void *buffers[6];       /* a patch keeps them from one use to the next */
} Patch;

/* Sets a patch that is zeroed or has been used with the same pool. False if the pool has failed. */
bool patch_set_single(Patch *patch, const Integral *integral, int role, Index first, Index count,
                      Pool *pool);
bool patch_set_double(Patch *patch, const Integral *integral, int role, Index first, Index count,
                      Pool *pool);

static inline bool patch_has(const Patch *patch, Index slot) {
  return patch->function ? patch->function[slot] >= 0 : slot < patch->count;
}

/* Turns fields with a value for each slot into padded ones with a sum for each function, which may
 * take their place. For a patch with hats. False if the pool has failed. */
bool patch_collect_single(Patch *patch, size_t fields, const float *slots, size_t slot_stride,
                          float *functions, size_t stride, Pool *pool);
bool patch_collect_double(Patch *patch, size_t fields, const double *slots, size_t slot_stride,
                          double *functions, size_t stride, Pool *pool);

/* A line for each function of `fixed`, with an entry for each function of `running`. Part p of
 * line l starts at entries + (l * parts + p) * stride. False if the pool has failed. */
bool integral_block_single(const Integral *integral, Patch *fixed, Patch *running, float *entries,
                           size_t stride, Pool *pool);
bool integral_block_double(const Integral *integral, Patch *fixed, Patch *running, double *entries,
                           size_t stride, Pool *pool);

/* One such line between slots. If both spaces have slopes, the patches must be at least
 * SLOT_CLEARANCE times their largest element's radius apart. */
void integral_line_single(const Integral *integral, const Patch *fixed, Index slot,
                          const Patch *running, float *entries, size_t stride);
void integral_line_double(const Integral *integral, const Patch *fixed, Index slot,
                          const Patch *running, double *entries, size_t stride);

enum { SLOT_CLEARANCE = 2 };

/* Likewise a line that cuts across the block: its entry for running element e is in the row of the
 * fixed slot diagonal_slot(fixed, slot, e), which has the shape of `slot`. */
void integral_diagonal_single(const Integral *integral, const Patch *fixed, Index slot,
                              const Patch *running, float *entries, size_t stride);
void integral_diagonal_double(const Integral *integral, const Patch *fixed, Index slot,
                              const Patch *running, double *entries, size_t stride);

/* Gray's code pairs every pattern of rows with every pattern of columns, as the identity would not,
 * and keeps the lanes of a packet together. */
static inline Index diagonal_slot(const Patch *fixed, Index slot, Index element) {
  Index along = slot % (Index)fixed->stride;
  return slot - along + (along ^ element ^ element >> 1) % (Index)fixed->stride;
}

/* What each function of a patch takes of the plane wave exp(i wave . x), as one line. */
bool integral_wave_single(const Integral *integral, Patch *patch, Vec3 wave, float *entries,
                          size_t stride, Pool *pool);
bool integral_wave_double(const Integral *integral, Patch *patch, Vec3 wave, double *entries,
                          size_t stride, Pool *pool);

#endif
