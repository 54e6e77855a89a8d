/* The potentials of a triangle in closed form, right however close the point is. Each lane has a
 * triangle and a point of its own. For *_real.c files.
 *
 * exp(ikR) / R is a series in the powers R^q, q = -1, 0, 1, ... Let the point be at height h over
 * the facet, and its foot at distance d inside an edge, along which the coordinate l runs. The
 * integrals P_q of R^q over the facet and L_q along an edge obey
 *
 *   (q + 2) P_q = q h^2 P_(q-2) + sum over the edges of d L_q
 *   (q + 1) L_q = q (d^2 + h^2) L_(q-2) + [l R^q]
 *
 * from L_-1 = [log(l + R)] and h P_-3 = the solid angle. Gauss's theorem turns the integrals with a
 * linear density, and the derivatives along the facet, into the same P and L. */
#ifndef INTEGRALS_POTENTIAL_H
#define INTEGRALS_POTENTIAL_H

#include "base/elementary.h"
#include "integrals/lanes3.h"

/* Enough for kR = 16: elements up to a wavelength long, near each other. */
enum { MAX_TERMS = 72 };

typedef struct {
  int terms;
  Lanes coefficient[MAX_TERMS]; /* of R^(n - 1): real for even n, imaginary for odd n */
  const real *damping; /* damping[n + m] scales term n, if the rest is of degree m - 1 in length */
} Series;

/* Entry e is of the edge from corner e to the next; entry [w] of the hat of corner w + 1. */
typedef struct {
  Lanes3 corner[3], normal, tangent[3], outward[3];
  Lanes length[3], area, by_area, by_height[2];
  Lanes hat_across[2][3], hat_along[2][3]; /* the hat's gradient, by outward and by tangent */
  Lanes lean, lean_across[3],
      lean_hat[2]; /* the point's own normal, by normal, outward, gradient */
} Facet;

/* Completes a facet whose corners are set. `direction` is the normal at the points. */
static inline void facet_complete(Facet *facet, Lanes3 direction, bool hats_or_slopes) {
  Lanes3 edge[3];
  for (int e = 0; e < 3; e++)
    edge[e] = lanes3_sub(facet->corner[(e + 1) % 3], facet->corner[e]);
  Lanes3 normal = lanes3_cross(edge[0], edge[1]);
  Lanes by_norm = lanes_inverse_root(lanes3_dot(normal, normal));
  facet->normal = lanes3_scale(by_norm, normal);
  facet->area = (real)0.5 * lanes3_dot(normal, facet->normal);
  facet->by_area = 2 * by_norm;
  for (int e = 0; e < 3; e++) {
    facet->tangent[e] = lanes3_scale(lanes_inverse_root(lanes3_dot(edge[e], edge[e])), edge[e]);
    facet->length[e] = lanes3_dot(edge[e], facet->tangent[e]);
    facet->outward[e] = lanes3_cross(facet->tangent[e], facet->normal);
    facet->lean_across[e] = lanes3_dot(direction, facet->outward[e]);
  }
  facet->lean = lanes3_dot(direction, facet->normal);
  for (int w = 0; hats_or_slopes && w < 2; w++) {
    int opposite = (w + 2) % 3;
    facet->by_height[w] = facet->length[opposite] * by_norm;
    Lanes3 gradient = lanes3_scale(-facet->by_height[w], facet->outward[opposite]);
    facet->lean_hat[w] = lanes3_dot(direction, gradient);
    for (int e = 0; e < 3; e++) {
      facet->hat_across[w][e] = lanes3_dot(gradient, facet->outward[e]);
      facet->hat_along[w][e] = lanes3_dot(gradient, facet->tangent[e]);
    }
  }
}

/* How the point sees the facet. */
typedef struct {
  Lanes h, l[3], d[3], r[3], foot2[3]; /* foot2 = d^2 + h^2 */
  Lanes logarithm[3], solid_angle;
} View;

/* The solid angle is that of Van Oosterom and Strackee. */
ALWAYS_INLINE View facet_view(const Facet *facet, Lanes3 x) {
  const Lanes zero = {0};
  View view;
  view.h = lanes3_dot(lanes3_sub(x, facet->corner[0]), facet->normal);
  UNROLL
  for (int e = 0; e < 3; e++) {
    Lanes3 to_corner = lanes3_sub(facet->corner[e], x);
    view.l[e] = lanes3_dot(to_corner, facet->tangent[e]);
    view.d[e] = lanes3_dot(to_corner, facet->outward[e]);
    view.foot2[e] = view.d[e] * view.d[e] + view.h * view.h + TINY * TINY; /* finite logs */
    Lanes r2 = view.l[e] * view.l[e] + view.foot2[e];
    view.r[e] = r2 * lanes_inverse_root(r2);
  }
  Lanes run = view.r[0] * view.r[1] * view.r[2];
  UNROLL
  for (int e = 0; e < 3; e++) {
    /* Where l < 0, l + R would cancel; it equals (d^2 + h^2) / (R - l). */
    Lanes end = view.l[e] + facet->length[e];
    Lanes a = lanes_abs(view.l[e]) + view.r[e];
    Lanes b = lanes_abs(end) + view.r[(e + 1) % 3];
    Lanes above = lanes_if_below(view.l[e], zero, lanes_if_below(zero, end, a * b, a), b);
    Lanes below = lanes_if_below(view.l[e], zero, lanes_if_below(zero, end, view.foot2[e], b), a);
    view.logarithm[e] = lanes_log_ratio(above, below);
    run += (view.l[e] * end + view.foot2[e]) * view.r[(e + 2) % 3];
  }
  Lanes angle = 2 * lanes_angle(2 * facet->area * lanes_abs(view.h) + TINY, run);
  view.solid_angle = lanes_if_below(view.h, zero, -angle, angle);
  return view;
}

