/* From entries to panels. Each block keeps to the tolerance on its own, in the Frobenius norm. */
#include "storage/packed/aca.h"
#include "storage/packed/panel.h"
#include "storage/packed/recompress.h"

#include <float.h>

/* Fractions of the tolerance. These errors are independent, so they add as squares. */
static const double ACA_FRACTION = 0.2;
static const double TRUNCATION_FRACTION = 0.6;
static const double ROUNDING_FRACTION = 0.6;

static void store_panel(Assembler *assembler, Columns values, Index columns, const real *error) {
  Panel *panel = (Panel *)assembler->next;
  int component_count = assembler->list->component_count;
  REAL(pack_panel)
  (panel, values.fields, values.stride, values.rows, columns, component_count, error);
  commit_storage(assembler, panel->bytes);
}

static bool set_patches(Assembler *assembler, const Block *block) {
  const BlockList *list = assembler->list;
  for (int role = TEST; role <= TRIAL; role++)
    if (!REAL(patch_set)(&assembler->patch[role], &list->integral[block->domain], role,
                         block->first[role], block_size(list, block, role), &assembler->scratch))
      return false;
  return true;
}

bool REAL(compute_dense_entries)(Assembler *assembler, const Block *block, DenseEntries *entries) {
  const BlockList *list = assembler->list;
  int component_count = list->component_count;
  Index columns = block_size(list, block, TRIAL);
  size_t rows = padded(block_size(list, block, TEST));
  Columns values = {assembler_buffer(assembler, VALUES, columns * rows * component_count), rows,
                    rows};
  real *error = assembler_buffer(assembler, ERRORS, columns);
  if (assembler->scratch.failed || !set_patches(assembler, block) ||
      !REAL(integral_block)(&list->integral[block->domain], &assembler->patch[TRIAL],
                            &assembler->patch[TEST], values.fields, rows, &assembler->scratch))
    return false;
  for (Index c = 0; c < columns; c++) {
    Columns column = {columns_from(values, component_count, c).fields, 0, rows * component_count};
    double size = fmax(sqrt(columns_peak(1, column, 1).sum / (double)rows), list->entry_size);
    error[c] = (real)(ROUNDING_FRACTION * list->tolerance * size / sqrt(component_count));
  }
  *entries = (DenseEntries){values, error};
  return true;
}

/* A dense block has at most STRIP rows. */
static void assemble_dense(Assembler *assembler, Block *block) {
  const BlockList *list = assembler->list;
  Index columns = block_size(list, block, TRIAL);
  DenseEntries entries;
  if (!reserve_storage(
          assembler, panels_bound(block_size(list, block, TEST), columns, list->component_count)) ||
      !REAL(compute_dense_entries)(assembler, block, &entries))
    return;
  block->data = assembler->next;
  store_panel(assembler, entries.values, columns, entries.error);
}

/* A double layer within a plane is nothing but rounding errors, of about this size. */
static double estimate_rounding_noise(const BlockList *list, const Integral *integral,
                                      const Block *block) {
  double derivative[2];
  Box box[2];
  for (int role = TEST; role <= TRIAL; role++) {
    derivative[role] = cabs(integral->space[role]->term[NORMAL_DERIVATIVE].factor);
    box[role] = cluster_at(list->tree[role], block->level, block->first[role])->box;
  }
  if ((derivative[TEST] > 0) == (derivative[TRIAL] > 0))
    return 0;
  double r =
      sqrt(box_distance(box[TEST], box[TRIAL]) * box_diameter(box_union(box[TEST], box[TRIAL])));
  double epsilon = sizeof(real) == sizeof(float) ? FLT_EPSILON : 1e4 * DBL_EPSILON;
  return epsilon * (derivative[TEST] + derivative[TRIAL]) * (1 / r + integral->wavenumber) /
         (4 * M_PI * r);
}

/* From slots to functions, in place. */
static void collect_factor(Patch *patch, Columns *factor, int fields, Pool *pool) {
  real *values = factor->fields;
  REAL(patch_collect)(patch, fields, values, factor->stride, values, factor->stride, pool);
  factor->rows = padded(patch->count);
}

ALWAYS_INLINE void store_factor(Assembler *assembler, int component_count, Columns factor, int k,
                                Columns mix, int rank, const real *error) {
  for (size_t first = 0; first < factor.rows; first += STRIP) {
    size_t rows = MIN(STRIP, factor.rows - first);
    Columns values = {assembler->buffers[VALUES], rows, rows};
    for (int o = 0; o < rank; o += MIX_FIELDS / component_count)
      columns_mix(component_count, columns_from(values, component_count, o),
                  MIX_FIELDS / component_count, false,
                  (Columns){factor.fields + first, factor.stride, rows}, k,
                  row_of(mix, component_count, o, 1));
    store_panel(assembler, values, rank, error);
  }
}

static void assemble_low_rank(Assembler *assembler, const Integral *integral, Block *block) {
  Patch *patch = assembler->patch;
  double tolerance = assembler->list->tolerance;
  int component_count = count_components(integral);
  Columns factor[2];
  int k = REAL(compute_aca)(assembler, integral, ACA_FRACTION * tolerance,
                            estimate_rounding_noise(assembler->list, integral, block), factor);
  for (int role = TEST; role <= TRIAL; role++)
    if (patch[role].function && !assembler->scratch.failed)
      collect_factor(&patch[role], &factor[role], k * component_count, &assembler->scratch);
  real *scratch = assembler_buffer(assembler, SMALL, recompress_scratch(k, component_count));
  real *error = assembler_buffer(assembler, ERRORS, k);
  assembler_buffer(assembler, VALUES, (size_t)(k + MIX_FIELDS) * component_count * STRIP);
  if (!reserve_storage(assembler, panels_bound(patch[TEST].count, k, component_count) +
                                      panels_bound(patch[TRIAL].count, k, component_count)))
    return;
  Recompression result = {0};
  if (k > 0)
    result = REAL(recompress)(factor, k, component_count, TRUNCATION_FRACTION * tolerance, scratch);

  block->data = assembler->next;
  block->rank = (uint16_t)panel_columns(result.rank, component_count);
  double column_error =
      ROUNDING_FRACTION * tolerance * result.norm / sqrt(2. * result.rank * component_count);
  for (int role = TRIAL; role >= TEST; role--) {
    real entry_error = (real)(column_error / sqrt(patch[role].count));
    for (int c = 0; c < result.rank; c++)
      error[c] = role == TRIAL ? entry_error : entry_error / result.sigma[c];
    if (component_count == 1)
      store_factor(assembler, 1, factor[role], k, result.mix[role], result.rank, error);
    else
      store_factor(assembler, 2, factor[role], k, result.mix[role], result.rank, error);
  }
}

void REAL(assemble_block)(Assembler *assembler, Block *block) {
  if (!block->low_rank)
    assemble_dense(assembler, block);
  else if (set_patches(assembler, block))
    assemble_low_rank(assembler, &assembler->list->integral[block->domain], block);
  if (block->data)
    block->bytes = (float)(assembler->next - (const char *)block->data);
}
