/* A product of two point rules, for one fixed element against a packet of running ones, and the
 * entries that follow from its means. For *_real.c files.
 *
 * With R from y to x, the gradient of G in x is g1 R, and that of g1 is g2 R:
 *   g1 = (ikR - 1) G / R^2,   g2 = -(3 g1 + k^2 G) / R^2. */
#ifndef INTEGRALS_PAIR_RULE_H
#define INTEGRALS_PAIR_RULE_H

#include "integrals/quadrature.h"

enum { FIXED, RUNNING };

/* What is to be computed. Where it is a constant, all that is not needed folds away. */
typedef struct {
  int parts;
  int weights[2][2]; /* [side][term]: how many weights that term has: 0, 1 or 3 */
  /* Two slopes are integrated by parts, as k^2 n.n' G - curl.curl' G. That is finite on touching
   * elements, but holds only for whole hats. Their means are then those of G. */
  bool by_parts;
} Form;

/* Kernel 2 s + t has the fixed term s and the running term t. */
typedef Lanes Means[4][3][3][2]; /* [kernel][fixed weight][running weight][part] */

typedef struct {
  const Packet *packet;
  const Facing *facing;
  const Rule *rule;
  int lone; /* the weight of a term that has only one */
} Side;

ALWAYS_INLINE bool form_has(Form form, int kernel, int fixed, int running) {
  return fixed < form.weights[FIXED][kernel / 2] && running < form.weights[RUNNING][kernel % 2];
}

/* Unrolled loops over what a form has. */
#define EACH_PART UNROLL for (int part = 0; part < 2; part++) if (part < form.parts)
#define EACH_SUM                                                                                   \
  UNROLL for (int kernel = 0; kernel < 4; kernel++)                                                \
      UNROLL for (int a = 0; a < 3; a++) if (form_has(form, kernel, a, 0))
#define EACH_MEAN EACH_SUM UNROLL for (int b = 0; b < 3; b++) if (form_has(form, kernel, a, b))

/* Which weight, or which shape, is number `index` of a term. `lone` is that of a term with one. */
ALWAYS_INLINE int one_of(Form form, int side, int term, int index, int lone) {
  return form.weights[side][term] == BASIS_P1 ? index : lone;
}

/* What the points of a fixed rule have in common, against one running point y. */
typedef struct {
  const Rule *rule;
  int lone;
  Lanes3 x[TRIANGLE_POINTS];
  Lanes x2[TRIANGLE_POINTS];     /* |x|^2 */
  Lanes height[TRIANGLE_POINTS]; /* the running normal times R */
  Lanes3 pull;                   /* -2 y */
  Lanes y2;
  Lanes phase;      /* between the centroids. It is left out of the sums, so the rest is small */
  int terms;        /* that a series needs for that rest; 0 if it is too large */
  Lanes rise, tilt; /* the fixed normal times R, and times the running normal */
  real k;
} Points;

/* Adds the fixed points from `first` on to sum[kernel][fixed weight][part]. Kernel 2 still lacks
 * the factor -rise. */
ALWAYS_INLINE void add_points(Form form, int ways, const Points *at, int first,
                              Lanes sum[4][3][2]) {
  Lanes r2[WAYS];
  Lanes by_r[WAYS];
  Lanes kr[WAYS];
  Lanes rest[WAYS];
  Lanes wave[2][WAYS];
  EACH_WAY {
    const Lanes3 *x = &at->x[first + w];
    r2[w] = at->x2[first + w] + at->y2 + x->x * at->pull.x + x->y * at->pull.y + x->z * at->pull.z;
  }
  EACH_WAY by_r[w] = lanes_inverse_root(r2[w]);
  EACH_WAY kr[w] = at->k * r2[w] * by_r[w];
  EACH_WAY wave[0][w] = wave[1][w] = rest[w] = at->k * r2[w] * by_r[w] - at->phase;
  if (form.parts == 2 && at->terms > 0)
    lanes_small_sincos(ways, at->terms, rest, wave[1], wave[0]);
  else if (form.parts == 2)
    lanes_sincos(ways, rest, wave[1], wave[0]);
  EACH_WAY {
    Lanes by_r2 = by_r[w] * by_r[w];
    Lanes g[2] = {by_r[w], {0}};
    Lanes minus_g1[2] = {by_r[w] * by_r2, {0}};
    if (form.parts == 2) {
      g[0] = by_r[w] * wave[0][w];
      g[1] = by_r[w] * wave[1][w];
      minus_g1[0] = by_r2 * (g[0] + kr[w] * g[1]);
      minus_g1[1] = by_r2 * (g[1] - kr[w] * g[0]);
    }
    Lanes height = form.weights[RUNNING][NORMAL_DERIVATIVE] ? at->height[first + w] : (Lanes){0};
    EACH_PART {
      Lanes g2 = by_r2 * (form.parts == 2 ? 3 * minus_g1[part] - at->k * at->k * g[part]
                                          : 3 * minus_g1[part]);
      Lanes value[4] = {g[part], height * minus_g1[part], minus_g1[part],
                        form.by_parts ? g[part]
                                      : at->tilt * minus_g1[part] - at->rise * height * g2};
      EACH_SUM sum[kernel][a][part] +=
          at->rule->weight[one_of(form, FIXED, kernel / 2, a, at->lone)][first + w] * value[kernel];
    }
  }
}

