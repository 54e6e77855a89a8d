/* The library inside a program with OpenMP, BLAS and MPI settings of its own. tests/faults.sh also
 * runs this on two ranks, and with limits on OpenMP's teams. */
#include "minibem_network.h"

#include "fixture.h"

#include <cblas.h>

enum { THREAD_COUNT = 3, TRIANGLE_COUNT = 8 * 4 * 4 };

static bool checks_error_handlers;
static int checked_call_count;

static bool has_error_handler(MPI_Comm comm, MPI_Errhandler expected) {
  MPI_Errhandler handler;
  MPI_Comm_get_errhandler(comm, &handler);
  bool is_expected = handler == expected;
  MPI_Errhandler_free(&handler);
  return is_expected;
}

static void check_error_handler(MPI_Comm comm) {
  if (!checks_error_handlers)
    return;
  assert_true(has_error_handler(comm, MPI_ERRORS_ARE_FATAL));
  checked_call_count++;
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  check_error_handler(comm);
  return PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  check_error_handler(comm);
  return PMPI_Bcast(buffer, count, type, root, comm);
}

typedef enum { DYNAMIC_TEAMS, NO_ACTIVE_LEVELS, INSIDE_REGION, APPLIED_INSIDE_REGION } Scenario;

/* A region of one thread is not active, so it leaves the library its whole team. */
static void multiply_in_scenario(const minibem_mesh *mesh, minibem_strategy strategy,
                                 Scenario scenario, const double *x, double *y) {
  minibem_settings settings = minibem_settings_default();
  settings.tolerance = 1e-3;
  settings.strategy = strategy;
  int max_active_levels = omp_get_max_active_levels();
  omp_set_num_threads(THREAD_COUNT);
  omp_set_max_active_levels(scenario == NO_ACTIVE_LEVELS ? 0 : max_active_levels);
  minibem_operator *op = NULL;
  minibem_status status = MINIBEM_OK;
#pragma omp parallel num_threads(scenario == INSIDE_REGION ? 2 : 1)
#pragma omp master
  {
    omp_set_dynamic(scenario == DYNAMIC_TEAMS);
    status = minibem_operator_assemble(MPI_COMM_WORLD, mesh, MINIBEM_V, 0, &settings, &op);
  }
  assert_ok(status);
#pragma omp parallel num_threads(scenario >= INSIDE_REGION ? 2 : 1)
#pragma omp master
  {
    omp_set_dynamic(scenario == DYNAMIC_TEAMS);
    for (int repetition = 0; repetition < 2; repetition++)
      minibem_operator_apply(op, x, y);
  }
  minibem_run run;
  assert_ok(minibem_operator_measure(op, &run));
  assert_int_equal(run.assembly_count, 1);
  minibem_run_free(&run);
  minibem_operator_free(op);
  omp_set_max_active_levels(max_active_levels);
}

static void assert_all_modes_multiply(Scenario scenario) {
  minibem_mesh *mesh = NULL;
  assert_ok(minibem_mesh_load(MPI_COMM_WORLD, "sphere:4", 1, &mesh));
  double x[TRIANGLE_COUNT], expected[TRIANGLE_COUNT];
  for (int i = 0; i < TRIANGLE_COUNT; i++)
    x[i] = noise(i);
  multiply_in_scenario(mesh, (minibem_strategy){.mode = MINIBEM_REFERENCE}, scenario, x, expected);
  const minibem_mode modes[] = {MINIBEM_SERIALIZED, MINIBEM_TASKS, MINIBEM_POLLING,
                                MINIBEM_NONBLOCKING};
  for (size_t m = 0; m < LENGTH(modes); m++) {
    for (int exchange = MINIBEM_ALLREDUCE; exchange <= MINIBEM_NEIGHBOR; exchange++) {
      double y[TRIANGLE_COUNT] = {0};
      multiply_in_scenario(mesh, (minibem_strategy){modes[m], .exchange = exchange}, scenario, x,
                           y);
      assert_at_most(compute_relative_error(y, expected, TRIANGLE_COUNT), 1e-3);
    }
  }
  minibem_mesh_free(mesh);
}

static void test_dynamic_teams(void **state) {
  (void)state;
  assert_all_modes_multiply(DYNAMIC_TEAMS);
}

static void test_no_active_levels(void **state) {
  (void)state;
  assert_all_modes_multiply(NO_ACTIVE_LEVELS);
}

static void test_inside_a_parallel_region(void **state) {
  (void)state;
  assert_all_modes_multiply(INSIDE_REGION);
}

static void test_created_outside_and_applied_inside_a_region(void **state) {
  (void)state;
  assert_all_modes_multiply(APPLIED_INSIDE_REGION);
}

static struct { int thread_count, is_dynamic, blas_thread_count; } caller;

/* The settings differ from call to call, so that restoring those of an earlier call fails. */
static void change_settings(void) {
  static int change_count;
  change_count++;
  openblas_set_num_threads(2 + change_count % 2);
  omp_set_num_threads(2 + change_count % 3);
  omp_set_dynamic(change_count % 4 > 0);
  caller.thread_count = omp_get_max_threads();
  caller.is_dynamic = omp_get_dynamic();
  caller.blas_thread_count = openblas_get_num_threads();
}

