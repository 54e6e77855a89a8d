/* The public interface. On several ranks the last stays out, so that any use of MPI_COMM_WORLD
 * would hang. The linker routes the library's allocations through here. */
#include "minibem.h"

#include "base/vec3.h"
#include "unit.h"

#include <errno.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static MPI_Comm comm;
static atomic_int allocations_left = -1; /* before one fails */

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
int __real_posix_memalign(void **memory, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  return allocations_left-- == 0 ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
}
// NOLINTEND(bugprone-reserved-identifier)

enum { N = 4, TRIANGLES = 8 * N * N, VERTICES = 4 * N * N + 2, BOTH = TRIANGLES + VERTICES };

static void apply(const minibem_mesh *mesh, minibem_operator_kind kind, minibem_mode mode,
                  const double *x, double *y) {
  minibem_settings settings = minibem_settings_default();
  settings.tolerance = 1e-8;
  settings.strategy = (minibem_strategy){mode, .exchange = MINIBEM_NEIGHBOR};
  minibem_operator *op = NULL;
  assert_int_equal(minibem_operator_assemble(comm, mesh, kind, 0, &settings, &op), MINIBEM_OK);
  int threads = omp_get_max_threads();
  omp_set_num_threads(mode == MINIBEM_TASKS ? 1 : threads + 2); /* the operator keeps its own */
  minibem_operator_apply(op, x, y);
  omp_set_num_threads(threads);
  minibem_run run;
  assert_int_equal(minibem_operator_measure(op, &run), MINIBEM_OK);
  assert_true(run.valid && run.seconds.assembly > 0);
  minibem_run_free(&run);
  minibem_operator_free(op);
}

/* u = z is harmonic, and both it and its slope lie in the spaces. The block halves such a pair. */
static void operators_obey_calderon(void **state) {
  (void)state;
  minibem_mesh *mesh = NULL;
  assert_int_equal(minibem_mesh_load(comm, "sphere:4", 2, &mesh), MINIBEM_OK);
  minibem_mesh_info info = minibem_mesh_describe(mesh);
  double x[BOTH];
  double half[BOTH] = {0};
  for (size_t v = 0; v < VERTICES; v++)
    x[v] = info.xyz[3 * v + 2];
  for (size_t t = 0; t < TRIANGLES; t++) {
    const int32_t *corner = info.corners + 3 * t;
    const Vec3 *at = (const Vec3 *)info.xyz;
    Vec3 normal =
        vec3_cross(vec3_sub(at[corner[1]], at[corner[0]]), vec3_sub(at[corner[2]], at[corner[0]]));
    x[VERTICES + t] = vec3_unit(normal).z;
    for (int k = 0; k < 3; k++) {
      half[t] += x[corner[k]] * vec3_norm(normal) / 12;
      half[TRIANGLES + corner[k]] += normal.z / 12;
    }
  }
  double y[BOTH];
  for (minibem_mode mode = MINIBEM_SERIALIZED; mode <= MINIBEM_REFERENCE; mode++) {
    apply(mesh, MINIBEM_CALDERON, mode, x, y);
    for (int i = 0; i < BOTH; i++)
      assert_true(fabs(y[i] - half[i]) < 1e-7);
  }
  double of_slope[TRIANGLES];
  apply(mesh, MINIBEM_V, MINIBEM_MODE_AUTO, x + VERTICES, of_slope);
  apply(mesh, MINIBEM_K, MINIBEM_MODE_AUTO, x, y);
  for (int t = 0; t < TRIANGLES; t++)
    assert_true(fabs(of_slope[t] - y[t] - half[t]) < 1e-7);
  double of_value[VERTICES];
  apply(mesh, MINIBEM_D, MINIBEM_MODE_AUTO, x, of_value);
  memset(x + VERTICES, 0, TRIANGLES * sizeof *x);
  apply(mesh, MINIBEM_CALDERON, MINIBEM_MODE_AUTO, x, y);
  for (int v = 0; v < VERTICES; v++)
    assert_true(fabs(of_value[v] - y[TRIANGLES + v]) < 1e-7);
  minibem_mesh_free(mesh);
}

