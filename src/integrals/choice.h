/* Which rules a visit gets, and which of its lanes are near pairs. For *_real.c files. */
#ifndef INTEGRALS_CHOICE_H
#define INTEGRALS_CHOICE_H

#include "integrals/sweep.h"

/* A near pair costs as much as this many points of a rule for a whole packet. */
enum { NEAR_COST = 2400 / LANES };

/* How far an element reaches from its centroid along the unit vector e. */
ALWAYS_INLINE Lanes extent(const Packet *element, Lanes3 e, real sign) {
  Lanes s = sign * (real)sqrt(2) * lanes3_dot(e, element->u);
  return lanes_max(s + (real)sqrt(6) * lanes_abs(lanes3_dot(e, element->v)), -2 * s);
}

/* The lanes that a rule does not serve. */
ALWAYS_INLINE unsigned unserved(const Rule *rule, Lanes radius2, Lanes distance2) {
  return ~lanes_below(rule->clearance2 * radius2, distance2) |
         lanes_below(lanes_of(rule->radius2), radius2);
}

/* A packet has one rule on each side. It rises until the lanes that it leaves are few enough to be
 * cheaper as near pairs. */
ALWAYS_INLINE void choose_rules(const Sweep *sweep, const Packet *packet, Lanes3 d, Lanes r2,
                                Visit *visit) {
  const Quadrature *quadrature = sweep->integral->quadrature;
  const Rule *const *rules = sweep->rules;
  Lanes radius2[2] = {sweep->packet.radius2, packet->radius2};
  Lanes3 e = lanes3_scale(lanes_inverse_root(r2), d);
  Lanes reach[2] = {extent(&sweep->packet, e, -1), extent(packet, e, 1)};
  Lanes gap = lanes3_dot(d, e) - reach[0] - reach[1];
  /* Only a sliver of either element is as close as the gap, so the pair acts as if farther. */
  Lanes distance = gap - (real)0.5 * lanes_max(lanes_max(-reach[0], -reach[1]), (real)-2 * gap);
  Lanes distance2 = (Lanes)((Words)(distance * distance) & (Words)(distance > 0));

  /* Between slots, two slopes have no closed form. Nor has a wave that has come far. */
  unsigned closed = sweep->form.by_parts || !form_has(sweep->form, 3, 0, 0) ? visit->live : 0;
  unsigned optional =
      closed & lanes_below(quadrature->wavenumber * quadrature->wavenumber * r2, lanes_of(9));
  int *index = visit->rule;
  unsigned left[2];
  unsigned hopeless = 0;
  for (int side = FIXED; side <= RUNNING; side++)
    hopeless |= closed & unserved(&rules[side][TRIANGLE_RULES - 1], radius2[side], distance2);
  for (int side = FIXED; side <= RUNNING; side++)
    left[side] = visit->live & ~hopeless & unserved(&rules[side][0], radius2[side], distance2);
  for (int next = 1; next < TRIANGLE_RULES && (left[FIXED] | left[RUNNING]); next++) {
    unsigned lanes = left[FIXED] | left[RUNNING];
    int higher[2] = {left[FIXED] ? next : index[FIXED], left[RUNNING] ? next : index[RUNNING]};
    int more = rules[FIXED][higher[FIXED]].count * rules[RUNNING][higher[RUNNING]].count -
               rules[FIXED][index[FIXED]].count * rules[RUNNING][index[RUNNING]].count;
    if (!(lanes & ~optional) && more > NEAR_COST * __builtin_popcount(lanes))
      break;
    for (int side = FIXED; side <= RUNNING; side++) {
      index[side] = higher[side];
      left[side] &= unserved(&rules[side][next], radius2[side], distance2);
    }
  }
  visit->near = hopeless | (closed & (left[FIXED] | left[RUNNING]));
}

/* Spares most packets that choice: the cheapest rules that the wavelength allows, then the next. */
static inline void set_tiers(Sweep *sweep) {
  const Rule *const *rules = sweep->rules;
  real radius2[2];
  int index[2];
  for (int side = FIXED; side <= RUNNING; side++) {
    radius2[side] = (real)sweep->patch[side]->radius2;
    for (index[side] = 0; radius2[side] > rules[side][index[side]].radius2 ||
                          rules[side][index[side]].clearance2 * radius2[side] > 1;)
      if (++index[side] == TRIANGLE_RULES - 1)
        break;
  }
  for (Tier *tier = sweep->tiers; tier < sweep->tiers + TIERS; tier++) {
    real need[2] = {rules[FIXED][index[FIXED]].clearance2 * radius2[FIXED],
                    rules[RUNNING][index[RUNNING]].clearance2 * radius2[RUNNING]};
    double distance =
        sqrt((double)MAX(need[FIXED], need[RUNNING])) +
        0.75 * (sqrt(sweep->patch[FIXED]->radius2) + sqrt(sweep->patch[RUNNING]->radius2));
    bool cheap = rules[FIXED][index[FIXED]].count * rules[RUNNING][index[RUNNING]].count <= 7 * 7;
    *tier = (Tier){cheap ? (real)(distance * distance) : INFINITY, {index[FIXED], index[RUNNING]}};
    int side = need[RUNNING] > need[FIXED];
    index[side] = MIN(index[side] + 1, TRIANGLE_RULES - 1);
  }
}

#endif
