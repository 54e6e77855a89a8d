/* Full complex matrices in double precision, with LAPACK's SVD as the oracle for their rank.
 * For *_real.c files. */
#ifndef LOW_RANK_H
#define LOW_RANK_H

#include "storage/packed/columns.h"

#include "fixture.h"

#include <string.h>

typedef struct {
  int row_count, column_count;
  double complex *entries; /* by columns */
} FullMatrix;

void zgesvd_(const char *job_u, const char *job_vt, const int *m, const int *n, double complex *a,
             const int *lda, double *sigma, double complex *u, const int *ldu, double complex *vt,
             const int *ldvt, double complex *work, const int *work_length, double *real_work,
             int *info, size_t job_u_length, size_t job_vt_length);

static inline double complex *get_entry(FullMatrix matrix, size_t row, size_t column) {
  return &matrix.entries[column * matrix.row_count + row];
}

static inline FullMatrix create_matrix(int row_count, int column_count, Pool *pool) {
  /* OpenBLAS's zgemv reads past its arrays, by up to a column. */
  size_t count = (size_t)row_count * (column_count + 2) + PADDING;
  return (FullMatrix){row_count, column_count, allocate_array(pool, count, sizeof(double complex))};
}

static inline FullMatrix convert_columns(Columns columns, int component_count, int row_count,
                                         int column_count, Pool *pool) {
  FullMatrix matrix = create_matrix(row_count, column_count, pool);
  for (int j = 0; j < column_count; j++) {
    const real *field = columns_from(columns, component_count, j).fields;
    for (int i = 0; i < row_count; i++)
      *get_entry(matrix, i, j) =
          field[i] + I * (component_count == 2 ? field[columns.stride + i] : 0);
  }
  return matrix;
}

/* Returns A B^T. */
static inline FullMatrix multiply_transposed(FullMatrix a, FullMatrix b, Pool *pool) {
  FullMatrix product = create_matrix(a.row_count, b.row_count, pool);
  for (int j = 0; j < b.row_count; j++)
    for (int k = 0; k < a.column_count; k++)
      for (int i = 0; i < a.row_count; i++)
        *get_entry(product, i, j) += *get_entry(a, i, k) * *get_entry(b, j, k);
  return product;
}

static inline double compute_norm(const double complex *values, size_t count) {
  double norm2 = 0;
  for (size_t i = 0; i < count; i++)
    norm2 += creal(values[i] * conj(values[i]));
  return sqrt(norm2);
}

static inline double compute_matrix_norm(FullMatrix matrix) {
  return compute_norm(matrix.entries, (size_t)matrix.row_count * matrix.column_count);
}

static inline double compute_matrix_error(FullMatrix actual, FullMatrix expected) {
  return compute_relative_error((double *)actual.entries, (double *)expected.entries,
                                (size_t)2 * expected.row_count * expected.column_count);
}

/* The lowest rank that has at most this relative error in the Frobenius norm. */
static inline int compute_optimal_rank(FullMatrix matrix, double tolerance, Pool *pool) {
  int m = matrix.row_count, n = matrix.column_count, rank = MIN(m, n);
  int work_length = 3 * (m + n), one = 1, info = 0;
  FullMatrix copy = create_matrix(m, n, pool);
  memcpy(copy.entries, matrix.entries, (size_t)m * n * sizeof *copy.entries);
  double *sigma = allocate_array(pool, rank, 6 * sizeof *sigma);
  zgesvd_("N", "N", &m, &n, copy.entries, &m, sigma, NULL, &one, NULL, &one,
          create_matrix(work_length, 1, pool).entries, &work_length, sigma + rank, &info, 1, 1);
  assert_int_equal(info, 0);
  double allowed = tolerance * compute_matrix_norm(matrix), dropped = 0;
  while (rank > 0 && (dropped = hypot(dropped, sigma[rank - 1])) <= allowed)
    rank--;
  return rank;
}

#endif
