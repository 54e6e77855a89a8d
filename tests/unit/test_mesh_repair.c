/* Repairs, orientation, and which points are inside. */
#include "test_mesh.h"

#include "mesh/inside.h"

/* A cube as OBJ: every triangle has its own vertices, moved by up to `jitter`, and a random side.
 */
static void put_cube(File *file, Vec3 low, double side, double jitter) {
  Mesh cube = loaded("cube:2");
  for (Index t = 0; t < cube.triangle_count; t++) {
    for (int k = 0; k < 3; k++) {
      Vec3 point = vec3_add(low, vec3_scale(side, mesh_corner(&cube, t, k)));
      put(file, "v %.17g %.17g %.17g\n", point.x + jitter * noise(file->size),
          point.y + jitter * noise(file->size + 1), point.z + jitter * noise(file->size + 2));
    }
    put(file, "f -1 %s\n", noise(file->size) > 0 ? "-2 -3" : "-3 -2");
  }
  mesh_free(&cube);
}

static bool encloses(const Mesh *mesh, Vec3 point) {
  bool inside = false;
  assert_int_equal(mesh_encloses(mesh, 1, &point, &inside), MINIBEM_OK);
  return inside;
}

static void welding_is_blind_to_unit_and_origin(void **state) {
  (void)state;
  static const double sides[] = {1e-9, 1, 1e9}, distances[] = {0, 1e6};
  for (size_t s = 0; s < LENGTH(sides); s++)
    for (size_t d = 0; d < LENGTH(distances); d++) {
      double side = sides[s], far = distances[d] * side;
      File file = {0};
      put_cube(&file, (Vec3){far, -far, 2 * far}, side, 3e-9 * side);
      put_cube(&file, (Vec3){far + 1.000001 * side, -far, 2 * far}, side, 3e-9 * side);
      Mesh mesh = parsed(".obj", file.bytes, file.size);
      assert_int_equal(mesh.vertex_count, 52);
      assert_non_null(strstr(mesh.repairs, "welded 236 vertices, flipped"));
      assert_true(mesh.body[47] == 0 && mesh.body[48] == 1);
      assert_mesh(&mesh, 96, 2, 12 * side * side, 2 * side * side * side);
    }
}

#define TETRAHEDRON "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 4 3\nf 2 3 4\n"

static void waste_is_dropped_and_counted(void **state) {
  (void)state;
  const char *text = TETRAHEDRON "v 1e20 0 0\nf 1 3 2\nf 1 2 4\nf 4 2 1\nf 1 1 2\nl 1 2\n";
  Mesh mesh = parsed(".obj", text, strlen(text));
  assert_string_equal(mesh.repairs, "ignored 1 point or line, dropped 1 unused vertex, "
                                    "dropped 1 degenerate triangle, dropped 1 duplicate triangle");
  assert_mesh(&mesh, 4, 1, 9, 1);
}

/* The edge from 1 to 2 is cut on one side, then at different places on both. */
static void dropping_a_flat_triangle_leaves_no_slit(void **state) {
  (void)state;
  static const char *const texts[] = {
      TETRAHEDRON "v .3 0 0\nf 1 3 5\nf 5 3 2\nf 1 5 2\nf 1 2 4\n",
      TETRAHEDRON "v .3 0 0\nf 1 3 5\nf 5 3 2\nf 1 5 2\nv .6 0 0\nf 1 6 4\nf 6 2 4\nf 1 2 6\n"};
  for (int i = 0; i < 2; i++) {
    Mesh mesh = parsed(".obj", texts[i], strlen(texts[i]));
    assert_mesh(&mesh, 6 + 2 * i, 1, 9, 1);
  }
}

static void open_sheets_follow_their_majority(void **state) {
  (void)state;
  const char *text = TETRAHEDRON "f 1 4 2\n";
  Mesh mesh = parsed(".obj", text, strlen(text));
  assert_string_equal(mesh.repairs, "flipped 1 triangle");
  assert_true(area_vector(&mesh, 2).y < 0);
  assert_false(encloses(&mesh, (Vec3){0.1, 0.1, 0.1}));
  assert_mesh(&mesh, 3, 1, 8, 0);
}

static void a_moebius_strip_is_a_screen(void **state) {
  (void)state;
  const char *text =
      "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 1 1 1\nf 1 2 3\nf 2 3 4\nf 3 4 5\nf 4 5 1\nf 5 1 2\n";
  Mesh mesh = parsed(".obj", text, strlen(text));
  assert_mesh(&mesh, 5, 1, 0.5 + sqrt(3) + sqrt(2), 0);
}

