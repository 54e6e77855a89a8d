/* The searches in the triangle tree, against direct computations on seeded random meshes. */
#include "test_mesh.h"

#include "mesh/inside.h"

static Vec3 get_random_vector(uint64_t *seed) {
  *seed += 3;
  return (Vec3){noise(*seed), noise(*seed + 1), noise(*seed + 2)};
}

static void put_vertex(File *file, Vec3 p) { put(file, "v %.17g %.17g %.17g\n", p.x, p.y, p.z); }

static double get_signed_volume(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
  return vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), vec3_sub(d, a));
}

/* Whether an edge of triangle s passes through triangle t. */
static bool pierces_triangle(const Mesh *mesh, Index s, Index t) {
  Vec3 a = mesh_corner(mesh, t, 0), b = mesh_corner(mesh, t, 1), c = mesh_corner(mesh, t, 2);
  for (int k = 0; k < 3; k++) {
    Vec3 p = mesh_corner(mesh, s, k), q = mesh_corner(mesh, s, (k + 1) % 3);
    double side = get_signed_volume(p, q, a, b);
    if (get_signed_volume(a, b, c, p) * get_signed_volume(a, b, c, q) < 0 &&
        side * get_signed_volume(p, q, b, c) > 0 && side * get_signed_volume(p, q, c, a) > 0)
      return true;
  }
  return false;
}

static void test_crossing_fans_are_found(void **state) {
  (void)state;
  enum { FAN_COUNT = 5, FAN_SIZE = 80 };
  for (uint64_t trial = 0, seed = 0; trial < 10; trial++) {
    File file = {0};
    for (int fan = 0; fan < FAN_COUNT; fan++) {
      Vec3 centre = vec3_scale(0.3, get_random_vector(&seed));
      Vec3 u = get_random_vector(&seed), v = get_random_vector(&seed);
      put_vertex(&file, centre);
      for (int i = 0; i <= FAN_SIZE; i++) {
        put_vertex(&file, vec3_add(vec3_scale(cos(0.07 * i), u), vec3_scale(sin(0.07 * i), v)));
        if (i > 0)
          put(&file, "f %d -2 -1\n", 1 + fan * (FAN_SIZE + 2));
      }
    }
    Mesh mesh = parsed(".obj", file.bytes, file.size);
    int64_t expected = 0, found = 0;
    for (Index s = 0; s < mesh.triangle_count; s++)
      for (Index t = 0; t < s; t++)
        expected += mesh.body[s] != mesh.body[t] &&
                    (pierces_triangle(&mesh, s, t) || pierces_triangle(&mesh, t, s));
    for (Index f = 0; f < mesh.fault_count; f++)
      found += mesh.faults[f].kind == MINIBEM_CONTACT ? mesh.faults[f].count : 0;
    assert_true(expected > 0);
    assert_int_equal(found, expected);
    mesh_free(&mesh);
  }
}

/* Shell r is the octahedron |a| + |b| + |c| = r, in the coordinates of a random basis. */
static void test_nested_shells_alternate(void **state) {
  (void)state;
  enum { SHELL_COUNT = 101, POINT_COUNT = 2000 };
  for (uint64_t trial = 0, seed = 0; trial < 5; trial++) {
    Vec3 basis[3];
    for (int k = 0; k < 3; k++)
      basis[k] = get_random_vector(&seed);
    File file = {0};
    for (int r = 1; r <= SHELL_COUNT; r++) {
      for (int i = 0; i < 6; i++)
        put_vertex(&file, vec3_scale(i % 2 ? r : -r, basis[i / 2]));
      for (int i = 0; i < 8; i++)
        put(&file, "f %d %d %d\n", -1 - i % 2, -3 - i / 2 % 2, -5 - i / 4);
    }
    Mesh mesh = parsed(".obj", file.bytes, file.size);
    assert_int_equal(mesh.fault_count, 0);
    static Vec3 points[POINT_COUNT];
    static Index winding[POINT_COUNT], expected[POINT_COUNT];
    for (int i = 0; i < POINT_COUNT; i++) {
      Vec3 c = vec3_scale(0.5 * SHELL_COUNT, get_random_vector(&seed));
      points[i] = vec3_add(vec3_scale(c.x, basis[0]),
                           vec3_add(vec3_scale(c.y, basis[1]), vec3_scale(c.z, basis[2])));
      int level = (int)(fabs(c.x) + fabs(c.y) + fabs(c.z));
      expected[i] = level < SHELL_COUNT && level % 2 == 0;
    }
    assert_int_equal(compute_winding_numbers(&mesh, POINT_COUNT, points, winding), MINIBEM_OK);
    assert_memory_equal(winding, expected, sizeof winding);
    mesh_free(&mesh);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_crossing_fans_are_found),
                                     cmocka_unit_test(test_nested_shells_alternate)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
