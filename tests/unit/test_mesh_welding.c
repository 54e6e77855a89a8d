/* Welding closes seams, and neither merges nor drops a body. */
#include "test_mesh.h"

#include <unistd.h>

/* How the triangles are written: each has its own three vertices. */
typedef struct {
  bool is_stl, is_rotated;
  int digits;
  double offset, jitter;
} Encoding;

static const Encoding OBJ = {.digits = 17}, STL = {.is_stl = true, .digits = 9};

static void put_triangle(File *file, Encoding encoding, Vec3 a, Vec3 b, Vec3 c) {
  put(file, "%s", encoding.is_stl ? "solid\nfacet outer loop\n" : "");
  for (int k = 0; k < 3; k++) {
    Vec3 p = k == 0 ? a : k == 1 ? b : c;
    for (int turn = 0; encoding.is_rotated && turn < 2; turn++)
      p = (Vec3){p.z, 0.6 * p.x - 0.8 * p.y, 0.8 * p.x + 0.6 * p.y};
    put(file, "%s", encoding.is_stl ? "vertex" : "v");
    for (int axis = 0; axis < 3; axis++)
      put(file, " %.*g", encoding.digits,
          vec3_axis(p, axis) + encoding.offset + encoding.jitter * noise(file->size));
    put(file, "\n");
  }
  put(file, "%s", encoding.is_stl ? "endloop endfacet endsolid\n" : "f -3 -2 -1\n");
}

/* The box from `low` to low + size; or its bottom alone, if size.z is 0. */
static void put_box(File *file, Encoding encoding, const char *shape, Vec3 low, Vec3 size) {
  Mesh cube = loaded(shape);
  for (Index t = 0; t < cube.triangle_count; t++) {
    Vec3 p[3];
    for (int k = 0; k < 3; k++) {
      Vec3 corner = mesh_corner(&cube, t, k);
      p[k] = vec3_add(low, (Vec3){size.x * corner.x, size.y * corner.y, size.z * corner.z});
    }
    if (size.z > 0 || mesh_centroid(&cube, t).z == 0)
      put_triangle(file, encoding, p[0], p[1], p[2]);
  }
  mesh_free(&cube);
}

static void assert_topology(const File *file, Index triangle_count, Index body_count,
                            Index rim_count) {
  Mesh mesh = parsed("", file->bytes, file->size);
  assert_int_equal(mesh.triangle_count, triangle_count);
  assert_int_equal(mesh.body_count, body_count);
  assert_int_equal(mesh.fault_count, rim_count);
  for (Index f = 0; f < mesh.fault_count; f++)
    assert_int_equal(mesh.faults[f].kind, MINIBEM_RIM);
  mesh_free(&mesh);
}

static void test_stacked_bodies_stay_apart(void **state) {
  (void)state;
  const struct {
    Encoding encoding;
    double gap;
  } cases[] = {{STL, 1e-6},
               {STL, 1e-8},
               {OBJ, 5e-9},
               {{.is_stl = true, .is_rotated = true, .digits = 9}, 1e-6},
               {{.is_stl = true, .digits = 17, .jitter = 1e-10}, 1e-6}};
  for (size_t i = 0; i < LENGTH(cases); i++)
    for (int height = 0; height < 2; height++) {
      File file = {0};
      put_box(&file, cases[i].encoding, "cube:1", (Vec3){0, 0, -height}, (Vec3){1, 1, height});
      put_box(&file, cases[i].encoding, "cube:2", (Vec3){0, 0, cases[i].gap}, (Vec3){1, 1, height});
      assert_topology(&file, height ? 60 : 10, 2, height ? 0 : 2);
    }
}

/* Rounding to single precision may leave a gap of one unit in the last place. */
static void test_touching_bodies_are_in_contact(void **state) {
  (void)state;
  File file = {0};
  put_box(&file, STL, "cube:1", (Vec3){0, 0, 0}, (Vec3){1, 1, 1});
  put_box(&file, STL, "cube:1", (Vec3){0.2, 0.3, 1 + 1e-7}, (Vec3){1, 1, 1});
  Mesh mesh = parsed(".stl", file.bytes, file.size);
  assert_true(mesh.fault_count == 1 && mesh.faults->kind == MINIBEM_CONTACT);
  mesh_free(&mesh);
}

