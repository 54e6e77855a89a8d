/* Assembles a block on the host, and converts it to a tile (storage/device/tile.h). */
#include "storage/device/segment.h"
#include "storage/packed/aca.h"

/* Sets tile->value_bits to the most that any column needs, and sets the columns' scales. */
static void choose_scales(Tile *tile, DenseEntries entries, int component_count, real *scales) {
  int bits = BITS_STEP;
  for (int column = 0; column < tile->column_count; column++) {
    Columns values = columns_from(entries.values, component_count, column);
    scales[column] =
        REAL(find_max_magnitude)(values.fields, values.stride, values.rows, component_count);
    bits = MAX(bits, REAL(count_required_bits)(scales[column], entries.error[column]) + GUARD_BITS);
  }
  tile->value_bits = MIN((int)ceil_div(bits, BITS_STEP) * BITS_STEP, VALUE_BITS);
  /* The margin of one quantization step prevents overflow in rounding. */
  double range = ldexp(0.999 - ldexp(2, -tile->value_bits), WORD_BITS - 1);
  for (int column = 0; column < tile->column_count; column++)
    scales[column] = (real)fmax(scales[column] / range, 1e-37);
}

/* Copies one segment, divided by its scale, to every WARP_SIZE-th element of `scaled`. */
static void gather_segment(const Tile *tile, Columns values, int component_count,
                           const real *scales, int segment_index, real *scaled) {
  int segment = segment_index % tile->segment_count;
  int column = get_segment_column(tile, segment_index / tile->segment_count, segment);
  const real *fields = columns_from(values, component_count, column).fields;
  real inverse_scale = 1 / scales[column];
  for (size_t component = 0; component < (size_t)component_count; component++) {
    size_t value = component;
    for (int row = segment; row < tile->row_count; row += tile->segment_count) {
      scaled[value * WARP_SIZE] = fields[component * values.stride + row] * inverse_scale;
      value += component_count;
    }
  }
}

/* Writes WARP_SIZE interleaved segments to zeroed `words`. The last value is written first, so
 * that each is rounded with the bits below it in place. */
static void quantize_segments(const real *scaled, int value_bits, word *words) {
  word mask = ~(word)0 << (WORD_BITS - value_bits);
  word half_step = (~mask + 1) / 2;
  for (int value = SEGMENT_VALUES - 1; value >= 0; value--) {
    int bit_offset = value * value_bits;
    int shift = bit_offset % WORD_BITS;
    word *first = words + (size_t)bit_offset / WORD_BITS * WARP_SIZE;
    word codes[WARP_SIZE];
    for (int lane = 0; lane < WARP_SIZE; lane++) {
      word expected = (word)(signed_word)scaled[value * WARP_SIZE + lane];
      codes[lane] =
          (expected - read_value(words + lane, bit_offset, value_bits) + half_step) & mask;
    }
    for (int lane = 0; lane < WARP_SIZE; lane++)
      first[lane] |= codes[lane] >> shift;
    for (int lane = 0; shift + value_bits > WORD_BITS && lane < WARP_SIZE; lane++)
      first[WARP_SIZE + lane] |= codes[lane] << (WORD_BITS - shift);
  }
}

void REAL(assemble_tile)(Assembler *assembler, Block *block) {
  const BlockList *list = assembler->list;
  int component_count = list->component_count;
  Tile tile = {.first_row = block->first[TEST],
               .first_column = block->first[TRIAL],
               .result_offset = block_list_offset(list, block->domain),
               .row_count = block_size(list, block, TEST),
               .column_count = block_size(list, block, TRIAL),
               .is_mirrored = block_mirrored(list, block)};
  tile.segment_count = (int)ceil_div(tile.row_count, SEGMENT_VALUES / component_count);
  int segment_count = tile.segment_count * tile.column_count;
  size_t scale_count = get_scale_count(&tile);
  real *scales =
      assembler_buffer(assembler, SMALL, scale_count + padded(segment_count) * SEGMENT_VALUES);
  DenseEntries entries;
  if (!REAL(compute_dense_entries)(assembler, block, &entries))
    return;

  choose_scales(&tile, entries, component_count, scales);
  size_t word_count = (size_t)tile.value_bits * SEGMENT_VALUES / WORD_BITS * WARP_SIZE;
  word *words = (word *)(scales + scale_count);
  for (int first = 0; first < segment_count; first += WARP_SIZE, words += word_count) {
    real scaled[SEGMENT_VALUES * WARP_SIZE] = {0};
    for (int lane = 0; lane < MIN(WARP_SIZE, segment_count - first); lane++)
      gather_segment(&tile, entries.values, component_count, scales, first + lane, scaled + lane);
    memset(words, 0, word_count * sizeof *words);
    quantize_segments(scaled, tile.value_bits, words);
  }
  size_t bytes = (char *)words - (char *)scales;
  block->bytes = (float)bytes;
  upload_tile(list->device_matrix, (Index)(block - list->blocks), tile, scales, bytes);
}
