/* Thin real or complex matrices in the working precision, and the two products that compression
 * needs. Most have a few dozen rows, for which a BLAS call costs more than the arithmetic.
 * For *_real.c files. */
#ifndef STORAGE_PACKED_COLUMNS_H
#define STORAGE_PACKED_COLUMNS_H

#include "base/real.h"
#include "base/types.h"

/* Part p of column c is a field, at fields + (c * parts + p) * stride. */
typedef struct {
  real *fields;
  size_t stride, rows; /* the rows are padded with zeros */
} Columns;

ALWAYS_INLINE Columns columns_from(Columns matrix, int component_count, size_t column) {
  matrix.fields += column * component_count * matrix.stride;
  return matrix;
}

/* Part p of the weight of column c in output o is at[c * step + p * part + o], times sign[p]. */
typedef struct {
  const real *at;
  size_t step, part;
  real sign[2];
} Weights;

/* Output o takes its weights from row `row` + o. */
ALWAYS_INLINE Weights row_of(Columns matrix, int component_count, size_t row, real sign) {
  return (Weights){
      matrix.fields + row, component_count * matrix.stride, matrix.stride, {sign, sign}};
}

ALWAYS_INLINE Weights column_of(Columns matrix, int component_count, size_t column, real sign) {
  return (Weights){
      columns_from(matrix, component_count, column).fields, 1, matrix.stride, {sign, sign}};
}

ALWAYS_INLINE Weights conjugate(Weights weights) {
  weights.sign[1] = -weights.sign[1];
  return weights;
}

enum { MIX_FIELDS = 4 }; /* the most that one mix can write */

/* Sets `outputs` columns of `out` to sums of `count` weighted columns of `in`, or adds those. */
ALWAYS_INLINE void columns_mix(int component_count, Columns out, int outputs, bool add, Columns in,
                               int count, Weights weights) {
  for (size_t row = 0; row < out.rows; row += (size_t)2 * LANES) {
    Lanes sum[MIX_FIELDS][2];
    UNROLL
    for (size_t n = 0; n < (size_t)2 * outputs * component_count; n++)
      sum[n / 2][n % 2] =
          add ? lanes_load(out.fields + n / 2 * out.stride + row + n % 2 * LANES) : (Lanes){0};
    for (size_t c = 0; c < (size_t)count; c++) {
      UNROLL
      for (size_t n = 0; n < (size_t)2 * component_count; n++) {
        size_t part = n / 2;
        Lanes value =
            lanes_load(in.fields + (c * component_count + part) * in.stride + row + n % 2 * LANES);
        UNROLL
        for (size_t f = 0; f < (size_t)outputs * component_count; f++) {
          size_t by = (f % component_count) ^ part; /* the weight's part; i i = -1 */
          real sign = part && by ? -weights.sign[by] : weights.sign[by];
          sum[f][n % 2] +=
              sign * value * weights.at[c * weights.step + by * weights.part + f / component_count];
        }
      }
    }
    UNROLL
    for (size_t n = 0; n < (size_t)2 * outputs * component_count; n++)
      lanes_store(out.fields + n / 2 * out.stride + row + n % 2 * LANES, sum[n / 2][n % 2]);
  }
}

/* dots[j][i] += field first[0] + i times field first[1] + j. Past `count`, the last field repeats.
 */
ALWAYS_INLINE void fields_dot(Columns matrix, const int first[2], int count, Lanes dots[2]) {
  const real *field[6];
  for (int n = 0; n < 6; n++)
    field[n] = matrix.fields + MIN(first[n / 4] + n % 4, count - 1) * matrix.stride;
  Lanes sum[2][4] = {{{0}}};
  for (size_t row = 0; row < matrix.rows; row += LANES) {
    UNROLL
    for (int n = 0; n < 8; n++)
      sum[n / 4][n % 4] += lanes_load(field[n % 4] + row) * lanes_load(field[4 + n / 4] + row);
  }
  dots[0] = lanes_four_sums(sum[0]);
  dots[1] = lanes_four_sums(sum[1]);
}

/* The squared moduli of a column's rows, from `row` on. */
ALWAYS_INLINE Lanes column_squares(Columns column, int component_count, size_t row) {
  Lanes re = lanes_load(column.fields + row);
  Lanes im = lanes_load(column.fields + (component_count - 1) * column.stride + row);
  return component_count == 2 ? re * re + im * im : re * re;
}

typedef struct {
  real sum, largest;
  Index max_index; /* of the largest */
} Peak;

/* Over the rows, of the squared moduli summed across `count` columns. */
ALWAYS_INLINE Peak columns_peak(int component_count, Columns matrix, int count) {
  Lanes sum = {0};
  Lanes peak = {0};
  Words max_index = {0};
  for (size_t row = 0; row < matrix.rows; row += LANES) {
    Lanes size = column_squares(matrix, component_count, row);
    for (int c = 1; c < count; c++)
      size += column_squares(columns_from(matrix, component_count, c), component_count, row);
    max_index =
        (Words)lanes_if_below(peak, size, (Lanes)((Words){0} + (word)row), (Lanes)max_index);
    peak = lanes_max(size, peak);
    sum += size;
  }
  real largest = lanes_largest(peak);
  int lane = __builtin_ctz(~lanes_below(peak, lanes_of(largest)) | 1U << (LANES - 1));
  return (Peak){lanes_sum(sum), largest, (Index)max_index[lane] + lane};
}

/* Multiplies one column by a number. */
ALWAYS_INLINE void column_scale(int component_count, Columns column, real re, real im) {
  columns_mix(component_count, column, 1, false, column, 1,
              (Weights){(real[]){re, im}, 0, 1, {1, 1}});
}

#endif
