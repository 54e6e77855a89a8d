/* Selects a matrix's storage and precision, and checks that it fits into `available_bytes` on each
 * rank. Nothing here is collective. */
#ifndef STORAGE_SELECTION_H
#define STORAGE_SELECTION_H

#include "matrix/storage.h"

/* With MINIBEM_MATRIX_AUTO this is compressed storage, which build_blocks may replace. */
const Storage *get_storage(const minibem_settings *settings);

/* Refuses a matrix that certainly does not fit. The list needs its spaces, but no trees yet. */
Status check_memory_limit(BlockList list, const minibem_settings *settings, int rank_count,
                          double available_bytes);

/* Completes a list whose trees and integrals are set, if the matrix is expected to fit. */
Status build_blocks(BlockList *list, const minibem_settings *settings, int rank_count,
                    double available_bytes, Pool *pool);

#endif
