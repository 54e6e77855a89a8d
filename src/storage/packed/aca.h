/* Adaptive cross approximation: a block as U V^T, from a few of its rows and columns.
 * For *_real.c files. */
#ifndef STORAGE_PACKED_ACA_H
#define STORAGE_PACKED_ACA_H

#include "matrix/storage.h"
#include "storage/packed/columns.h"

/* The assembler's buffers. The first two hold U and V. */
enum { VALUES = 2, SMALL, ERRORS };

static inline real *assembler_buffer(Assembler *assembler, int which, size_t count) {
  return assembler->buffers[which] =
             pool_reserve(&assembler->scratch, assembler->buffers[which], count, sizeof(real));
}

/* Works on the slots of the assembler's patches. Entries below `noise` count as zero. Returns the
 * rank, which is meaningless if the scratch pool has failed. */
int REAL(compute_aca)(Assembler *assembler, const Integral *integral, double tolerance,
                      double noise, Columns factor[2]);

#endif