/* The means of the kernels, without the factor 1 / (4 pi). */
ALWAYS_INLINE void pair_rule(Form form, Side fixed, Side running, const Quadrature *quadrature,
                             Means means) {
  const Lanes3 none = {0};
  Lanes3 normal[2] = {form.weights[FIXED][NORMAL_DERIVATIVE] ? fixed.facing->normal : none,
                      form.weights[RUNNING][NORMAL_DERIVATIVE] ? running.facing->normal : none};
  Lanes3 d = packet_offset(fixed.packet, running.packet);
  Points at; /* too large to be cleared */
  at.rule = fixed.rule;
  at.lone = fixed.lone;
  at.tilt = lanes3_dot(normal[FIXED], normal[RUNNING]);
  at.k = quadrature->wavenumber;
  at.phase = (Lanes){0};
  at.terms = 0;
  if (form.parts == 2) {
    at.phase = at.k * lanes3_dot(d, d) * lanes_inverse_root(lanes3_dot(d, d) + TINY * TINY);
    for (int terms = 2; !at.terms && terms <= SINE_TERMS; terms++)
      at.terms = lanes_below(lanes_of(quadrature->series_radius2[terms]),
                             fixed.packet->radius2 + running.packet->radius2)
                     ? 0
                     : terms;
  }
  int count = fixed.rule->count == 1 ? 1 : (fixed.rule->count + WAYS - 1) / WAYS * WAYS;
  for (int i = 0; i < count; i++) {
    at.x[i] = lanes3_add(d, lanes3_mix(lanes_of(fixed.rule->u[i]), fixed.packet->u,
                                       lanes_of(fixed.rule->v[i]), fixed.packet->v));
    at.x2[i] = lanes3_dot(at.x[i], at.x[i]);
    if (form.weights[RUNNING][NORMAL_DERIVATIVE])
      at.height[i] = lanes3_dot(normal[RUNNING], at.x[i]);
  }
  for (int j = 0; j < running.rule->count; j++) {
    Lanes3 y = lanes3_mix(lanes_of(running.rule->u[j]), running.packet->u,
                          lanes_of(running.rule->v[j]), running.packet->v);
    at.rise = lanes3_dot(normal[FIXED], lanes3_sub(d, y));
    at.pull = lanes3_scale(lanes_of(-2), y);
    at.y2 = lanes3_dot(y, y);
    Lanes sum[4][3][2] = {{{{0}}}};
    if (count == 1)
      add_points(form, 1, &at, 0, sum);
    for (int i = 0; i + WAYS <= count; i += WAYS)
      add_points(form, WAYS, &at, i, sum);
    EACH_MEAN {
      real weight = running.rule->weight[one_of(form, RUNNING, kernel % 2, b, CONSTANT_WEIGHT)][j];
      EACH_PART means[kernel][a][b][part] +=
          (kernel == 2 ? -weight * at.rise : lanes_of(weight)) * sum[kernel][a][part];
    }
  }
  if (form.parts == 1)
    return;
  Lanes turn[2];
  lanes_sincos(1, &at.phase, &turn[1], &turn[0]);
  EACH_MEAN {
    Lanes *mean = means[kernel][a][b];
    Lanes re = mean[0] * turn[0] - mean[1] * turn[1];
    mean[1] = mean[0] * turn[1] + mean[1] * turn[0];
    mean[0] = re;
  }
}

ALWAYS_INLINE void integrate_by_parts(Form form, const Facing *fixed, const Facing *running, real k,
                                      Lanes means[3][3][2]) {
  Lanes tilt = k * k * lanes3_dot(fixed->normal, running->normal);
  Lanes whole[2] = {{0}, {0}};
  UNROLL
  for (int n = 0; n < 9; n++)
    EACH_PART whole[part] += means[n / 3][n % 3][part];
  UNROLL
  for (int n = 0; n < 9; n++) {
    Lanes curls = lanes3_dot(fixed->curl[n / 3], running->curl[n % 3]);
    EACH_PART means[n / 3][n % 3][part] = tilt * means[n / 3][n % 3][part] - curls * whole[part];
  }
}

/* total += a b */
ALWAYS_INLINE void add_product(int parts, const Lanes a[2], const Lanes b[2], Lanes total[2]) {
  total[0] += a[0] * b[0];
  if (parts == 2) {
    total[0] -= a[1] * b[1];
    total[1] += a[0] * b[1] + a[1] * b[0];
  }
}

#endif