static void arrays_are_checked(void **state) {
  (void)state;
  double xyz[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
  const int32_t corners[] = {0, 1, 2, 0, 2, 3};
  minibem_mesh *mesh = NULL;
  assert_int_equal(minibem_mesh_create(comm, 4, xyz, 2, corners, (int32_t[]){7, 5}, &mesh), 0);
  minibem_mesh_info info = minibem_mesh_describe(mesh);
  assert_true(info.triangles == 2 && info.groups == 2 && info.group_tags[info.group[1]] == 5);
  minibem_mesh_free(mesh);
  assert_int_equal(minibem_mesh_create(comm, 3, xyz, 2, corners, NULL, &mesh), MINIBEM_BAD_INPUT);
  assert_non_null(strstr(minibem_message(), "triangle 1 has vertex 3"));
  assert_int_equal(minibem_mesh_create(comm, 4, xyz, INT64_C(1) << 32, corners, NULL, &mesh),
                   MINIBEM_NO_RESOURCES);
  xyz[4] = NAN;
  assert_int_equal(minibem_mesh_create(comm, 4, xyz, 2, corners, NULL, &mesh), MINIBEM_BAD_INPUT);
  assert_null(mesh);
}

static minibem_status solve(minibem_problem_kind kind, minibem_exchange exchange, double *answer) {
  minibem_settings settings = minibem_settings_default();
  settings.tolerance = 1e-2;
  settings.accuracy = 0.02;
  settings.refine = settings.surface = true;
  settings.strategy = (minibem_strategy){MINIBEM_POLLING, .exchange = exchange};
  const double point[] = {0, 0, 3};
  minibem_source source = {MINIBEM_PLANE_WAVE, {0, 0, 1}};
  minibem_problem problem = {kind,    false, 343, 1.2,   300,  2, .source_count = 1,
                             &source, 1,     1,   point, point};
  minibem_mesh *mesh = NULL;
  minibem_solver *solver = NULL;
  minibem_run run = {0};
  minibem_status status = minibem_mesh_load(comm, "cube:1", 1, &mesh);
  if (!status)
    status = minibem_solver_create(comm, mesh, &problem, &settings, &solver);
  if (!status)
    status = minibem_solve(solver, 0.6, &run);
  *answer = status ? 0 : run.farads ? *run.farads : *run.pressure;
  minibem_run_free(&run);
  minibem_solver_free(solver);
  minibem_mesh_free(mesh);
  return status;
}

/* Allocations of one rank fail in turn: all of them under LONG. All ranks must return, and say why.
 */
static void survive_failures(minibem_problem_kind kind, minibem_exchange exchange, int victim) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  double expected = 0;
  assert_int_equal(solve(kind, exchange, &expected), MINIBEM_OK);
  int failures = 0;
  for (int happened = 1; happened; failures += getenv("LONG") ? 1 : 37) {
    allocations_left = rank == victim % ranks ? failures : -1;
    double answer = 0;
    minibem_status status = solve(kind, exchange, &answer);
    happened = allocations_left < 0;
    allocations_left = -1;
    MPI_Bcast(&happened, 1, MPI_INT, victim % ranks, comm);
    if (status)
      assert_true(happened && status == MINIBEM_NO_RESOURCES &&
                  strstr(minibem_message(), "memory"));
    else
      assert_true(fabs(answer - expected) <= 1e-4 * fabs(expected));
  }
  assert_true(failures > 50);
}

static void any_allocation_may_fail(void **state) {
  (void)state;
  survive_failures(MINIBEM_CAPACITANCE, MINIBEM_NEIGHBOR, 0);
  survive_failures(MINIBEM_TRANSMISSION, MINIBEM_ALLREDUCE, 1);
  if (!getenv("LONG"))
    return;
  for (int n = 0; n < 4 * 4; n++)
    survive_failures(n / 4, n % 2 ? MINIBEM_NEIGHBOR : MINIBEM_ALLREDUCE, n / 2 % 2);
}

int main(int argc, char **argv) {
  int granted = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_split(MPI_COMM_WORLD, rank == ranks - 1, -rank, &comm);
  const struct CMUnitTest tests[] = {cmocka_unit_test(operators_obey_calderon),
                                     cmocka_unit_test(arrays_are_checked),
                                     cmocka_unit_test(any_allocation_may_fail)};
  int failed = ranks > 1 && rank == ranks - 1 ? 0 : cmocka_run_group_tests(tests, NULL, NULL);
  if (failed && ranks > 1) /* the others may be waiting for this rank */
    MPI_Abort(MPI_COMM_WORLD, 1);
  MPI_Comm_free(&comm);
  MPI_Finalize();
  return failed;
}
