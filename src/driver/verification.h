/* Assembles a discretization's matrix, and measures its error. */
#ifndef DRIVER_VERIFICATION_H
#define DRIVER_VERIFICATION_H

#include "physics/discretization.h"
#include "product/product.h"

/* Fills whole vectors with fixed pseudo-random densities of zero mean. */
void fill_test_vectors(const Discretization *bem, int vector_count, double *x);

/* Sets y, whole, to the product with x, and the run's matrix_error from all its vectors. */
Status verify_product(const Discretization *bem, Product *product, const double *x, double *y,
                      minibem_run *run);

/* Sets the run's matrix_error, from a product of so many vectors under the settings' strategy, and
 * adds to its assembly's time and count. Each block keeps the tolerance, but an extreme mesh can
 * weight their errors so that the whole matrix does not; it is then assembled again, tighter. Each
 * rank must also fit `other_bytes` into its memory. */
Status assemble_verified(const Discretization *bem, minibem_settings settings, int vector_count,
                         double other_bytes, Operator *op, minibem_run *run);

/* MINIBEM_INVALID, with the reason, unless the run's matrix_error is within the tolerance. */
Status check_matrix_error(const minibem_run *run, double tolerance);

#endif
