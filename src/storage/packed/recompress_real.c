/* With Cholesky factors R of the Gram matrices, U V^T = (U R_U^-1) C (V R_V^-1)^T. The outer
 * factors are orthonormal, so it is enough to truncate the small core C = R_U R_V^T. */
#include "storage/packed/recompress.h"

/* The relative error of a Gram matrix. */
static const real ROUNDING = (real)(sizeof(real) == sizeof(float) ? 1e-5 : 1e-13);

ALWAYS_INLINE real *entry_of(Columns matrix, int component_count, size_t row, size_t column,
                             int part) {
  return columns_from(matrix, component_count, column).fields + part * matrix.stride + row;
}

/* Adds at least the lower triangle of factor^H factor, strip by strip. */
ALWAYS_INLINE void add_gram(int component_count, Columns factor, int k, Columns gram) {
  for (size_t row = 0; row < factor.rows; row += STRIP) {
    Columns strip = {factor.fields + row, factor.stride, MIN(STRIP, factor.rows - row)};
    for (int j = 0; j < k * component_count; j += 2) {
      for (int i = j; i < k * component_count; i += 4) {
        Lanes dots[2];
        fields_dot(strip, (int[]){i, j}, k * component_count, dots);
        for (int n = 0; component_count == 1 && n < 8; n++)
          *entry_of(gram, 1, i + n % 4, j + n / 4, 0) += dots[n / 4][n % 4];
        for (int n = 0; component_count == 2 && n < 4; n += 2) {
          *entry_of(gram, 2, (i + n) / 2, j / 2, 0) += dots[0][n] + dots[1][n + 1];
          *entry_of(gram, 2, (i + n) / 2, j / 2, 1) += dots[1][n] - dots[0][n + 1];
        }
      }
    }
  }
}

/* Turns `gram` into R^H, and fills in the zeroed R. The margin keeps R invertible where rounding
 * has made columns dependent; the identity above holds for any invertible R, and norms become
 * upper bounds. */
ALWAYS_INLINE void cholesky(int component_count, Columns gram, int k, Columns r) {
  for (int j = 0; j < k; j++) {
    Columns column = columns_from(gram, component_count, j);
    real margin = ROUNDING * MAX(1, (real)k / 32) * column.fields[j] + TINY * TINY;
    columns_mix(component_count, column, 1, true, gram, j,
                conjugate(row_of(gram, component_count, j, -1)));
    real pivot = (real)sqrt((double)MAX(column.fields[j], 0) + margin);
    for (int part = 0; part < component_count; part++) {
      real *field = column.fields + part * column.stride;
      for (size_t row = 0; row < column.rows; row += LANES) {
        Words below =
            (Words)((lanes_index() + (word)row > (word)j) & (lanes_index() + (word)row < (word)k));
        lanes_store(field + row, (Lanes)((Words)(lanes_load(field + row) * (1 / pivot)) & below));
      }
      for (int i = j + 1; i < k; i++)
        *entry_of(r, component_count, j, i, part) = part ? -field[i] : field[i];
    }
    *entry_of(r, component_count, j, j, 0) = pivot;
  }
}

/* Takes q t^T off the core, of which `core` holds the columns and the rows. One power step from
 * the largest column brings the unit vector q close to the leading singular vector. */
ALWAYS_INLINE void deflate(int component_count, const Columns core[2], int k, Peak peak,
                           const Columns vector[2]) {
  Columns q = vector[0];
  Columns t = vector[1];
  columns_mix(component_count, t, 1, false, core[1], k,
              conjugate(column_of(core[0], component_count, peak.max_index, 1)));
  column_scale(component_count, t, 1 / peak.largest, 0);
  columns_mix(component_count, q, 1, false, core[0], k,
              conjugate(column_of(t, component_count, 0, 1)));
  column_scale(component_count, q, (real)(1 / sqrt(columns_peak(component_count, q, 1).sum)), 0);
  columns_mix(component_count, t, 1, false, core[1], k,
              conjugate(column_of(q, component_count, 0, 1)));
  for (int j = 0; j < k; j++)
    for (int side = 0; side < 2; side++)
      columns_mix(component_count, columns_from(core[side], component_count, j), 1, true,
                  vector[side], 1, row_of(vector[!side], component_count, j, -1));
}

/* Each row of `mix` becomes R^-1 times itself. */
ALWAYS_INLINE void back_substitute(int component_count, Columns r, int k, Columns mix) {
  for (int j = k - 1; j >= 0; j--) {
    Columns column = columns_from(mix, component_count, j);
    columns_mix(component_count, column, 1, true, columns_from(mix, component_count, j + 1),
                k - 1 - j, row_of(columns_from(r, component_count, j + 1), component_count, j, -1));
    column_scale(component_count, column, 1 / *entry_of(r, component_count, j, j, 0), 0);
  }
}

ALWAYS_INLINE Recompression truncate_rank(int component_count, size_t rows, const Columns factor[2],
                                          int k, double tolerance, real *scratch) {
  Columns all = {scratch, rows, rows};
  memset(scratch, 0, (4 * (size_t)k) * component_count * rows * sizeof *scratch);
  Columns r[2] = {all, columns_from(all, component_count, k)};
  Columns mix[2] = {columns_from(all, component_count, 2 * (size_t)k),
                    columns_from(all, component_count, 3 * (size_t)k)};
  Columns core[2] = {columns_from(all, component_count, 4 * (size_t)k),
                     columns_from(all, component_count, 5 * (size_t)k)};
  Columns vector[2] = {columns_from(all, component_count, 6 * (size_t)k),
                       columns_from(all, component_count, 6 * (size_t)k + 1)};
  Recompression result = {
      0, {mix[0], mix[1]}, columns_from(all, component_count, 6 * (size_t)k + 2).fields, 0};
  for (int side = 0; side < 2; side++) {
    memset(core[0].fields, 0, (k + 1) * rows * component_count * sizeof *scratch);
    add_gram(component_count, factor[side], k, core[0]);
    cholesky(component_count, core[0], k, r[side]);
  }
  for (int side = 0; side < 2; side++)
    for (int j = 0; j < k; j++)
      columns_mix(component_count, columns_from(core[side], component_count, j), 1, false,
                  columns_from(r[side], component_count, j), k - j,
                  row_of(columns_from(r[!side], component_count, j), component_count, j, 1));

  Peak peak = columns_peak(component_count, core[1], k);
  result.norm = (real)sqrt(peak.sum);
  for (; result.rank < k && sqrt(peak.sum) > tolerance * result.norm; result.rank++) {
    deflate(component_count, core, k, peak, vector);
    result.sigma[result.rank] = (real)sqrt(columns_peak(component_count, vector[1], 1).sum);
    for (int side = 0; side < 2; side++)
      for (int part = 0; part < component_count; part++)
        for (int j = 0; j < k; j++)
          *entry_of(mix[side], component_count, result.rank, j, part) =
              *entry_of(vector[side], component_count, j, 0, part);
    peak = columns_peak(component_count, core[1], k);
  }
  for (int side = 0; side < 2; side++)
    back_substitute(component_count, r[side], k, mix[side]);
  return result;
}

Recompression REAL(recompress)(const Columns factor[2], int k, int component_count,
                               double tolerance, real *scratch) {
  size_t rows = ceil_div(k + MIX_FIELDS, (int64_t)2 * LANES) * 2 * LANES;
  return component_count == 1 ? truncate_rank(1, rows, factor, k, tolerance, scratch)
                              : truncate_rank(2, rows, factor, k, tolerance, scratch);
}
