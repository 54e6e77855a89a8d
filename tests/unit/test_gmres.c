/* GMRES on diagonal matrices, whose residuals are easy to recompute. */
#include "base/types.h"
#include "solver/gmres.h"

#include "unit.h"

#include <complex.h>
#include <math.h>

enum { N = 400, VECTORS = 3 };

typedef struct {
  int parts;
  double condition;
  int distinct; /* eigenvalues */
  int sums;     /* the reductions so far */
} Diagonal;

static void apply(void *context, const double *x, double *y) {
  const Diagonal *a = context;
  for (size_t i = 0; i < (size_t)N * VECTORS; i++) {
    double place = (double)(i % N % a->distinct) / a->distinct;
    double size = pow(a->condition, place);
    if (a->parts == 1)
      y[i] = size * x[i];
    else
      ((double complex *)y)[i] = size * cexp(I * place) * ((const double complex *)x)[i];
  }
}

static void leave(void *context, double *x) { (void)context, (void)x; }
static void ignore(void *context, double residual) { (void)context, (void)residual; }

static void count_sum(void *context, double *values, size_t count) {
  (void)values, (void)count;
  ((Diagonal *)context)->sums++;
}

/* The last right-hand side is zero. The reported residual must be the true one. */
static Gmres solve(Diagonal *a, Gmres gmres) {
  size_t length = (size_t)N * a->parts;
  System system = {length, a->parts, VECTORS, 0, length, a, apply, leave, count_sum, ignore};
  _Alignas(16) double b[2 * N * VECTORS] = {0}, x[2 * N * VECTORS], r[2 * N * VECTORS];
  for (size_t i = 0; i < (VECTORS - 1) * length; i++)
    b[i] = noise(i);
  Pool pool = {0};
  solve_gmres(create_gmres(&system, &gmres, &pool), b, x, r);
  pool_free(&pool);
  apply(a, x, r);
  double worst = 0;
  for (size_t v = 0; v < VECTORS; v++) {
    double error2 = 0, norm2 = 1e-300;
    for (size_t i = v * length; i < (v + 1) * length; i++) {
      error2 += (r[i] - b[i]) * (r[i] - b[i]);
      norm2 += b[i] * b[i];
    }
    worst = error2 / norm2 <= worst * worst ? worst : sqrt(error2 / norm2);
  }
  assert_at_most(fabs(worst - gmres.residual), 1e-3 * worst + 1e-15);
  return gmres;
}

static void it_ends_after_as_many_steps_as_there_are_eigenvalues(void **state) {
  (void)state;
  for (int parts = 1; parts <= 2; parts++) {
    Gmres gmres = solve(&(Diagonal){parts, 10, .distinct = 7}, (Gmres){1e-10, 100, .restart = 50});
    assert_int_equal(gmres.iterations, 7);
    assert_at_most(gmres.residual, 1e-10);
  }
}

/* A basis that had lost its orthogonality would stall, and need restarts with more reductions. */
static void one_reduction_an_iteration_reaches_the_tightest_tolerance(void **state) {
  (void)state;
  for (int parts = 1; parts <= 2; parts++) {
    Diagonal a = {parts, 300, .distinct = N};
    Gmres gmres = solve(&a, (Gmres){1e-10, 300, .restart = 300});
    assert_at_most(gmres.residual, 1e-10);
    assert_int_equal(a.sums, gmres.iterations + 2);
  }
}

static void restarts_converge_and_the_cap_stops_it(void **state) {
  (void)state;
  Diagonal a = {2, 50, .distinct = N};
  assert_at_most(solve(&a, (Gmres){1e-8, 1000, .restart = 10}).residual, 1e-8);
  Gmres capped = solve(&a, (Gmres){1e-8, 13, .restart = 10});
  assert_int_equal(capped.iterations, 13);
  assert_true(capped.residual > 1e-8);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_ends_after_as_many_steps_as_there_are_eigenvalues),
      cmocka_unit_test(one_reduction_an_iteration_reaches_the_tightest_tolerance),
      cmocka_unit_test(restarts_converge_and_the_cap_stops_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
