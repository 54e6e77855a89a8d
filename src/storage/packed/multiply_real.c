/* The product of blocks with vectors. Sums within a panel are in the working precision, and sums
 * of panels in double. */
#include "storage/packed/panel.h"

/* Panels are stored in the order of use. This prefetch distance saturates the memory bandwidth. */
enum { PREFETCH_BYTES = 8192 };

/* With P a panel, `dots` += P^T x and y += P `weights`, in one reading of P. Each has one array for
 * each real array of x. */
typedef struct {
  const real *weights;
  size_t weights_stride;
  double *dots;
  size_t dots_stride;
} Coefficients;

/* Compile-time constants that specialize the kernel. */
typedef struct {
  int component_count;
  bool dot, add;
  bool is_single_vector; /* there is a single vector */
  bool wide;             /* fields may fill whole words, so that each needs a prefetch of its own */
} KernelFlags;

typedef struct {
  const Words *plane[GROUP];
  Words shift[GROUP];
  const float *scale;
} Group;

/* One group of fields against one vector, whose parts are added to `sum` and to sum + `sum_stride`.
 */
ALWAYS_INLINE void multiply_group(const Group *group, KernelFlags flags, size_t rows, const real *x,
                                  size_t x_stride, Lanes *sum, size_t sum_stride, Coefficients at) {
  int component_count = flags.component_count;
  int columns = GROUP / component_count;
  Lanes weight[GROUP];        /* [part][column] */
  Lanes total[GROUP] = {{0}}; /* likewise */
  real scaled[GROUP] = {0};
  for (int part = 0; flags.add && part < component_count; part++) {
#pragma omp simd
    for (int c = 0; c < columns; c++)
      scaled[part * columns + c] = group->scale[c] * at.weights[part * at.weights_stride + c];
  }
  __asm__("" : "+m"(scaled)); /* a broadcast from memory needs no arithmetic unit */
  for (int f = 0; flags.add && f < GROUP; f++)
    weight[f] = lanes_of(scaled[f]);
  size_t end = rows / LEAF * (LEAF / LANES);
#pragma GCC unroll 2
  for (size_t i = 0; i < end; i++) {
    Lanes in[2];
    Lanes out[2];
    for (int part = 0; part < component_count; part++) {
      in[part] = flags.dot ? lanes_load(x + part * x_stride + i * LANES) : (Lanes){0};
      out[part] = flags.add ? sum[part * sum_stride + i] : (Lanes){0};
    }
    UNROLL
    for (int f = 0; f < GROUP; f++) {
      if (f % 2 || flags.wide)
        __builtin_prefetch((const char *)&group->plane[f][i] + PREFETCH_BYTES);
      Lanes a = words_to_lanes(group->plane[f][i] << group->shift[f]);
      int column = f / component_count;
      UNROLL
      for (int part = 0; part < component_count; part++) {
        int to = part ^ (f % component_count); /* the part that this product belongs to */
        Lanes signed_a = part && f % component_count ? -a : a; /* i i = -1 */
        if (flags.dot)
          total[to * columns + column] += signed_a * in[part];
        if (flags.add)
          out[to] += signed_a * weight[part * columns + column];
      }
    }
    for (int part = 0; flags.add && part < component_count; part++)
      sum[part * sum_stride + i] = out[part];
  }
  if (!flags.dot)
    return;
  real sums[LANES];
  lanes_store(sums, lanes_four_sums(total));
  for (int part = 0; part < component_count; part++) {
#pragma omp simd
    for (int c = 0; c < columns; c++)
      at.dots[part * at.dots_stride + c] += group->scale[c] * sums[part * columns + c];
  }
}

