/* BLAS storage, with mocks of gemv and gemm that count the entries and compute nothing. */
#include "product/product.h"

#include "fixture.h"

#include <cblas.h>
#include <string.h>

/* [is_complex][is_gemm]: the entries of the matrix, times the vectors */
static atomic_long entry_counts[2][2];

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)
void cblas_dgemv(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE transpose, blasint m, blasint n,
                 double alpha, const double *a, blasint lda, const double *x, blasint incx,
                 double beta, double *y, blasint incy) {
  entry_counts[0][0] += (long)m * n;
}

void cblas_dgemm(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE transpose_a,
                 enum CBLAS_TRANSPOSE transpose_b, blasint m, blasint n, blasint k, double alpha,
                 const double *a, blasint lda, const double *b, blasint ldb, double beta, double *c,
                 blasint ldc) {
  entry_counts[0][1] += (long)m * n * k;
}

void cblas_zgemv(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE transpose, blasint m, blasint n,
                 const void *alpha, const void *a, blasint lda, const void *x, blasint incx,
                 const void *beta, void *y, blasint incy) {
  entry_counts[1][0] += (long)m * n;
}

void cblas_zgemm(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE transpose_a,
                 enum CBLAS_TRANSPOSE transpose_b, blasint m, blasint n, blasint k,
                 const void *alpha, const void *a, blasint lda, const void *b, blasint ldb,
                 const void *beta, void *c, blasint ldc) {
  entry_counts[1][1] += (long)m * n * k;
}
// NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)

static void assert_blas_multiplies(bool is_complex, int vector_count) {
  Fixture fixture;
  create_fixture(&fixture, "sphere:3", MINIBEM_BLAS, 2);
  Discretization *bem = &fixture.bem;
  assert_ok(define_operator(bem, MINIBEM_V, is_complex));
  Operator op;
  Product product;
  assert_ok(assemble_operator(&op, bem->context, bem->matrix, &bem->settings, 0, ""));
  assert_ok(create_product(&product, &op, bem->settings.strategy, vector_count));
  size_t length = get_vector_length(bem, TRIAL) * vector_count;
  double *y = create_random_array(&fixture.pool, length, 1);
  memset(entry_counts, 0, sizeof entry_counts);
  apply_product(&product, ALL_ROWS, create_random_array(&fixture.pool, length, 2), y);
  long row_count = fixture.mesh.triangle_count;
  assert_int_equal(entry_counts[is_complex][vector_count > 1],
                   row_count * row_count * vector_count);
  for (size_t i = 0; i < length; i++)
    assert_true(y[i] == 0);
  free_product(&product);
  free_operator(&op);
  free_fixture(&fixture);
}

static void test_gemv_multiplies_one_vector(void **state) {
  (void)state;
  assert_blas_multiplies(false, 1);
  assert_blas_multiplies(true, 1);
}

static void test_gemm_multiplies_several_vectors(void **state) {
  (void)state;
  assert_blas_multiplies(false, 5);
  assert_blas_multiplies(true, 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_gemv_multiplies_one_vector),
                                     cmocka_unit_test(test_gemm_multiplies_several_vectors)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