static void test_coplanar_plates_stay_apart(void **state) {
  (void)state;
  File file = {0};
  put_box(&file, STL, "cube:1", (Vec3){0, 0, 0}, (Vec3){1, 1, 0});
  put_box(&file, STL, "cube:1", (Vec3){1.000001, 0, 0}, (Vec3){1, 1, 0});
  assert_topology(&file, 4, 2, 2);
}

static void test_small_bodies_survive(void **state) {
  (void)state;
  const Vec3 sizes[] = {{1e-6, 1e-6, 1}, {1, 1, 1e-7}, {1e-9, 1e-9, 1e-9}};
  for (size_t i = 0; i < LENGTH(sizes); i++) {
    File file = {0};
    put_box(&file, STL, "cube:1", (Vec3){0, 0, 0}, sizes[i]);
    put_box(&file, STL, "cube:1", (Vec3){0, 0, -200}, (Vec3){100, 100, 100});
    assert_topology(&file, 24, 2, 0);
  }
}

static void test_vanishing_body_is_refused(void **state) {
  (void)state;
  File file = {0};
  put_box(&file, OBJ, "cube:1", (Vec3){0, 0, 0}, (Vec3){1, 1, 1});
  put_box(&file, OBJ, "cube:1", (Vec3){3, 0, 0}, (Vec3){1e-10, 1e-10, 1});
  Mesh mesh;
  assert_int_equal(parse(".obj", file.bytes, file.size, &mesh), MINIBEM_BAD_INPUT);
  assert_message_has("the body at (3, ");
  mesh_free(&mesh);
}

static void test_rounding_seams_are_closed(void **state) {
  (void)state;
  const Encoding encodings[] = {
      {.is_stl = true, .is_rotated = true, .digits = 9, .jitter = 4e-7},
      {.is_stl = true, .is_rotated = true, .digits = 7, .offset = 100 * M_PI, .jitter = 2e-5},
      {.is_rotated = true, .digits = 6, .offset = M_PI, .jitter = 2e-6},
      {.is_rotated = true, .digits = 17, .jitter = 1e-13}};
  for (size_t i = 0; i < LENGTH(encodings); i++)
    for (int height = 0; height < 2; height++) {
      File file = {0};
      put_box(&file, encodings[i], "cube:3", (Vec3){0, 0, 0}, (Vec3){1, 1, height});
      assert_topology(&file, height ? 108 : 18, 1, !height);
    }
}

/* In millimetres, with a gap of 0.01 mm. */
static void test_weld_tolerance_is_in_metres(void **state) {
  (void)state;
  File file = {0};
  put_box(&file, OBJ, "cube:1", (Vec3){0, 0, 0}, (Vec3){1, 1, 0});
  put_box(&file, OBJ, "cube:1", (Vec3){1.01, 0, 0}, (Vec3){1, 1, 0});
  put_box(&file, OBJ, "cube:1", (Vec3){-1 - 1e-10, 0, 0}, (Vec3){1, 1, 0});
  char path[] = "/tmp/minibem_test_XXXXXX";
  int descriptor = mkstemp(path);
  assert_int_equal(write(descriptor, file.bytes, file.size), file.size);
  const struct {
    double tolerance;
    Index body_count; /* 0 for an error */
  } cases[] = {{0, 3}, {0.9e-5, 2}, {1.1e-5, 1}, {1, 0}, {-1, 0}, {NAN, 0}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Mesh mesh;
    minibem_mesh_options options = {1e-3, true, .weld_tolerance = cases[i].tolerance};
    assert_int_equal(mesh_load_with_options(path, options, MESH_LIMIT, &mesh),
                     cases[i].body_count ? MINIBEM_OK : MINIBEM_BAD_INPUT);
    assert_int_equal(mesh.body_count, cases[i].body_count);
    mesh_free(&mesh);
  }
  close(descriptor);
  unlink(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_stacked_bodies_stay_apart),
                                     cmocka_unit_test(test_touching_bodies_are_in_contact),
                                     cmocka_unit_test(test_coplanar_plates_stay_apart),
                                     cmocka_unit_test(test_small_bodies_survive),
                                     cmocka_unit_test(test_vanishing_body_is_refused),
                                     cmocka_unit_test(test_rounding_seams_are_closed),
                                     cmocka_unit_test(test_weld_tolerance_is_in_metres)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