enum { SINGLE_LAYER, DOUBLE_LAYER, POINT_SLOPE, KERNELS };

/* [kernel][density: 1, then the hats of corners 1 and 2][degree of the point's weight][part] */
typedef Lanes Potentials[KERNELS][3][2][2];

/* The recurrences' state for every second power. */
typedef struct {
  Lanes edge[3]; /* L_q */
  Lanes lifted;  /* q h P_(q-2) */
} Chain;

/* Adds term n of the series, and moves its chain on. `power` is R^n at the corners. */
ALWAYS_INLINE void add_term(const Facet *facet, const View *view, const Series *series, bool hats,
                            bool slopes, int n, int part, Chain *chain, Lanes power[3],
                            Potentials potentials) {
  const Lanes *edge = chain->edge;
  real by_order = 1 / (real)(n + 1);
  Lanes whole =
      view->h * chain->lifted + view->d[0] * edge[0] + view->d[1] * edge[1] + view->d[2] * edge[2];
  Chain next = {.lifted = view->h * whole};
  Lanes term[KERNELS][3] = {{by_order * whole}, {-chain->lifted}, {facet->lean * chain->lifted}};
  UNROLL
  for (int e = 0; e < 3; e++)
    power[e] *= view->r[e];
  UNROLL
  for (int e = 0; e < 3; e++) {
    Lanes ends = (view->l[e] + facet->length[e]) * power[(e + 1) % 3] - view->l[e] * power[e];
    next.edge[e] = ((real)(n + 1) * view->foot2[e] * edge[e] + ends) * (1 / (real)(n + 2));
    term[POINT_SLOPE][0] -= facet->lean_across[e] * edge[e];
  }
  UNROLL
  for (int w = 0; w < 2 * hats; w++) {
    Lanes at_foot = view->d[(w + 2) % 3] * facet->by_height[w];
    Lanes sum[3] = {{0}, {0}, {0}};
    UNROLL
    for (int e = 0; e < 3; e++) {
      Lanes across = facet->hat_across[w][e] * edge[e];
      sum[0] += facet->hat_across[w][e] * next.edge[e];
      sum[1] += across;
      sum[2] += facet->lean_across[e] * (view->d[e] * across + facet->hat_along[w][e] * by_order *
                                                                   (power[(e + 1) % 3] - power[e]));
    }
    term[SINGLE_LAYER][w + 1] = at_foot * term[SINGLE_LAYER][0] + by_order * sum[0];
    term[DOUBLE_LAYER][w + 1] = at_foot * term[DOUBLE_LAYER][0] - view->h * sum[1];
    term[POINT_SLOPE][w + 1] = at_foot * term[POINT_SLOPE][0] + facet->lean * view->h * sum[1] +
                               facet->lean_hat[w] * term[SINGLE_LAYER][0] - sum[2];
  }
  *chain = next;
  int count = (slopes ? KERNELS : 1) * (hats ? 6 : 1);
  UNROLL
  for (int i = 0; i < count; i++) {
    int kernel = hats ? i / 6 : i;
    int density = hats ? i % 6 / 2 : 0;
    int degree = hats ? i % 2 : 0;
    real damping = series->damping[n + (kernel == SINGLE_LAYER) + (density > 0) + degree];
    potentials[kernel][density][degree][part] +=
        damping * series->coefficient[n] * term[kernel][density];
  }
}

/* Adds the integrals over the facet, as seen from x. */
ALWAYS_INLINE void facet_potentials(const Facet *facet, const Series *series, bool hats,
                                    bool slopes, Lanes3 x, Potentials potentials) {
  View view = facet_view(facet, x);
  Chain even = {{view.logarithm[0], view.logarithm[1], view.logarithm[2]}, -view.solid_angle};
  Chain odd = {{facet->length[0], facet->length[1], facet->length[2]}, {0}};
  Lanes power[3] = {lanes_of(1), lanes_of(1), lanes_of(1)};
  add_term(facet, &view, series, hats, slopes, 0, 0, &even, power, potentials);
  for (int n = 1; n < series->terms; n += 2) {
    add_term(facet, &view, series, hats, slopes, n, 1, &odd, power, potentials);
    add_term(facet, &view, series, hats, slopes, n + 1, 0, &even, power, potentials);
  }
}

#endif
