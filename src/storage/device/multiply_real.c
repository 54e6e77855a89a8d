/* The device kernel. A thread multiplies one segment of every n-th diagonal of a tile by one vector
 * (storage/device/tile.h). Its sums are in the working precision, and sums of threads in double. */
#include "storage/device/segment.h"

/* A launch splits each tile among enough warps to fill the GPU about four times. More warps would
 * add more row sums to y. A tile needs a thread for each segment of a column: up to 64. */
enum { TARGET_WARP_COUNT = 8192, MAX_TILE_WARP_COUNT = 64, MIN_TILE_WARP_COUNT = 4 };

/* Arrays stay in registers only if their loops are unrolled completely. */
#ifdef __NVPTX__
#define UNROLL_ON_GPU _Pragma("unroll")
#else
#define UNROLL_ON_GPU
#endif

/* One vector of x and of y. */
typedef struct {
  const real *x;
  size_t x_stride; /* between components */
  double *y;
  int y_component_count; /* of all vectors in the range */
} VectorOperands;

#pragma omp declare target

/* sum += a b, for real or complex numbers. */
ALWAYS_INLINE void multiply_add(int component_count, real *sum, const real *a, const real *b) {
  sum[0] += a[0] * b[0];
  if (component_count == 2) {
    sum[0] -= a[1] * b[1];
    sum[1] += a[0] * b[1];
    sum[1] += a[1] * b[0];
  }
}

ALWAYS_INLINE void add_to_result(int component_count, VectorOperands operands, Index row,
                                 const real *sum, real scale) {
  for (int component = 0; component < component_count; component++) {
    double *y = operands.y + get_result_index(row, component, operands.y_component_count);
    double term = sum[component] * scale;
#pragma omp atomic
    *y += term;
  }
}

/* Adds segment x[column] to `row_sums`, and segment^T row_x to y[column] if the tile is mirrored.
 */
ALWAYS_INLINE void multiply_segment(int component_count, int value_bits, const Tile *tile,
                                    int diagonal, int segment, VectorOperands operands,
                                    const real *row_x, real *row_sums) {
  const real *scales = tile->data;
  const word *words = (const word *)scales + get_scale_count(tile) +
                      get_segment_offset(diagonal * tile->segment_count + segment,
                                         value_bits * SEGMENT_VALUES / WORD_BITS);
  int column = get_segment_column(tile, diagonal, segment);
  real scale = scales[column];
  column += tile->first_column;
  real weight[2] = {0};
  real column_sum[2] = {0};
  for (int component = 0; component < component_count; component++)
    weight[component] = scale * operands.x[component * operands.x_stride + column];
  real values[SEGMENT_VALUES];
  UNROLL_ON_GPU
  for (int i = 0; i < SEGMENT_VALUES; i++)
    values[i] = (real)(signed_word)read_value(words, i * value_bits, value_bits);
  UNROLL_ON_GPU
  for (int i = 0; i < SEGMENT_VALUES; i += component_count) {
    multiply_add(component_count, row_sums + i, values + i, weight);
    multiply_add(component_count, column_sum, values + i, row_x + i);
  }
  if (tile->is_mirrored)
    add_to_result(component_count, operands, tile->result_offset + column, column_sum, scale);
}

/* The part of thread `thread`, of the `thread_count` that share a tile and a vector. */
ALWAYS_INLINE void multiply_tile(int component_count, Tile tile, int thread, int thread_count,
                                 VectorOperands operands) {
  int segment = thread % tile.segment_count;
  int first_diagonal = thread / tile.segment_count;
  int diagonal_step = MIN(thread_count / tile.segment_count, tile.column_count);
  if (first_diagonal >= diagonal_step)
    return;
  real row_x[SEGMENT_VALUES] = {0};
  real row_sums[SEGMENT_VALUES] = {0};
  UNROLL_ON_GPU
  for (int i = 0; i < SEGMENT_VALUES; i++) {
    int row = segment + i / component_count * tile.segment_count;
    if (tile.is_mirrored && row < tile.row_count)
      row_x[i] = operands.x[i % component_count * operands.x_stride + tile.first_row + row];
  }
  /* Unrolled, this loop selects a copy of the inner loop in which all shifts are constants. */
  UNROLL_ON_GPU
  for (int bits = BITS_STEP; bits <= VALUE_BITS; bits += BITS_STEP) {
    if (bits != tile.value_bits)
      continue;
    for (int diagonal = first_diagonal; diagonal < tile.column_count; diagonal += diagonal_step)
      multiply_segment(component_count, bits, &tile, diagonal, segment, operands, row_x, row_sums);
  }
  UNROLL_ON_GPU
  for (int i = 0; i < SEGMENT_VALUES; i += component_count) {
    int row = segment + i / component_count * tile.segment_count;
    if (row < tile.row_count)
      add_to_result(component_count, operands, tile.result_offset + tile.first_row + row,
                    row_sums + i, 1);
  }
}

#pragma omp end declare target

void REAL(multiply_tiles)(const DeviceWorkspace *workspace, IndexRange blocks, IndexRange vectors) {
  const BlockList *list = workspace->list;

  const Tile *tiles = list->device_matrix->tiles + blocks.first;
  const real *x = (real *)((char *)workspace->x + get_input_offset(list, vectors.first));
  double *y = workspace->y + get_result_offset(list, vectors.first);
  size_t x_stride = padded(block_list_size(list, TRIAL));
  int component_count = list->component_count;
  int vector_count = vectors.count;
  int64_t pair_count = (int64_t)blocks.count * vector_count;
  int tile_warp_count = (int)MAX(MIN_TILE_WARP_COUNT,
                                 MIN(ceil_div(TARGET_WARP_COUNT, pair_count), MAX_TILE_WARP_COUNT));
  int64_t thread_count = pair_count * tile_warp_count * WARP_SIZE;
  /* Adjacent warps apply the same words to different vectors, which share them through the cache.
   * All arguments are scalars or device addresses, so a launch copies nothing. */
#pragma omp target teams distribute parallel for device(list->device_matrix->device)               \
    is_device_ptr(tiles, x, y)
  for (int64_t index = 0; index < thread_count; index++) {
    int warp = (int)(index / WARP_SIZE) / vector_count;
    size_t component = (size_t)((int)(index / WARP_SIZE) % vector_count) * component_count;
    int thread = warp % tile_warp_count * WARP_SIZE + (int)(index % WARP_SIZE);
    Tile tile = tiles[warp / tile_warp_count];
    VectorOperands operands = {x + component * x_stride, x_stride, y + component * LEAF,
                               vector_count * component_count};
    if (component_count == 1)
      multiply_tile(1, tile, thread, tile_warp_count * WARP_SIZE, operands);
    else
      multiply_tile(2, tile, thread, tile_warp_count * WARP_SIZE, operands);
  }
}
