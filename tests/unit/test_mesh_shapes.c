/* The built-in shapes, and loading by name. */
#include "test_mesh.h"

static Mesh shape(const char *kind, int n) {
  char name[32];
  snprintf(name, sizeof name, "%s:%d", kind, n);
  return loaded(name);
}

/* On a closed, consistently oriented surface each directed edge occurs once, as does its reverse.
 */
static void assert_watertight(const Mesh *mesh) {
  static char edges[256][256];
  memset(edges, 0, sizeof edges);
  for (Index t = 0; t < mesh->triangle_count; t++)
    for (int k = 0; k < 3; k++)
      assert_int_equal(edges[mesh->triangles[t][k]][mesh->triangles[t][(k + 1) % 3]]++, 0);
  for (Index a = 0; a < mesh->vertex_count; a++) {
    assert_non_null(memchr(edges[a], 1, sizeof edges[a]));
    for (Index b = 0; b < a; b++)
      assert_int_equal(edges[a][b], edges[b][a]);
  }
}

static void sphere_is_a_projected_octahedron(void **state) {
  (void)state;
  for (int n = 1; n <= 7; n++) {
    Mesh mesh = shape("sphere", n);
    assert_int_equal(mesh.triangle_count, 8 * n * n);
    assert_watertight(&mesh);
    for (Index v = 0; v < mesh.vertex_count; v++) {
      Vec3 point = mesh.vertices[v];
      assert_near(vec3_norm(point), 1, 1e-15);
      Vec3 lattice = vec3_scale(n / (fabs(point.x) + fabs(point.y) + fabs(point.z)), point);
      for (int axis = 0; axis < 3; axis++)
        assert_near(remainder(vec3_axis(lattice, axis), 1), 0, 1e-14);
    }
    for (Index t = 0; t < mesh.triangle_count; t++)
      assert_true(vec3_dot(area_vector(&mesh, t), mesh_corner(&mesh, t, 0)) > 0);
    mesh_free(&mesh);
  }
}

static void cube_is_the_unit_cube(void **state) {
  (void)state;
  for (int n = 1; n <= 6; n++) {
    Mesh mesh = shape("cube", n);
    assert_watertight(&mesh);
    assert_near(mesh_longest_edge(&mesh), sqrt(2) / n, 1e-15);
    assert_string_equal(mesh.repairs, "");
    assert_mesh(&mesh, 12 * n * n, 1, 6, 1);
  }
}

static void the_unit_scales_the_mesh(void **state) {
  (void)state;
  Mesh mesh;
  assert_int_equal(mesh_load("cube:2", 1e-3, 48, &mesh), MINIBEM_OK);
  assert_near(mesh.box.high.y, 1e-3, 0);
  assert_mesh(&mesh, 48, 1, 6e-6, 1e-9);
}

static void examples_load(void **state) {
  (void)state;
  Mesh cubes = loaded("inputs/meshes/two_cubes.msh"), plate = loaded("inputs/meshes/plate.stl");
  assert_string_equal(cubes.group_names[cubes.group[383]], "right");
  assert_string_equal(cubes.repairs, "");
  assert_string_equal(plate.repairs, "");
  assert_mesh(&cubes, 384, 2, 12, 2);
  assert_mesh(&plate, 200, 1, 1, 0);
}

static void bad_names_are_refused(void **state) {
  (void)state;
  static const struct {
    const char *name, *words;
    Status status;
  } cases[] = {{"sphere:0", "not '0'", MINIBEM_BAD_INPUT},
               {"sphere:", "whole number", MINIBEM_BAD_INPUT},
               {"cube:-3", "not '-3'", MINIBEM_BAD_INPUT},
               {"cube:2.5", "not '2.5'", MINIBEM_BAD_INPUT},
               {"cube:5", "300 triangles", MINIBEM_NO_RESOURCES},
               {"sphere:99999999999999999999", "too many", MINIBEM_NO_RESOURCES},
               {"torus:4", "sphere:N and cube:N", MINIBEM_BAD_INPUT},
               {"missing.stl", "No such file", MINIBEM_BAD_INPUT},
               {"inputs", "not a regular file", MINIBEM_BAD_INPUT},
               {"Makefile", "unknown format", MINIBEM_BAD_INPUT},
               {"inputs/meshes/two_cubes.msh", "384 triangles", MINIBEM_NO_RESOURCES}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Mesh mesh;
    assert_int_equal(mesh_load(cases[i].name, 1, 299, &mesh), cases[i].status);
    assert_message_has(cases[i].name);
    assert_message_has(cases[i].words);
    mesh_free(&mesh);
  }
  Mesh mesh;
  assert_int_equal(mesh_load("sphere:16384", 1, INT64_MAX, &mesh), MINIBEM_NO_RESOURCES);
  mesh_free(&mesh);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sphere_is_a_projected_octahedron), cmocka_unit_test(cube_is_the_unit_cube),
      cmocka_unit_test(the_unit_scales_the_mesh), cmocka_unit_test(examples_load),
      cmocka_unit_test(bad_names_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
