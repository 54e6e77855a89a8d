/* Moves the factors of split blocks from the ranks that assembled them to the owners of their rows.
 */
#ifndef PRODUCT_REDISTRIBUTION_H
#define PRODUCT_REDISTRIBUTION_H

#include "plan/local_matrix.h"
#include "runtime/context.h"

/* Gives the matrix's slices their data, in `pool`. It frees `block_pools`, the threads' pools that
 * hold the split blocks, as early as it can. */
Status redistribute_factors(LocalMatrix *matrix, const ParallelContext *context, Pool *block_pools,
                            Pool *pool);

#endif
