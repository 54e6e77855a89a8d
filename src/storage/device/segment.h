/* The bit string of a segment (storage/device/tile.h). For *_real.c files. */
#ifndef STORAGE_DEVICE_SEGMENT_H
#define STORAGE_DEVICE_SEGMENT_H

#include "storage/device/tile.h"
#include "storage/packed/panel.h"

#ifdef REAL_IS_DOUBLE
typedef int64_t signed_word;
#else
typedef int32_t signed_word;
#endif

/* A decoded segment occupies 32 registers. Tile.value_bits is a multiple of BITS_STEP, so that a
 * packed segment fills whole words. */
enum { SEGMENT_VALUES = 128 / sizeof(real), BITS_STEP = sizeof(real) / 2 };

#pragma omp declare target

/* Returns the value at `bit_offset` in the top bits of a word. As in a panel, the bits below it are
 * not masked: quantization has compensated for them. */
ALWAYS_INLINE word read_value(const word *segment, int bit_offset, int value_bits) {
  const word *first = segment + (size_t)bit_offset / WORD_BITS * WARP_SIZE;
  int shift = bit_offset % WORD_BITS;
  word value = first[0] << shift;
  return shift + value_bits > WORD_BITS ? value | first[WARP_SIZE] >> (WORD_BITS - shift) : value;
}

#pragma omp end declare target

#endif
