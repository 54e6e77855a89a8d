/* The device's formats of a dense block and of the result.
 *
 * A mirrored block needs sums along both rows and columns, and portable OpenMP has no fast
 * reduction across a warp. The format therefore lets each thread keep its row sums in registers,
 * while the threads of a warp add their column sums to adjacent addresses:
 *
 * - A segment is SEGMENT_VALUES real values of one column. With n segments in a column, segment s
 *   has the rows s, s + n, s + 2n, ..., and the components of an entry are adjacent.
 * - A diagonal has one segment for each s, each from another column (get_segment_column).
 * - A value is a fixed-point number of `value_bits` bits, times the scale of its column. A segment
 *   is a bit string, most significant bit first, in whole words.
 * - Segments are stored by diagonal, and the words of WARP_SIZE consecutive segments are
 *   interleaved, so that a warp's loads coalesce (get_segment_offset). */
#ifndef STORAGE_DEVICE_TILE_H
#define STORAGE_DEVICE_TILE_H

#include "storage/device/state.h"

enum { WARP_SIZE = 32 };

/* A panel's values get the spare bits of their words. These make a tile about as accurate. */
enum { GUARD_BITS = 2 };

typedef struct Tile {
  const void *data; /* device address of the columns' scales, followed by the words */
  Index first_row, first_column;
  Index result_offset; /* of the block's domain */
  int row_count, column_count;
  int segment_count; /* in one column */
  int value_bits;
  bool is_mirrored;
} Tile;

/* Copies `bytes` of `data` to the device, and stores `tile`, with their address, as
 * matrix->tiles[index]. Thread-safe. */
void upload_tile(DeviceMatrix *matrix, Index index, Tile tile, const void *data, size_t bytes);

#pragma omp declare target

/* Includes the padding that aligns the words. */
static inline size_t get_scale_count(const Tile *tile) {
  return ((size_t)tile->column_count + WARP_SIZE - 1) / WARP_SIZE * WARP_SIZE;
}

static inline int get_segment_column(const Tile *tile, int diagonal, int segment) {
  int skew = segment * MAX(WARP_SIZE / tile->segment_count, 1) % tile->column_count;
  int column = diagonal + skew;
  return column < tile->column_count ? column : column - tile->column_count;
}

/* Returns the index of a segment's first word. Its `word_count` words are WARP_SIZE apart. */
static inline unsigned get_segment_offset(unsigned segment_index, unsigned word_count) {
  return segment_index / WARP_SIZE * WARP_SIZE * word_count + segment_index % WARP_SIZE;
}

/* The results of a range of vectors are stored as [row / LEAF][component][row % LEAF], where
 * `component` runs over all `component_count` real components of the range. A warp's additions
 * then coalesce, and a range of rows is contiguous. */
static inline size_t get_result_index(size_t row, size_t component, size_t component_count) {
  return (row / LEAF * component_count + component) * LEAF + row % LEAF;
}

#pragma omp end declare target

/* Returns the number of doubles that precede the results of `vector` in y. */
static inline size_t get_result_offset(const BlockList *list, Index vector) {
  return (size_t)vector * list->component_count * block_list_offset(list, list->domain_count);
}

/* Returns the number of bytes that precede `vector` in x. */
static inline size_t get_input_offset(const BlockList *list, Index vector) {
  return padded(block_list_size(list, TRIAL)) * vector * list->component_count * list->word_bytes;
}

#endif
