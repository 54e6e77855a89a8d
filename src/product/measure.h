/* Computes a run's figures from the ranks' traces. */
#ifndef PRODUCT_MEASURE_H
#define PRODUCT_MEASURE_H

#include "product/product.h"

/* This rank's seconds in a solve. A benchmark, which times the products alone, passes zeros. */
typedef struct {
  double total;      /* since restart_trace */
  double reductions; /* inside MPI, between products */
} SolveTimes;

/* Fills in all that `run` says of the matrix and its products. It keeps the events of every
 * recorded product, or of a typical one. */
Status measure_products(const Product *product, SolveTimes times, bool keeps_all_events,
                        minibem_run *run);

#endif
