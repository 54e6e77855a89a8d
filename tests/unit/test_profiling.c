/* MPI_Pcontrol must enclose the timed region, and nothing else. The log has one letter for each
 * event: 0 and 1 for MPI_Pcontrol, a for assembly, i for an iteration, and b for a barrier. */
#include "fixture.h"

#include <regex.h>
#include <string.h>

static char event_log[1 << 14];

static void append_event(char letter) {
  size_t length = strlen(event_log);
  assert_true(length + 1 < sizeof event_log);
  event_log[length] = letter;
}

int MPI_Pcontrol(const int level, ...) {
  append_event((char)('0' + level));
  return MPI_SUCCESS;
}

int MPI_Barrier(MPI_Comm comm) {
  append_event('b');
  return PMPI_Barrier(comm);
}

static void log_progress(void *context, const char *phase, double done) {
  (void)context;
  if (!strcmp(phase, "assembly"))
    append_event('a');
  else if (!strcmp(phase, "solve") && done > 0 && done < 1)
    append_event('i');
}

static minibem_settings create_settings(void) {
  minibem_settings settings = minibem_settings_default();
  settings.progress = log_progress;
  settings.refine = false;
  memset(event_log, 0, sizeof event_log);
  return settings;
}

static void assert_log_matches(const char *pattern) {
  regex_t regex;
  assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0);
  int mismatch = regexec(&regex, event_log, 0, NULL, 0);
  regfree(&regex);
  if (mismatch)
    fail_msg("the events %s do not match %s", event_log, pattern);
  memset(event_log, 0, sizeof event_log);
}

static void test_each_solve_profiles_its_iterations(void **state) {
  (void)state;
  minibem_settings settings = create_settings();
  minibem_problem problem = {MINIBEM_SOFT, .source_count = 1,
                             &(minibem_source){MINIBEM_PLANE_WAVE, {0, 0, 1}}};
  minibem_mesh *mesh = NULL;
  minibem_solver *solver = NULL;
  assert_ok(minibem_mesh_load(MPI_COMM_WORLD, "cube:2", 1, &mesh));
  assert_ok(minibem_solver_create(MPI_COMM_WORLD, mesh, &problem, &settings, &solver));
  for (int wavenumber = 1; wavenumber <= 2; wavenumber++) {
    minibem_run run;
    assert_ok(minibem_solve(solver, wavenumber, &run));
    assert_log_matches("^0+a+b*1i+0+b*$");
    minibem_run_free(&run);
  }
  minibem_solver_free(solver);
  minibem_mesh_free(mesh);
}

/* A barrier restarts each strategy's trace, and one precedes each of its 3 timed products. */
static void test_bench_profiles_its_timed_products(void **state) {
  (void)state;
  minibem_settings settings = create_settings();
  const minibem_strategy strategies[] = {{.mode = MINIBEM_SERIALIZED}, {.mode = MINIBEM_POLLING}};
  minibem_benchmark benchmark = {MINIBEM_V, .products = 3, 1, 2, strategies};
  minibem_mesh *mesh = NULL;
  minibem_run runs[2];
  assert_ok(minibem_mesh_load(MPI_COMM_WORLD, "cube:2", 1, &mesh));
  assert_ok(minibem_bench(MPI_COMM_WORLD, mesh, &benchmark, &settings, runs));
  assert_log_matches("^0+a+[0b]+(b1b0){2}(1b0){4}0*$");
  minibem_run_free(&runs[0]);
  minibem_run_free(&runs[1]);
  benchmark.iterations = 3;
  assert_ok(minibem_bench(MPI_COMM_WORLD, mesh, &benchmark, &settings, runs));
  assert_log_matches("^0+a+(b*1i*0+){2}$");
  minibem_run_free(&runs[0]);
  minibem_run_free(&runs[1]);
  minibem_mesh_free(mesh);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_solve_profiles_its_iterations),
                                     cmocka_unit_test(test_bench_profiles_its_timed_products)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