/* `sum` is zeroed, has arrays `sum_stride` SIMD vectors apart, and is left as it was found. */
ALWAYS_INLINE void multiply_panel(const Panel *panel, KernelFlags flags, Index row, size_t rows,
                                  const Operands *operands, Lanes *sum, size_t sum_stride,
                                  Coefficients all) {
  size_t component_count = flags.component_count;
  size_t width =
      flags.is_single_vector ? component_count : operands->vector_count * component_count;
  const uint8_t *shift = (const uint8_t *)(panel->scale + panel->columns);
  const Words *plane = (const Words *)((const char *)panel +
                                       panel_head_bytes(panel->columns, flags.component_count)) -
                       rows / LANES;
  __builtin_prefetch((const char *)panel + PREFETCH_BYTES);
  for (size_t column = 0; column < (size_t)panel->columns;
       column += GROUP / component_count, shift += GROUP) {
    Group group = {.scale = panel->scale + column};
    UNROLL
    for (int f = 0; f < GROUP; f++) {
      group.shift[f] = words_of(shift[f]);
      group.plane[f] = plane += rows / LANES & -(size_t)(shift[f] == 0);
    }
    for (size_t p = 0; p < width; p += component_count) {
      Coefficients at = all;
      at.weights += p * all.weights_stride + column;
      at.dots += p * all.dots_stride + column;
      multiply_group(&group, flags, rows, (const real *)operands->x + p * operands->x_stride + row,
                     operands->x_stride, sum + p * sum_stride, sum_stride, at);
    }
  }
  for (size_t p = 0; flags.add && p < width; p++) {
    double *y = operands->y + p * operands->y_stride + row;
    for (size_t i = 0; i < rows / LANES; i++) {
      lanes_add_to(y + i * LANES, sum[p * sum_stride + i]);
      sum[p * sum_stride + i] = (Lanes){0};
    }
  }
}

/* Applies the panels of rows first .. first + count - 1, and returns what follows them. */
ALWAYS_INLINE const Panel *multiply_panels(const Panel *panel, Index first, Index count,
                                           KernelFlags flags, const Operands *operands,
                                           Coefficients all) {
  if (flags.is_single_vector &&
      count <= LEAF) { /* the commonest case, whose sums stay in registers */
    Lanes sum[2 * LEAF / LANES] = {{0}};
    multiply_panel(panel, flags, first, LEAF, operands, sum, LEAF / LANES, all);
    return get_next_panel(panel);
  }
  for (Index row = first; row < first + count; row += STRIP, panel = get_next_panel(panel))
    multiply_panel(panel, flags, row, MIN(STRIP, padded(first + count - row)), operands,
                   operands->scratch, STRIP / LANES, all);
  return panel;
}

/* Converts one factor's dots to the other's weights, and clears them. */
ALWAYS_INLINE void transfer_coefficients(double *dots, real *weights, size_t count) {
  for (size_t group = 0; group < count; group += GROUP) {
#pragma omp simd
    for (size_t i = group; i < group + GROUP; i++) {
      weights[i] = (real)dots[i];
      dots[i] = 0;
    }
    __asm__(""); /* or the loop becomes a call of memset */
  }
}

/* The coefficients between two factors, in the scratch space. */
ALWAYS_INLINE Coefficients get_coefficients(const Operands *operands, int component_count,
                                            size_t rank) {
  size_t width = (size_t)operands->vector_count * component_count;
  double *dots = (double *)operands->scratch + width * STRIP;
  return (Coefficients){(real *)(dots + width * padded(operands->max_rank)), rank, dots, rank};
}

/* A = U V^T. The transpose reads V a second time, from the cache. */
ALWAYS_INLINE void multiply_low_rank(const BlockList *list, const Block *block, int component_count,
                                     bool is_single_vector, const Operands *operands) {
  const Panel *v = block->data;
  const Index *first = block->first;
  Index rows = block_size(list, block, TEST);
  Index columns = block_size(list, block, TRIAL);
  size_t count = (size_t)operands->vector_count * component_count * block->rank;
  Coefficients coefficients = get_coefficients(operands, component_count, block->rank);
  real *weights = (real *)coefficients.weights;

  const Panel *u = multiply_panels(
      v, first[TRIAL], columns,
      (KernelFlags){component_count, true, false, is_single_vector, false}, operands, coefficients);
  transfer_coefficients(coefficients.dots, weights, count);
  if (block_mirrored(list, block)) {
    multiply_panels(u, first[TEST], rows,
                    (KernelFlags){component_count, true, true, is_single_vector, false}, operands,
                    coefficients);
    transfer_coefficients(coefficients.dots, weights, count);
    multiply_panels(v, first[TRIAL], columns,
                    (KernelFlags){component_count, false, true, is_single_vector, false}, operands,
                    coefficients);
  } else {
    multiply_panels(u, first[TEST], rows,
                    (KernelFlags){component_count, false, true, is_single_vector, false}, operands,
                    coefficients);
  }
}

