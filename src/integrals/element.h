/* The geometry of one triangle, or of one point. */
#ifndef INTEGRALS_ELEMENT_H
#define INTEGRALS_ELEMENT_H

#include "mesh/mesh.h"

/* A point has three equal corners. */
typedef struct {
  Vec3 corner[3];
} Element;

static inline Element element_of(const Mesh *mesh, Index triangle) {
  return (Element){{mesh_corner(mesh, triangle, 0), mesh_corner(mesh, triangle, 1),
                    mesh_corner(mesh, triangle, 2)}};
}

/* From corner `from` to corner `to`, both modulo 3. */
static inline Vec3 element_edge(const Element *element, int from, int to) {
  return vec3_sub(element->corner[to % 3], element->corner[from % 3]);
}

/* From the centroid to corner k; exactly zero for a point. */
static inline Vec3 element_arm(const Element *element, int k) {
  return vec3_scale(1. / 3,
                    vec3_add(element_edge(element, k + 1, k), element_edge(element, k + 2, k)));
}

static inline Vec3 element_centroid(const Element *element) {
  return vec3_sub(element->corner[0], element_arm(element, 0));
}

/* The square of the largest distance from the centroid. */
static inline double element_radius2(const Element *element) {
  double largest = 0;
  for (int k = 0; k < 3; k++) {
    Vec3 arm = element_arm(element, k);
    largest = MAX(largest, vec3_dot(arm, arm));
  }
  return largest;
}

/* Its length is twice the area. */
static inline Vec3 element_normal(const Element *element) {
  return vec3_cross(element_edge(element, 0, 1), element_edge(element, 0, 2));
}

static inline double element_area(const Element *element) {
  return vec3_norm(element_normal(element)) / 2;
}

static inline Box element_box(const Element *element) {
  const Vec3 *corner = element->corner;
  return box_with(box_with((Box){corner[0], corner[0]}, corner[1]), corner[2]);
}

#endif
