/* The rule for distant pairs: the mean of the kernel's Taylor series about the centroids, to
 * fourth order. It needs one square root and one sine for a pair, where point rules of that order
 * need 36. For *_real.c files.
 *
 * With d between the centroids, r = |d| and z the difference of the two offsets, the squared
 * distance is r^2 (1 + w), w = (2 d.z + z.z) / r^2. The n-th derivative of the kernel by w is the
 * kernel times (-1/2)^n theta_n(-ikr), a reverse Bessel polynomial. */
#ifndef INTEGRALS_MOMENTS_H
#define INTEGRALS_MOMENTS_H

#include "base/elementary.h"
#include "integrals/packet.h"

/* One element's moments of p = e.a */
typedef struct {
  Lanes s, t;         /* e.u and e.v */
  Lanes square, cube; /* E p^2, and E p^3 / CUBE */
  Lanes3 pull;        /* E p a */
} Projection;

static const real CUBE = (real)(-0.4 * M_SQRT2);

ALWAYS_INLINE Projection project(const Packet *element, Lanes3 e) {
  Lanes s = lanes3_dot(e, element->u);
  Lanes t = lanes3_dot(e, element->v);
  return (Projection){s, t, s * s + t * t, s * (s * s - 3 * (t * t)),
                      lanes3_mix(s, element->u, t, element->v)};
}

typedef struct {
  const Packet *packet[2];
  Lanes3 d;
  Lanes by_r, by_r2;
  Projection projection[2];
  Lanes m1, m2, m3, m4; /* m_n = (-1/2)^n E w^n / n! */
} Expansion;

/* A triangle's fourth moments are 4/5 of those of a Gaussian with the same second moments. `rough`
 * leaves them out. */
ALWAYS_INLINE Expansion expand(const Packet *a, const Packet *b, Lanes3 d, Lanes r2, bool rough) {
  Lanes by_r = lanes_inverse_root(r2);
  Lanes by_r2 = by_r * by_r;
  Lanes3 e = {d.x * by_r2, d.y * by_r2, d.z * by_r2};
  Projection p = project(a, e);
  Projection q = project(b, e);
  Lanes square = p.square + q.square;
  Lanes pz2 = lanes3_dot(e, lanes3_sub(a->skew, b->skew));
  Expansion x = {{a, b},
                 d,
                 by_r,
                 by_r2,
                 {p, q},
                 .m1 = (real)-0.5 * (a->second + b->second) * by_r2,
                 .m2 = (real)0.5 * (square + by_r2 * pz2),
                 .m3 = -CUBE / 6 * (p.cube - q.cube)};
  if (rough)
    return x;
  Lanes uu = lanes3_dot(a->u, b->u);
  Lanes uv = lanes3_dot(a->u, b->v);
  Lanes vu = lanes3_dot(a->v, b->u);
  Lanes vv = lanes3_dot(a->v, b->v);
  Lanes z4 = a->fourth + b->fourth + 2 * a->second * b->second +
             4 * (uu * uu + uv * uv + vu * vu + vv * vv); /* E |z|^4 */
  Lanes p2z2 = p.square * ((real)0.8 * a->second + b->second) +
               q.square * ((real)0.8 * b->second + a->second) + 4 * lanes3_dot(p.pull, q.pull) +
               (real)1.6 * (lanes3_dot(p.pull, p.pull) + lanes3_dot(q.pull, q.pull));
  x.m2 += (real)0.125 * by_r2 * by_r2 * z4;
  x.m3 -= (real)0.25 * by_r2 * p2z2;
  x.m4 = (real)0.1 * (square * square + (real)0.5 * p.square * q.square);
  return x;
}

