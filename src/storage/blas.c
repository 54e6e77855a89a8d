/* --matrix blas: every block in full, in double precision and by columns, multiplied by BLAS. */
#include "storage/storages.h"

#include <cblas.h>
#include <string.h>

static void assemble_block(Assembler *assembler, Block *block) {
  const BlockList *list = assembler->list;
  const Integral *integral = &list->integral[block->domain];
  Patch *patch = assembler->patch;
  for (int role = TEST; role <= TRIAL; role++)
    if (!patch_set_double(&patch[role], integral, role, block->first[role],
                          block_size(list, block, role), &assembler->scratch))
      return;
  size_t stride = padded(patch[TEST].count);
  size_t bytes = stride * patch[TRIAL].count * (size_t)get_double_entry_bytes(list);
  /* OpenBLAS's zgemv reads a few values past its arrays, so a cache line must follow the block. */
  if (!reserve_storage(assembler, bytes + CACHE_LINE))
    return;
  double *entries = (double *)assembler->next;
  if (!integral_block_double(integral, &patch[TRIAL], &patch[TEST], entries, stride,
                             &assembler->scratch))
    return;
  for (Index c = 0; list->component_count == 2 && c < patch[TRIAL].count; c++) {
    double planar[2 * STRIP], *column = entries + 2 * stride * c;
    memcpy(planar, column, 2 * stride * sizeof *planar);
    for (size_t i = 0; i < stride; i++)
      ((double complex *)column)[i] = CMPLX(planar[i], planar[stride + i]);
  }
  block->data = entries;
  block->bytes = (float)bytes;
  commit_storage(assembler, bytes);
}

/* y += A x, with A of m rows and n columns, and k vectors. */
static void multiply_real(int m, int n, int k, const double *a, const double *x, double *y,
                          const Operands *operands) {
  int stride = (int)padded(m);
  if (k == 1)
    cblas_dgemv(CblasColMajor, CblasNoTrans, m, n, 1, a, stride, x, 1, 1, y, 1);
  else
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, k, n, 1, a, stride, x,
                (int)operands->x_stride, 1, y, (int)operands->y_stride);
}

/* Likewise. BLAS interleaves the real and imaginary parts, which the operands store apart. */
static void multiply_complex(int m, int n, int k, const double *a, const double *x, double *y,
                             const Operands *operands) {
  const double complex one = 1, zero = 0;
  double complex *input = operands->scratch, *output = input + (size_t)k * STRIP;
  for (size_t v = 0; v < (size_t)k; v++, x += 2 * operands->x_stride)
    for (int j = 0; j < n; j++)
      input[v * STRIP + j] = CMPLX(x[j], x[operands->x_stride + j]);
  int stride = (int)padded(m);
  if (k == 1)
    cblas_zgemv(CblasColMajor, CblasNoTrans, m, n, &one, a, stride, input, 1, &zero, output, 1);
  else
    cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, k, n, &one, a, stride, input, STRIP,
                &zero, output, STRIP);
  for (size_t v = 0; v < (size_t)k; v++, y += 2 * operands->y_stride) {
    for (int i = 0; i < m; i++) {
      y[i] += creal(output[v * STRIP + i]);
      y[operands->y_stride + i] += cimag(output[v * STRIP + i]);
    }
  }
}

static void multiply_block(const BlockList *list, const Block *block, const Operands *operands) {
  (list->component_count == 1 ? multiply_real : multiply_complex)(
      block_size(list, block, TEST), block_size(list, block, TRIAL), operands->vector_count,
      block->data, (const double *)operands->x + block->first[TRIAL],
      operands->y + block_first_result(list, block), operands);
}

static void multiply_blocks(const BlockList *list, Index first, Index count,
                            const Operands *operands) {
  for (Index b = first; b < first + count; b++) {
    if (openblas_get_parallel() != OPENBLAS_SEQUENTIAL) {
      multiply_block(list, &list->blocks[b], operands);
    } else { /* that build shares its buffers between callers without a lock */
#pragma omp critical(minibem_blas)
      multiply_block(list, &list->blocks[b], operands);
    }
  }
}

const Storage blas_storage = {
    .name = "blas",
    .kind = MINIBEM_BLAS,
    .thread_address_bytes = 130 << 20, /* OpenBLAS retries for ever if it cannot map its buffer */
    .get_entry_bytes = get_double_entry_bytes,
    .assemble_block = assemble_block,
    .multiply_blocks = multiply_blocks};
