#include "storage/packed/packed.h"

/* No value crosses the boundary of a word. */
static double get_entry_bytes(const BlockList *list) {
  double bits = ceil(log2(1.5 / list->tolerance));
  return list->component_count * list->word_bytes / fmax(1, floor(8 * list->word_bytes / bits));
}

static void assemble_block(Assembler *assembler, Block *block) {
  IN_PRECISION(assembler->list, assemble_block)(assembler, block);
}

static void multiply_blocks(const BlockList *list, Index first, Index count,
                            const Operands *operands) {
  IN_PRECISION(list, multiply_blocks)(list, first, count, operands);
}

static const void *skip_factor_rows(const void *data, Index row_count, uint16_t *rank) {
  const Panel *panel = data;
  *rank = (uint16_t)panel->columns;
  for (Index row = 0; row < row_count; row += STRIP)
    panel = get_next_panel(panel);
  return panel;
}

static void multiply_slices(const BlockList *list, const FactorSlice *slices, Index count,
                            bool expand, void *coefficients, const Operands *operands) {
  IN_PRECISION(list, multiply_slices)(list, slices, count, expand, coefficients, operands);
}

const Storage dense_storage = {.name = "dense",
                               .kind = MINIBEM_DENSE,
                               .uses_symmetry = true,
                               .uses_single_precision = true,
                               .get_entry_bytes = get_entry_bytes,
                               .assemble_block = assemble_block,
                               .multiply_blocks = multiply_blocks};

const Storage compressed_storage = {.name = "compressed",
                                    .kind = MINIBEM_COMPRESSED,
                                    .is_compressed = true,
                                    .uses_symmetry = true,
                                    .uses_single_precision = true,
                                    .get_entry_bytes = get_entry_bytes,
                                    .assemble_block = assemble_block,
                                    .multiply_blocks = multiply_blocks,
                                    .skip_factor_rows = skip_factor_rows,
                                    .multiply_slices = multiply_slices};
