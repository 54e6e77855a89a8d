/* What the tests of the mesh layer share: a file in memory, and measures of a mesh. */
#ifndef TEST_MESH_H
#define TEST_MESH_H

#include "mesh_io/load.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
  char bytes[1 << 17];
  size_t size;
} File;

__attribute__((format(printf, 2, 3))) static inline void put(File *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  file->size +=
      vsnprintf(file->bytes + file->size, sizeof file->bytes - file->size, format, arguments);
  va_end(arguments);
  assert_true(file->size < sizeof file->bytes);
}

/* Works on a copy without a NUL, so that AddressSanitizer sees any read past the end. */
static inline Status parse(const char *name, const char *bytes, size_t size, Mesh *mesh) {
  char *copy = memcpy(malloc(MAX(size, 1)), bytes, size);
  Status status = mesh_parse(name, copy, size, -1, MESH_LIMIT, mesh);
  free(copy);
  return status;
}

static inline Mesh parsed(const char *name, const char *bytes, size_t size) {
  Mesh mesh;
  assert_string_equal(parse(name, bytes, size, &mesh) ? minibem_message() : "", "");
  return mesh;
}

static inline Mesh loaded(const char *name) {
  Mesh mesh;
  assert_string_equal(mesh_load(name, 1, MESH_LIMIT, &mesh) ? minibem_message() : "", "");
  return mesh;
}

static inline void assert_message_has(const char *words) {
  assert_string_equal(strstr(minibem_message(), words) ? words : minibem_message(), words);
}

static inline void assert_near(double value, double expected, double tolerance) {
  if (!(fabs(value - expected) <= tolerance))
    print_error("%.17g is not %.17g\n", value, expected);
  assert_true(fabs(value - expected) <= tolerance);
}

/* The unit normal times the area. */
static inline Vec3 area_vector(const Mesh *mesh, Index t) {
  Vec3 a = mesh_corner(mesh, t, 0);
  return vec3_scale(
      0.5, vec3_cross(vec3_sub(mesh_corner(mesh, t, 1), a), vec3_sub(mesh_corner(mesh, t, 2), a)));
}

static inline double area_of(const Mesh *mesh) {
  double area = 0;
  for (Index t = 0; t < mesh->triangle_count; t++)
    area += vec3_norm(area_vector(mesh, t));
  return area;
}

/* Right only if every closed triangle faces away from its solid. */
static inline double volume_of(const Mesh *mesh) {
  double volume = 0;
  Vec3 apex = vec3_between(mesh->box.low, mesh->box.high, -0.37);
  for (Index t = 0; t < mesh->triangle_count; t++)
    if (mesh->closed[t])
      volume += vec3_dot(area_vector(mesh, t), vec3_sub(mesh_corner(mesh, t, 0), apex)) / 3;
  return volume;
}

/* Also frees the mesh. */
static inline void assert_mesh(Mesh *mesh, Index triangles, Index bodies, double area,
                               double volume) {
  assert_int_equal(mesh->triangle_count, triangles);
  assert_int_equal(mesh->body_count, bodies);
  assert_near(area_of(mesh), area, 1e-6 * area);
  assert_near(volume_of(mesh), volume, 1e-6 * volume);
  mesh_free(mesh);
}

#endif
