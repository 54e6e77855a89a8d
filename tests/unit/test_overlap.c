#include "performance/overlap.h"
#include "unit.h"

#include <math.h>

enum { MAX_ROUND_COUNT = 101 };

/* The product's times are evenly spread over `product` +- `spread`; one is an outlier. */
static minibem_run measure_overlap(double product, double compute_only, double communication_only,
                                   double spread, int count) {
  double seconds[3][MAX_ROUND_COUNT], scratch[MAX_ROUND_COUNT];
  for (int round = 0; round < count; round++) {
    seconds[0][round] = product + spread * (1 - 2. * round / (count - 1));
    seconds[1][round] = compute_only;
    seconds[2][round] = communication_only;
  }
  seconds[0][0] += 1000;
  minibem_run run = {0};
  compute_overlap(seconds[0], seconds[1], seconds[2], count, scratch, &run);
  return run;
}

static void test_overlap_is_relative_to_the_shorter_part(void **state) {
  (void)state;
  assert_at_most(fabs(measure_overlap(10, 8, 2, 0, 9).overlap), 1e-12);
  assert_at_most(fabs(measure_overlap(8, 8, 2, 0, 9).overlap - 1), 1e-12);
  assert_at_most(fabs(measure_overlap(11, 8, 2, 0, 9).overlap + 0.5), 1e-12);
  minibem_run run = measure_overlap(8.5, 2, 8, 0.1, 9);
  assert_at_most(fabs(run.overlap - 0.75), 1e-12);
  assert_true(run.seconds.compute_only == 2 && run.seconds.communication_only == 8);
}

/* The interquartile range is `spread`, so the standard error is 0.929 spread / sqrt(count). */
static void test_uncertainty_is_two_standard_errors(void **state) {
  (void)state;
  assert_at_most(fabs(measure_overlap(9, 8, 2, 1, 25).overlap_uncertainty - 0.1858), 1e-3);
  assert_at_most(fabs(measure_overlap(9, 8, 2, 1, 100).overlap_uncertainty - 0.0929), 1e-3);
}

static void test_unmeasurable_overlap_is_omitted(void **state) {
  (void)state;
  minibem_run few = measure_overlap(9, 8, 2, 0, 4), noisy = measure_overlap(9, 8, 2, 2, 25);
  assert_true(isnan(few.overlap) && isinf(few.overlap_uncertainty));
  assert_true(isnan(noisy.overlap) && isfinite(noisy.overlap_uncertainty));
  assert_true(isnan(measure_overlap(7, 8, 0.5, 0, 25).overlap)); /* 300% */
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_overlap_is_relative_to_the_shorter_part),
                                     cmocka_unit_test(test_uncertainty_is_two_standard_errors),
                                     cmocka_unit_test(test_unmeasurable_overlap_is_omitted)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
