/* The test oracle: a full matrix of doubles, tighter quadrature, and plain loops. Each padded row
 * holds its real parts, and then any imaginary parts. */
#include "storage/storages.h"

static const double QUADRATURE_SAFETY_FACTOR = 100;
enum { ROWS_PER_CALL = 64 };

static void assemble_block(Assembler *assembler, Block *block) {
  const BlockList *list = assembler->list;
  Integral integral = list->integral[block->domain];
  integral.tolerance /= QUADRATURE_SAFETY_FACTOR;
  integral.plain = true;
  Space trial = *integral.space[TRIAL]; /* a copy, so that no entry is mirrored */
  integral.space[TRIAL] = &trial;
  Index row_count = block_list_size(list, TEST);
  size_t stride = padded(trial.count), row_length = stride * list->component_count;
  double *entries = pool_alloc(&assembler->storage, row_count, row_length * sizeof *entries);
  Pool *pool = &assembler->scratch;
  Patch rows = {0}, columns = {0};
  bool succeeded = entries &&
                   !integral_prepare_double(&integral, get_scene_box(list), false, pool) &&
                   patch_set_double(&columns, &integral, TRIAL, 0, trial.count, pool);
  for (Index row = 0; succeeded && row < row_count; row += ROWS_PER_CALL)
    succeeded =
        patch_set_double(&rows, &integral, TEST, row, MIN(ROWS_PER_CALL, row_count - row), pool) &&
        integral_block_double(&integral, &rows, &columns, entries + row * row_length, stride, pool);
  block->data = entries;
}

static double compute_dot(const double *a, const double *b, Index length) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < length; i++)
    sum += a[i] * b[i];
  return sum;
}

static void multiply_blocks(const BlockList *list, Index first, Index count,
                            const Operands *operands) {
  size_t component_count = list->component_count;
  Index length = block_list_size(list, TRIAL);
  for (const Block *block = list->blocks + first; block < list->blocks + first + count; block++) {
    for (size_t v = 0; v < component_count * operands->vector_count; v += component_count) {
      const double *x = (const double *)operands->x + v * operands->x_stride;
      double *y = operands->y + v * operands->y_stride + block_first_result(list, block);
      for (Index i = 0; i < block_list_size(list, TEST); i++) {
        const double *row = (const double *)block->data + i * component_count * padded(length);
        y[i] += compute_dot(row, x, length);
        if (component_count == 1)
          continue;
        const double *imaginary_row = row + padded(length), *imaginary_x = x + operands->x_stride;
        y[i] -= compute_dot(imaginary_row, imaginary_x, length);
        y[operands->y_stride + i] +=
            compute_dot(row, imaginary_x, length) + compute_dot(imaginary_row, x, length);
      }
    }
  }
}

const Storage reference_storage = {.name = "reference",
                                   .kind = MINIBEM_DENSE,
                                   .is_serial = true,
                                   .get_entry_bytes = get_double_entry_bytes,
                                   .assemble_block = assemble_block,
                                   .multiply_blocks = multiply_blocks};
