/* Checks every timed product of a benchmark. Nothing communicates before finish_check. */
#ifndef DRIVER_CHECKER_H
#define DRIVER_CHECKER_H

#include "product/product.h"

/* The whole vectors x, and their serialized product y. */
typedef struct {
  const double *x, *y;
  double gain; /* |y| / |x| */
} Baseline;

typedef struct {
  Product *product;
  const Baseline *baseline;
  Pool pool;
  double *norms; /* over this rank's rows: two squared norms for each comparison */
  int norm_count;
  double *sums; /* see accumulate_product */
  int64_t accumulated_count;
  uint64_t buffer_checksum; /* see check_message_buffer */
} Checker;

/* For a product of `scale` times the baseline's x, with all rows: its distance from the baseline.
 */
void check_scaled_product(Checker *checker, double scale, const double *y);

/* For a product y = A x of any x, with the rank's own rows. It adds x and y to one of a few pairs
 * of sums, which finish_check tests with one product each. `argument` is a Checker. */
void accumulate_product(void *argument, const double *x, const double *y);

/* Before and after a product without its computation. It sends ones, whose sums are exact, so its
 * buffer must end as it did after the warm-up. */
void fill_message_buffer(const Product *part);
void check_message_buffer(Checker *checker, const Product *part, bool is_warm_up);

/* Sets the largest relative error, which is NaN if any is, and frees the checker. */
Status finish_check(Checker *checker, double *error);

#endif