static void cavities_face_inward(void **state) {
  (void)state;
  File file = {0};
  put_cube(&file, (Vec3){-2, -2, -2}, 4, 0);
  put_cube(&file, (Vec3){-3, -3, -3}, 6, 0);
  put_cube(&file, (Vec3){-1, -1, -1}, 2, 0);
  Mesh mesh = parsed(".obj", file.bytes, file.size);
  for (int i = -4; i < 4; i++) {
    double at = i + 0.5;
    bool solid = fabs(at) == 0.5 || fabs(at) == 2.5;
    assert_int_equal(encloses(&mesh, (Vec3){0, 0, at}), solid);
    assert_int_equal(encloses(&mesh, (Vec3){at, at, 0}), solid);
  }
  assert_mesh(&mesh, 144, 3, 6 * (36 + 16 + 4), 216 - 64 + 8);
}

static void crossing_bodies_are_no_cavities(void **state) {
  (void)state;
  File file = {0};
  put_cube(&file, (Vec3){0, 0, 0}, 4, 0);
  put_cube(&file, (Vec3){1, 1, 2.5}, 2, 0);
  Mesh mesh = parsed(".obj", file.bytes, file.size);
  assert_true(encloses(&mesh, (Vec3){2, 2, 3}));
  assert_mesh(&mesh, 96, 2, 120, 72);
}

/* Two cubes share a wall, a third shares an edge with one of them, and the first has a fin. */
static void walls_and_fins_enclose_nothing(void **state) {
  (void)state;
  File file = {0};
  put_cube(&file, (Vec3){0, 0, 0}, 2, 0);
  put_cube(&file, (Vec3){0, 0, 2}, 2, 0);
  put_cube(&file, (Vec3){2, 2, 0}, 2, 0);
  put(&file, "v 0 0 1\nv 0 1 1\nv -2 0 1\nf -1 -2 -3\n");
  Mesh mesh = parsed(".obj", file.bytes, file.size);
  assert_true(encloses(&mesh, (Vec3){1, 1, 1}) && encloses(&mesh, (Vec3){1, 1, 3}));
  assert_false(encloses(&mesh, (Vec3){-0.5, 0.1, 0.5}));
  assert_mesh(&mesh, 3 * 48 - 8 + 1, 1, 17 * 4 + 1, 24);
}

/* The rays of this grid pass through vertices and edges, silhouettes among them. */
static void rays_through_vertices_and_edges(void **state) {
  (void)state;
  enum { SIDE = 17, COUNT = SIDE * SIDE * SIDE };
  static Vec3 points[COUNT];
  static bool inside[COUNT];
  for (int i = 0; i < COUNT; i++) {
    int x = i % SIDE - 8, y = i / SIDE % SIDE - 8, z = i / SIDE / SIDE - 8;
    points[i] = vec3_scale(0.125, (Vec3){x, y, z});
  }
  static const char *const shapes[] = {"sphere:1", "sphere:32", "cube:4"};
  for (int s = 0; s < 3; s++) {
    Mesh mesh = loaded(shapes[s]);
    assert_int_equal(mesh_encloses(&mesh, COUNT, points, inside), MINIBEM_OK);
    for (int i = 0; i < COUNT; i++) {
      Vec3 p = points[i];
      double level[] = {fabs(p.x) + fabs(p.y) + fabs(p.z), vec3_norm(p),
                        2 * fmax(fabs(p.x - 0.5), fmax(fabs(p.y - 0.5), fabs(p.z - 0.5)))};
      if (level[s] != 1)
        assert_int_equal(inside[i], level[s] < 1);
    }
    assert_false(encloses(&mesh, (Vec3){NAN, 1e300, 0}));
    mesh_free(&mesh);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(welding_is_blind_to_unit_and_origin),
                                     cmocka_unit_test(waste_is_dropped_and_counted),
                                     cmocka_unit_test(dropping_a_flat_triangle_leaves_no_slit),
                                     cmocka_unit_test(open_sheets_follow_their_majority),
                                     cmocka_unit_test(a_moebius_strip_is_a_screen),
                                     cmocka_unit_test(cavities_face_inward),
                                     cmocka_unit_test(crossing_bodies_are_no_cavities),
                                     cmocka_unit_test(walls_and_fins_enclose_nothing),
                                     cmocka_unit_test(rays_through_vertices_and_edges)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
