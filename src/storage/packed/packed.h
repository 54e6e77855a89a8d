/* --matrix dense and --matrix compressed: blocks in fixed point, with only the bits that the
 * tolerance needs. panel.h describes the format. */
#ifndef STORAGE_PACKED_PACKED_H
#define STORAGE_PACKED_PACKED_H

#include "matrix/storage.h"

extern const Storage dense_storage, compressed_storage;

/* The header of a panel. A low-rank block U V^T has the panels of V, and then those of U. */
typedef struct {
  int32_t columns; /* padded with zeros to whole groups */
  int32_t bytes;   /* from here to the next panel: a multiple of CACHE_LINE */
  float scale[];   /* followed by one byte of shift for each field, and then by the planes */
} Panel;

static inline const Panel *get_next_panel(const Panel *panel) {
  return (const Panel *)((const char *)panel + panel->bytes);
}

void assemble_block_single(Assembler *assembler, Block *block);
void assemble_block_double(Assembler *assembler, Block *block);
void multiply_blocks_single(const BlockList *list, Index first, Index count,
                            const Operands *operands);
void multiply_blocks_double(const BlockList *list, Index first, Index count,
                            const Operands *operands);
void multiply_slices_single(const BlockList *list, const FactorSlice *slices, Index count,
                            bool expand, void *coefficients, const Operands *operands);
void multiply_slices_double(const BlockList *list, const FactorSlice *slices, Index count,
                            bool expand, void *coefficients, const Operands *operands);

#endif
