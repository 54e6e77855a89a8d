/* Finds the fewest columns that represent U V^T. For *_real.c files. */
#ifndef STORAGE_PACKED_RECOMPRESS_H
#define STORAGE_PACKED_RECOMPRESS_H

#include "matrix/storage.h"
#include "storage/packed/columns.h"

typedef struct {
  int rank;
  /* New column o of a factor mixes the old ones by row o of these. U's come out as unit vectors. */
  Columns mix[2];
  real *sigma; /* the norm of each new column of V */
  real norm;   /* the Frobenius norm of U V^T */
} Recompression;

/* The reals that recompress needs for factors of k columns. Its results lie in them. */
static inline size_t recompress_scratch(int k, int component_count) {
  return (6 * (size_t)k + 3) * component_count * padded(k + MIX_FIELDS);
}

/* What is dropped is at most `tolerance` times the norm. */
Recompression REAL(recompress)(const Columns factor[2], int k, int component_count,
                               double tolerance, real *scratch);

#endif
