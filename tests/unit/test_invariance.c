/* Seeded properties: an answer does not depend on how a surface is numbered, turned, faced, placed
 * or measured. */
#include "minibem.h"

#include "base/vec3.h"
#include "unit.h"

#include <stdlib.h>

enum { MOST = 400, SEEDS = 3 };

typedef enum { RENUMBER, TURN, FLIP, MOVE, RESCALE, EVERYTHING, NOTHING } Change;

typedef struct {
  Vec3 axis, shift;
  double angle, scale;
} Motion;

static Vec3 turned(Motion motion, Vec3 v) {
  Vec3 along = vec3_scale(vec3_dot(motion.axis, v) * (1 - cos(motion.angle)), motion.axis);
  return vec3_add(along, vec3_add(vec3_scale(cos(motion.angle), v),
                                  vec3_scale(sin(motion.angle), vec3_cross(motion.axis, v))));
}

static Vec3 moved(Motion motion, Vec3 point) {
  return vec3_scale(motion.scale, vec3_add(turned(motion, point), motion.shift));
}

static void shuffle(int *order, int count, uint64_t *key, bool really) {
  for (int i = 0; i < count; i++) {
    int other = really ? (int)((noise((*key)++) + 1) / 2 * (i + 1)) : i;
    order[i] = order[other];
    order[other] = i;
  }
}

/* An uneven body: a cube that is stretched and sheared. */
static minibem_mesh *changed_mesh(Change change, uint64_t key, Motion *motion) {
  minibem_mesh *mesh = NULL;
  assert_int_equal(minibem_mesh_load(MPI_COMM_SELF, "cube:3", 1, &mesh), MINIBEM_OK);
  minibem_mesh_info cube = minibem_mesh_describe(mesh);
  bool does[EVERYTHING];
  for (Change c = 0; c < EVERYTHING; c++)
    does[c] = change == c || change == EVERYTHING;
  Vec3 random = vec3_unit((Vec3){noise(key), noise(key + 1), noise(key + 2)});
  *motion = (Motion){random, vec3_scale(does[MOVE] * 2e6, random), does[TURN] * 3 * noise(key + 3),
                     does[RESCALE] ? pow(1000, 2 * noise(key + 4)) : 1};
  int vertex[MOST] = {0}, triangle[MOST] = {0};
  shuffle(vertex, (int)cube.vertices, &key, does[RENUMBER]);
  shuffle(triangle, (int)cube.triangles, &key, does[RENUMBER]);
  Vec3 xyz[MOST];
  int32_t corners[MOST][3];
  for (size_t v = 0; v < (size_t)cube.vertices; v++) {
    Vec3 p = vec3_from(cube.xyz + 3 * v);
    xyz[vertex[v]] = moved(*motion, (Vec3){p.x + 0.3 * p.z, 1.4 * p.y, 0.7 * p.z});
  }
  for (int t = 0; t < cube.triangles; t++) {
    int step = does[FLIP] && noise(key++) > 0 ? 2 : 1, start = does[RENUMBER] * t;
    for (int k = 0; k < 3; k++)
      corners[triangle[t]][k] = vertex[cube.corners[3 * t + (start + step * k) % 3]];
  }
  minibem_mesh_free(mesh);
  assert_int_equal(minibem_mesh_create(MPI_COMM_SELF, cube.vertices, (double *)xyz, cube.triangles,
                                       *corners, NULL, &mesh),
                   MINIBEM_OK);
  return mesh;
}

/* The capacitance, or the modulus of the pressure near a point source, without the scale. */
static double answer(minibem_problem_kind kind, bool refine, Change change, uint64_t key) {
  Motion motion;
  minibem_mesh *mesh = changed_mesh(change, key, &motion);
  minibem_settings settings = minibem_settings_default();
  settings.refine = refine;
  settings.tolerance = refine ? 1e-4 : settings.tolerance;
  Vec3 from = moved(motion, (Vec3){2.5, 1, 1.5}), to = moved(motion, (Vec3){0.2, 2, 1.2});
  minibem_source source = {MINIBEM_POINT_SOURCE, {from.x, from.y, from.z}};
  minibem_problem problem = {kind,    false, 343, 1.2,          300, 3, .source_count = 1,
                             &source, 1,     0,   (double *)&to};
  minibem_solver *solver = NULL;
  minibem_run run;
  assert_int_equal(minibem_solver_create(MPI_COMM_SELF, mesh, &problem, &settings, &solver), 0);
  assert_int_equal(minibem_solve(solver, 4 / motion.scale, &run), MINIBEM_OK);
  double value = run.farads ? *run.farads / motion.scale
                            : hypot(run.pressure[0], run.pressure[1]) * motion.scale;
  minibem_run_free(&run);
  minibem_solver_free(solver);
  minibem_mesh_free(mesh);
  return value;
}

static void compare_changes(minibem_problem_kind kind, bool refine, Change first, int seeds) {
  double expected = answer(kind, refine, NOTHING, 0);
  for (Change change = first; change <= EVERYTHING; change++)
    for (uint64_t seed = 1; seed <= (uint64_t)seeds; seed++)
      assert_at_most(fabs(answer(kind, refine, change, seed << 20) / expected - 1),
                     refine ? 2e-3 : 3e-5);
}

static void unrefined_answers_stay(void **state) {
  (void)state;
  for (minibem_problem_kind kind = 0; kind <= MINIBEM_TRANSMISSION; kind++)
    compare_changes(kind, false, RENUMBER, getenv("LONG") ? SEEDS : 1);
}

static void refined_answers_stay(void **state) {
  (void)state;
  for (minibem_problem_kind kind = 0; kind <= MINIBEM_TRANSMISSION; kind++)
    compare_changes(kind, true, getenv("LONG") ? RENUMBER : EVERYTHING, getenv("LONG") ? SEEDS : 1);
}

int main(int argc, char **argv) {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  const struct CMUnitTest tests[] = {cmocka_unit_test(unrefined_answers_stay),
                                     cmocka_unit_test(refined_answers_stay)};
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  MPI_Finalize();
  return failed;
}
