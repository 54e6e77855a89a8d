/* The verdict on a calibration follows from the median error of its large allreduces. */
#include "calibration/calibration.h"

#include "unit.h"

/* Three large allreduces have the median error `error`. Two small ones are predicted exactly. */
static bool is_invalid(double error) {
  const double errors[] = {0, 0, error / 2, error, error * 1.1};
  minibem_calibration calibration = {.collective_count = 5};
  for (int i = 0; i < calibration.collective_count; i++)
    calibration.collectives[i] =
        (minibem_collective){MINIBEM_RING, i < 2 ? MINIBEM_SMALLEST_SUM : MINIBEM_LARGE_SUM, 1,
                             .predicted = {1 + errors[i], 1, 1}};
  validate_calibration(&calibration);
  return calibration.network.invalid;
}

static void test_error_limit(void **state) {
  (void)state;
  assert_false(is_invalid(0.49));
  assert_false(is_invalid(-0.49));
  assert_true(is_invalid(0.51));
  assert_true(is_invalid(-0.73));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_error_limit)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
