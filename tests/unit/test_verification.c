/* matrix_error must measure a corrupted matrix correctly, and the run must then be invalid. */
#include "driver/verification.h"

#include "fixture.h"

/* The corruption has to be far above the error of the intact matrix. */
static const double TOLERANCE = 1e-8;

/* For BLAS storage. */
static void scale_block(const BlockList *list, const Block *block, double factor) {
  size_t count = padded(block_size(list, block, TEST)) * block_size(list, block, TRIAL);
  for (size_t i = 0; i < count * list->component_count; i++)
    ((double *)block->data)[i] *= factor;
}

/* Scales the last block, or all of them. Returns matrix_error over the true error of the product.
 */
static double measure_corruption(Fixture *fixture, bool scales_all, double factor) {
  Discretization *bem = &fixture->bem;
  bem->settings.tolerance = TOLERANCE;
  Operator op;
  Product product;
  minibem_run run = {0};
  assert_ok(assemble_verified(bem, bem->settings, 1, 0, &op, &run));
  assert_ok(check_matrix_error(&run, TOLERANCE));
  assert_int_equal(run.assembly_count, 1);
  assert_ok(create_product(&product, &op, bem->settings.strategy, 1));
  size_t length = get_vector_length(bem, TEST) * bem->matrix.domain_count;
  double *x = allocate_array(&fixture->pool, get_vector_length(bem, TRIAL), sizeof *x);
  double *intact = allocate_array(&fixture->pool, length, sizeof *intact);
  double *corrupted = allocate_array(&fixture->pool, length, sizeof *corrupted);
  fill_test_vectors(bem, 1, x);
  apply_product(&product, ALL_ROWS, x, intact);

  const BlockList *list = &op.local.list;
  for (Index b = scales_all ? 0 : list->count - 1; b < list->count; b++)
    scale_block(list, &list->blocks[b], factor);
  assert_ok(verify_product(bem, &product, x, corrupted, &run));
  assert_int_equal(check_matrix_error(&run, TOLERANCE), MINIBEM_INVALID);
  double ratio = run.matrix_error / compute_relative_error(corrupted, intact, length);
  free_product(&product);
  free_operator(&op);
  free_fixture(fixture);
  return ratio;
}

/* The mesh is so small that every row is sampled. */
static void test_corrupted_block_is_measured(void **state) {
  (void)state;
  for (int wavenumber = 0; wavenumber < 2; wavenumber++) {
    Fixture fixture;
    create_fixture(&fixture, "cube:2", MINIBEM_BLAS, 1);
    assert_ok(define_operator(&fixture.bem, MINIBEM_V, wavenumber));
    double ratio = measure_corruption(&fixture, false, 1.001);
    assert_near(ratio, 1, 1e-3);
  }
}

static void test_second_domain_is_verified(void **state) {
  (void)state;
  Fixture fixture;
  create_fixture(&fixture, "cube:1", MINIBEM_BLAS, 1);
  define_transmission(&fixture, 1);
  double ratio = measure_corruption(&fixture, false, 1.001);
  assert_near(ratio, 1, 1e-3);
}

static void test_sample_represents_all_rows(void **state) {
  (void)state;
  for (int scales_all = 0; scales_all < 2; scales_all++) {
    Fixture fixture;
    create_fixture(&fixture, "sphere:6", MINIBEM_BLAS, 1);
    assert_ok(define_operator(&fixture.bem, MINIBEM_V, 0));
    double ratio = measure_corruption(&fixture, scales_all, 1.001);
    assert_near(ratio, 1, scales_all ? 1e-3 : 0.5);
  }
}

static void test_verdict_follows_the_tolerance(void **state) {
  (void)state;
  assert_ok(check_matrix_error(&(minibem_run){.matrix_error = 1e-5}, 1e-5));
  const double errors[] = {1.01e-5, INFINITY, NAN};
  for (size_t i = 0; i < LENGTH(errors); i++)
    assert_int_equal(check_matrix_error(&(minibem_run){.matrix_error = errors[i]}, 1e-5),
                     MINIBEM_INVALID);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_corrupted_block_is_measured),
                                     cmocka_unit_test(test_second_domain_is_verified),
                                     cmocka_unit_test(test_sample_represents_all_rows),
                                     cmocka_unit_test(test_verdict_follows_the_tolerance)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