/* The mean of exp(ikR) / R. */
ALWAYS_INLINE void moment_rule(const Expansion *x, Lanes r2, real wavenumber, int parts,
                               Lanes mean[2]) {
  Lanes by_r = x->by_r, m2 = x->m2, m3 = x->m3, m4 = x->m4;
  Lanes first = x->m1 + 3 * m2 + 15 * m3 + 105 * m4;
  if (parts == 1) {
    mean[0] = by_r + first * by_r;
    return;
  }
  Lanes kr = wavenumber * r2 * by_r;
  Lanes kr2 = kr * kr;
  Lanes re = by_r * (1 + first + kr2 * (kr2 * m4 - (m2 + 6 * m3 + 45 * m4)));
  Lanes im = by_r * kr * (kr2 * (m3 + 10 * m4) - first);
  Lanes sine;
  Lanes cosine;
  lanes_sincos(1, &kr, &sine, &cosine);
  mean[0] = re * cosine - im * sine;
  mean[1] = re * sine + im * cosine;
}

/* The means of (1 + w)^(-3/2) times one element's coordinates along u and v, to third order. */
ALWAYS_INLINE void tilts_of(const Expansion *x, int side, Lanes tilt[2]) {
  const Packet *own = x->packet[side];
  const Projection *p = &x->projection[side], *q = &x->projection[!side];
  real sign = side ? -1 : 1;
  Lanes along = sign * (-3 - 42 * p->square - (real)52.5 * q->square +
                        (6 * own->second + (real)7.5 * x->packet[!side]->second) * x->by_r2);
  Lanes3 pull = lanes3_mix(sign * 12 * x->by_r2, p->pull, sign * 15 * x->by_r2, q->pull);
  Lanes uneven = lanes3_dot(own->u, own->u) - lanes3_dot(own->v, own->v);
  tilt[0] = p->s * along + lanes3_dot(own->u, pull) +
            (real)7.5 * CUBE * (p->s * p->s - p->t * p->t - (real)0.2 * uneven * x->by_r2);
  tilt[1] = p->t * along + lanes3_dot(own->v, pull) -
            15 * CUBE * (p->s * p->t - (real)0.2 * lanes3_dot(own->u, own->v) * x->by_r2);
}

/* The means of the derivative of 1 / R along one element's normal, times each of its hats. That is
 * the height of the other's point over it, times (1 + w)^(-3/2) / r^3. */
ALWAYS_INLINE void moment_slopes(const Expansion *x, int side, Lanes3 normal, Lanes mean[3]) {
  const Packet *own = x->packet[side], *other = x->packet[!side];
  const Projection *p = &x->projection[side], *q = &x->projection[!side];
  Lanes tilt[2][2];
  tilts_of(x, side, tilt[0]);
  tilts_of(x, !side, tilt[1]);
  Lanes height = (real)(side ? 1 : -1) * lanes3_dot(normal, x->d);
  Lanes rise[2] = {lanes3_dot(normal, other->u), lanes3_dot(normal, other->v)};
  Lanes ahead = -15 * (rise[0] * q->s + rise[1] * q->t);
  Lanes3 aside = lanes3_mix(3 * x->by_r2 * rise[0], other->u, 3 * x->by_r2 * rise[1], other->v);
  Lanes by_r3 = x->by_r * x->by_r2;
  Lanes third = (real)(1. / 3) * by_r3 *
                (height * (1 + 3 * x->m1 + 15 * x->m2 + 105 * x->m3 + 945 * x->m4) +
                 rise[0] * tilt[1][0] + rise[1] * tilt[1][1]);
  Lanes by_u = (real)(1 / (6 * M_SQRT2)) * by_r3 *
               (height * tilt[0][0] + ahead * p->s + lanes3_dot(aside, own->u));
  Lanes by_v = (real)(1 / sqrt(24)) * by_r3 *
               (height * tilt[0][1] + ahead * p->t + lanes3_dot(aside, own->v));
  mean[0] = third + by_u + by_v;
  mean[1] = third + by_u - by_v;
  mean[2] = third - 2 * by_u;
}

#endif