#define assert_settings_kept(statement)                                                            \
  do {                                                                                             \
    change_settings();                                                                             \
    statement;                                                                                     \
    assert_int_equal(omp_get_max_threads(), caller.thread_count);                                  \
    assert_int_equal(omp_get_dynamic(), caller.is_dynamic);                                        \
    assert_int_equal(openblas_get_num_threads(), caller.blas_thread_count);                        \
  } while (0)

static void call_library(MPI_Comm comm, minibem_mode mode) {
  minibem_settings settings = minibem_settings_default();
  settings.tolerance = 1e-2;
  settings.refine = false;
  settings.matrix = MINIBEM_BLAS;
  settings.strategy.mode = mode;
  minibem_problem problem = {.kind = MINIBEM_CAPACITANCE};
  minibem_benchmark benchmark = {MINIBEM_V, .products = 1, 1, 1, &settings.strategy};
  minibem_mesh *mesh = NULL;
  minibem_solver *solver = NULL;
  minibem_operator *op = NULL;
  minibem_run runs[4];
  double x[TRIANGLE_COUNT] = {1}, y[TRIANGLE_COUNT];
  assert_settings_kept(assert_ok(minibem_layout_get(comm, &(minibem_layout){0})));
  assert_settings_kept(assert_ok(minibem_mesh_load(comm, "sphere:4", 1, &mesh)));
  assert_settings_kept(assert_ok(minibem_solver_create(comm, mesh, &problem, &settings, &solver)));
  assert_settings_kept(assert_ok(minibem_solver_estimate(solver, 0, &runs[0])));
  assert_settings_kept(assert_ok(minibem_solve(solver, 0, &runs[1])));
  assert_settings_kept(minibem_solver_free(solver));
  assert_settings_kept(assert_ok(minibem_bench(comm, mesh, &benchmark, &settings, &runs[2])));
  assert_settings_kept(
      assert_ok(minibem_operator_assemble(comm, mesh, MINIBEM_V, 0, &settings, &op)));
  assert_settings_kept(minibem_operator_apply(op, x, y));
  assert_settings_kept(assert_ok(minibem_operator_measure(op, &runs[3])));
  assert_settings_kept(minibem_operator_free(op));
  assert_settings_kept(
      assert_int_equal(/* the mesh is too coarse for this wavenumber */
                       minibem_operator_assemble(comm, mesh, MINIBEM_V, 1e3, &settings, &op),
                       MINIBEM_BAD_INPUT));
  for (size_t r = 0; r < LENGTH(runs); r++) {
    assert_int_equal(runs[r].assembly_count, r > 0);
    minibem_run_free(&runs[r]);
  }
  minibem_mesh_free(mesh);
}

static void test_thread_settings_are_kept(void **state) {
  (void)state;
  call_library(MPI_COMM_WORLD, MINIBEM_TASKS);
  call_library(MPI_COMM_SELF, MINIBEM_REFERENCE);
}

static void test_error_handler_is_neither_inherited_nor_changed(void **state) {
  (void)state;
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  checks_error_handlers = true;
  call_library(comm, MINIBEM_SERIALIZED);
  checks_error_handlers = false;
  assert_true(checked_call_count > 0 && has_error_handler(comm, MPI_ERRORS_RETURN));
  MPI_Comm_free(&comm);
}

static void test_null_communicator_is_bad_input(void **state) {
  (void)state;
  minibem_settings settings = minibem_settings_default();
  minibem_benchmark benchmark = {MINIBEM_V, .products = 1, 1, 1, &settings.strategy};
  minibem_mesh *mesh = NULL, *unused = NULL;
  minibem_run run;
  assert_ok(minibem_mesh_load(MPI_COMM_WORLD, "sphere:1", 1, &mesh));
  minibem_mesh_info info = minibem_mesh_describe(mesh);
  MPI_Comm comm = MPI_COMM_NULL;
  const minibem_status statuses[] = {
      minibem_layout_get(comm, &(minibem_layout){0}),
      minibem_mesh_load(comm, "sphere:1", 1, &unused),
      minibem_mesh_create(comm, info.vertices, info.xyz, info.triangles, info.corners, NULL,
                          &unused),
      minibem_solver_create(comm, mesh, &(minibem_problem){0}, &settings, &(minibem_solver *){0}),
      minibem_operator_assemble(comm, mesh, MINIBEM_V, 0, &settings, &(minibem_operator *){0}),
      minibem_bench(comm, mesh, &benchmark, &settings, &run),
      minibem_packing_time(comm, &(minibem_packing_times){0}),
      minibem_calibrate(comm, &(minibem_calibration){.collective_count = 0})};
  for (size_t i = 0; i < LENGTH(statuses); i++)
    assert_int_equal(statuses[i], MINIBEM_BAD_INPUT);
  minibem_run_free(&run);
  minibem_mesh_free(mesh);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_dynamic_teams),
      cmocka_unit_test(test_no_active_levels),
      cmocka_unit_test(test_inside_a_parallel_region),
      cmocka_unit_test(test_created_outside_and_applied_inside_a_region),
      cmocka_unit_test(test_null_communicator_is_bad_input),
      cmocka_unit_test(test_thread_settings_are_kept),
      cmocka_unit_test(test_error_handler_is_neither_inherited_nor_changed)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
