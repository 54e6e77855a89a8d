/* Points, vectors and axis-aligned boxes in space. */
#ifndef BASE_VEC3_H
#define BASE_VEC3_H

#include "base/types.h"

#include <math.h>

typedef struct {
  double x, y, z;
} Vec3;

static inline Vec3 vec3_from(const double *xyz) { return (Vec3){xyz[0], xyz[1], xyz[2]}; }
static inline Vec3 vec3_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3 vec3_sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3 vec3_scale(double s, Vec3 a) { return (Vec3){s * a.x, s * a.y, s * a.z}; }
static inline double vec3_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vec3_norm(Vec3 a) { return sqrt(vec3_dot(a, a)); }
static inline double vec3_distance(Vec3 a, Vec3 b) { return vec3_norm(vec3_sub(a, b)); }
static inline Vec3 vec3_unit(Vec3 a) { return vec3_scale(1 / vec3_norm(a), a); }
static inline double vec3_axis(Vec3 a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
  return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* a + t (b - a) */
static inline Vec3 vec3_between(Vec3 a, Vec3 b, double t) {
  return vec3_add(a, vec3_scale(t, vec3_sub(b, a)));
}

typedef struct {
  Vec3 low, high;
} Box;

static inline Box box_empty(void) {
  return (Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline Box box_union(Box a, Box b) {
  return (Box){{MIN(a.low.x, b.low.x), MIN(a.low.y, b.low.y), MIN(a.low.z, b.low.z)},
               {MAX(a.high.x, b.high.x), MAX(a.high.y, b.high.y), MAX(a.high.z, b.high.z)}};
}

static inline Box box_with(Box box, Vec3 point) { return box_union(box, (Box){point, point}); }
static inline double box_diameter(Box box) { return vec3_distance(box.low, box.high); }

static inline double box_distance(Box a, Box b) {
  Vec3 ahead = vec3_sub(b.low, a.high);
  Vec3 behind = vec3_sub(a.low, b.high);
  Vec3 gap = {MAX(ahead.x, behind.x), MAX(ahead.y, behind.y), MAX(ahead.z, behind.z)};
  return vec3_norm((Vec3){MAX(gap.x, 0), MAX(gap.y, 0), MAX(gap.z, 0)});
}

static inline int box_longest_axis(Box box) {
  Vec3 side = vec3_sub(box.high, box.low);
  return side.x >= MAX(side.y, side.z) ? 0 : side.y >= side.z ? 1 : 2;
}

#endif
