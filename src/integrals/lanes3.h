/* Vectors in space, one in each SIMD lane. For *_real.c files. */
#ifndef INTEGRALS_LANES3_H
#define INTEGRALS_LANES3_H

#include "base/real.h"
#include "base/vec3.h"

typedef struct {
  Lanes x, y, z;
} Lanes3;

ALWAYS_INLINE Lanes lanes3_dot(Lanes3 a, Lanes3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

ALWAYS_INLINE Lanes3 lanes3_sub(Lanes3 a, Lanes3 b) {
  return (Lanes3){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* s a + t b */
ALWAYS_INLINE Lanes3 lanes3_mix(Lanes s, Lanes3 a, Lanes t, Lanes3 b) {
  return (Lanes3){s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z};
}

ALWAYS_INLINE Lanes3 lanes3_pick(const Lanes3 *a, int lane) {
  return (Lanes3){lanes_of(a->x[lane]), lanes_of(a->y[lane]), lanes_of(a->z[lane])};
}

ALWAYS_INLINE Lanes3 lanes3_add(Lanes3 a, Lanes3 b) {
  return (Lanes3){a.x + b.x, a.y + b.y, a.z + b.z};
}

ALWAYS_INLINE Lanes3 lanes3_scale(Lanes s, Lanes3 a) { return (Lanes3){s * a.x, s * a.y, s * a.z}; }

ALWAYS_INLINE Lanes3 lanes3_cross(Lanes3 a, Lanes3 b) {
  return (Lanes3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

ALWAYS_INLINE void lanes3_set(Lanes3 *lanes, int lane, Vec3 value) {
  lane_set(&lanes->x, lane, value.x);
  lane_set(&lanes->y, lane, value.y);
  lane_set(&lanes->z, lane, value.z);
}

#endif
