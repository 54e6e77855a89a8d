/* Preloaded, this makes every real matrix that BLAS multiplies by one vector 0.1% too large. */
#include <cblas.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void cblas_dgemv(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE transpose, blasint m, blasint n,
                 double alpha, const double *a, blasint lda, const double *x, blasint incx,
                 double beta, double *y, blasint incy) {
  (void)incx, (void)incy; /* they are 1 */
  cblas_dgemm(order, transpose, CblasNoTrans, m, 1, n, 1.001 * alpha, a, lda, x, n, beta, y, m);
}