ALWAYS_INLINE void multiply_dense(const BlockList *list, const Block *block, int component_count,
                                  bool is_single_vector, const Operands *operands) {
  Coefficients coefficients = {(const real *)operands->x + block->first[TRIAL], operands->x_stride,
                               operands->y + block->first[TRIAL], operands->y_stride};
  Index rows = block_size(list, block, TEST);
  if (block_mirrored(list, block))
    multiply_panels(block->data, block->first[TEST], rows,
                    (KernelFlags){component_count, true, true, is_single_vector, true}, operands,
                    coefficients);
  else
    multiply_panels(block->data, block->first[TEST], rows,
                    (KernelFlags){component_count, false, true, is_single_vector, true}, operands,
                    coefficients);
}

ALWAYS_INLINE void multiply_range(const BlockList *list, Index first, Index count,
                                  int component_count, bool is_single_vector, Operands operands) {
  double *y = operands.y;
  for (const Block *block = list->blocks + first; block < list->blocks + first + count; block++) {
    operands.y = y + block_list_offset(list, block->domain);
    if (block->low_rank)
      multiply_low_rank(list, block, component_count, is_single_vector, &operands);
    else
      multiply_dense(list, block, component_count, is_single_vector, &operands);
  }
}

void REAL(multiply_blocks)(const BlockList *list, Index first, Index count,
                           const Operands *operands) {
  bool is_real = list->component_count == 1;
  if (operands->vector_count == 1)
    is_real ? multiply_range(list, first, count, 1, true, *operands)
            : multiply_range(list, first, count, 2, true, *operands);
  else
    is_real ? multiply_range(list, first, count, 1, false, *operands)
            : multiply_range(list, first, count, 2, false, *operands);
}

ALWAYS_INLINE void multiply_slice(const BlockList *list, const FactorSlice *slice,
                                  int component_count, bool expand, real *coefficients,
                                  Operands operands) {
  size_t width = (size_t)operands.vector_count * component_count;
  size_t count = width * slice->block.rank;
  Coefficients own = get_coefficients(&operands, component_count, slice->block.rank);
  if (!expand) {
    multiply_panels(slice->block.data, slice->first, slice->count,
                    (KernelFlags){component_count, true, false, false, false}, &operands, own);
    transfer_coefficients(own.dots, coefficients + slice->output_offset * width, count);
    return;
  }
  real *weights = coefficients + slice->input_offset * width;
  for (size_t set = 1; set < (size_t)slice->input_count; set++)
    for (size_t i = 0; i < count; i++)
      weights[i] += weights[set * count + i];
  own.weights = weights;
  operands.y += block_list_offset(list, slice->block.domain);
  multiply_panels(slice->block.data, slice->first, slice->count,
                  (KernelFlags){component_count, false, true, false, false}, &operands, own);
}

void REAL(multiply_slices)(const BlockList *list, const FactorSlice *slices, Index count,
                           bool expand, void *coefficients, const Operands *operands) {
  for (const FactorSlice *slice = slices; slice < slices + count; slice++) {
    if (!is_slice_active(list, slice, expand))
      continue;
    if (list->component_count == 1)
      multiply_slice(list, slice, 1, expand, coefficients, *operands);
    else
      multiply_slice(list, slice, 2, expand, coefficients, *operands);
  }
}
