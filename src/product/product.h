/* y = A x across ranks and threads. serialized.c and tasks.c are the two ways to compute it. */
#ifndef PRODUCT_PRODUCT_H
#define PRODUCT_PRODUCT_H

#include "product/state.h"

/* `strategy` may have open choices. Call free_product after any status. */
Status create_product(Product *product, const Operator *op, minibem_strategy strategy,
                      int vector_count);

/* Likewise, for a serialized product that lacks one of its parts, and so has no result. */
Status create_partial_product(Product *product, const Operator *op, minibem_strategy strategy,
                              int vector_count, ProductPart removed);

/* The part of create_product that follows the planning. A plan that only communicates and packs
 * needs no operator. */
Status prepare_plan(Product *product, const ParallelContext *context);

void free_product(Product *product);

/* x is [vector][row] and y is [domain][vector][row]. */
void apply_product(Product *product, RowSet held_rows, const double *x, double *y);

/* Discards the recorded products, and restarts the trace's clock after a barrier. */
void restart_trace(Product *product);

#endif
