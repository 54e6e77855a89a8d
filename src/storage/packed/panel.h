/* The packed format: a panel is up to STRIP rows of a dense block or of a low-rank factor,
 * each column in fixed point with only the bits that its accuracy needs. For *_real.c files.
 *
 * A field is the real or the imaginary part of a column. Consecutive fields share a word, the first
 * in the highest bits, and the words of all rows form a plane. A field is read by shifting it to
 * the top of the word. The fields below it are not masked off: packing has allowed for them.
 *
 * A tall matrix is a sequence of panels, one for each STRIP rows. */
#ifndef STORAGE_PACKED_PANEL_H
#define STORAGE_PACKED_PANEL_H

#include "storage/packed/columns.h"
#include "storage/packed/packed.h"

/* Fields are multiplied this many at a time. */
enum { GROUP = 4 };

static inline size_t panel_columns(Index columns, int component_count) {
  return (size_t)ceil_div(columns, GROUP / component_count) * (GROUP / component_count);
}

static inline size_t panel_head_bytes(size_t columns, int component_count) {
  size_t bytes = sizeof(Panel) + columns * (sizeof(float) + component_count);
  return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

/* The most that the panels of a rows x columns matrix can take. */
static inline size_t panels_bound(Index rows, Index columns, int component_count) {
  return ceil_div(rows, STRIP) *
             panel_head_bytes(panel_columns(columns, component_count), component_count) +
         padded(rows) * columns * component_count * sizeof(word);
}

#ifdef REAL_IS_DOUBLE
/* Few processors convert 64-bit integers, so the top 52 bits go through a double's mantissa. */
enum { VALUE_BITS = 52 };
static inline Lanes words_to_lanes(Words words) {
  return (Lanes)((words >> 12) ^ (Words)lanes_of(ROUNDER)) - ROUNDER;
}
static inline Words lanes_to_words(Lanes lanes) {
  return ((Words)(lanes + ROUNDER) ^ (Words)lanes_of(ROUNDER)) << 12;
}
#else
enum { VALUE_BITS = 32 };
typedef int32_t Signed __attribute__((vector_size(sizeof(Words))));
static inline Lanes words_to_lanes(Words words) { return CONVERT_VECTOR((Signed)words, Lanes); }
static inline Words lanes_to_words(Lanes lanes) { return (Words)CONVERT_VECTOR(lanes, Signed); }
#endif

typedef struct {
  Columns values;
  const real *error; /* for each column: the root-mean-square error allowed in a component */
} DenseEntries;

/* False if the assembler's scratch pool has failed. `entries` is valid until the next block. */
bool REAL(compute_dense_entries)(Assembler *assembler, const Block *block, DenseEntries *entries);

/* Of the fields of one column. */
real REAL(find_max_magnitude)(const real *fields, size_t stride, size_t rows, int component_count);

/* The bits, at most VALUE_BITS, that quantize magnitudes up to `largest` with that error. */
int REAL(count_required_bits)(real largest, real error);

/* Packs `rows` (padded) values of each field, `stride` apart, into zeroed memory. Rounding adds a
 * root-mean-square error of at most error[c] to each part of column c. */
void REAL(pack_panel)(Panel *panel, const real *fields, size_t stride, size_t rows, Index columns,
                      int component_count, const real *error);

#endif
