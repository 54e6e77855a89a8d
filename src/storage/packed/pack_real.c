#include "storage/packed/panel.h"

enum { MIN_BITS = 3 };

real REAL(find_max_magnitude)(const real *fields, size_t stride, size_t rows, int component_count) {
  Lanes largest[2] = {{0}, {0}};
  for (int part = 0; part < component_count; part++)
    for (size_t i = 0; i < rows; i += (size_t)2 * LANES)
      for (size_t j = 0; j < 2; j++)
        largest[j] =
            lanes_max(largest[j], lanes_abs(lanes_load(fields + part * stride + i + j * LANES)));
  return lanes_largest(lanes_max(largest[0], largest[1]));
}

/* b bits make a step of largest / (2^(b-1) - 1), and rounding errs by step / sqrt(12). */
int REAL(count_required_bits)(real largest, real error) {
  double steps = largest / (sqrt(12) * error) + 1;
  if (!(steps < 0x1p50))
    return largest == 0 ? MIN_BITS : VALUE_BITS;
  int bits = 65 - __builtin_clzll((uint64_t)steps);
  return MAX(MIN_BITS, MIN(bits, VALUE_BITS));
}

/* Writes a field above those already in the plane, so that the two together read as `values`. */
static void pack_field(Words *plane, const real *values, size_t rows, real by_scale, int shift,
                       int bits) {
  word half_step = bits < WORD_BITS ? (word)1 << (WORD_BITS - bits - 1) : 0;
  word mask = ~(word)0 << (WORD_BITS - bits);
  for (size_t i = 0; i < rows / LANES; i++) {
    Words target = lanes_to_words(lanes_load(values + i * LANES) * by_scale);
    plane[i] |= ((target - (plane[i] << shift) + half_step) & mask) >> shift;
  }
}

void REAL(pack_panel)(Panel *panel, const real *fields, size_t stride, size_t rows, Index columns,
                      int component_count, const real *error) {
  panel->columns = (int32_t)panel_columns(columns, component_count);
  uint8_t *shift = (uint8_t *)(panel->scale + panel->columns);
  memset(shift, 1,
         (size_t)panel->columns * component_count); /* the padding must not start a plane */
  for (Index c = 0; c < columns; c++) {
    real largest = REAL(find_max_magnitude)(fields + (size_t)c * component_count * stride, stride,
                                            rows, component_count);
    int bits = REAL(count_required_bits)(largest, error[c]);
    /* One step and a little more stay free, for rounding at the ends of the range. */
    real range = (real)((word)1 << (VALUE_BITS - 1)) * ((real)0.999 - 2 / (real)(1ULL << bits));
    panel->scale[c] = (float)MAX(largest / range, (real)1e-37);
    memset(shift + (size_t)c * component_count, bits,
           component_count); /* widths for now, shifts below */
  }

  Words *plane = (Words *)((char *)panel + panel_head_bytes(panel->columns, component_count));
  for (int first = 0, end = 0; first < columns * component_count;
       first = end, plane += rows / LANES) {
    int used = 0;
    while (end < columns * component_count && used + shift[end] <= WORD_BITS)
      used += shift[end++];
    int below = 0;
    for (int f = end - 1; f >= first; f--) {
      int spare = (WORD_BITS - used) / (f - first + 1); /* shared out, as free accuracy */
      int bits = shift[f] + spare;
      used += spare;
      below += bits;
      shift[f] = (uint8_t)(WORD_BITS - below);
      pack_field(plane, fields + f * stride, rows, 1 / (real)panel->scale[f / component_count],
                 shift[f], bits);
    }
  }
  panel->bytes = (int32_t)((char *)plane - (char *)panel);
}
