#include "storage/selection.h"

#include "storage/packed/packed.h"
#include "storage/storages.h"

#include <stdio.h>

static const double GIB = 1 << 30;

/* Compression is worth its slower assembly once it saves this fraction of the bytes. */
static const double MIN_SAVING = 0.4;

/* The relative rounding error of single-precision entries, at low frequencies. */
static const double SINGLE_ROUNDING = 4e-6;

const Storage *get_storage(const minibem_settings *settings) {
  static const Storage *const storages[] = {[MINIBEM_MATRIX_AUTO] = &compressed_storage,
                                            [MINIBEM_DENSE] = &dense_storage,
                                            [MINIBEM_COMPRESSED] = &compressed_storage,
                                            [MINIBEM_BLAS] = &blas_storage};
  if (settings->strategy.mode == MINIBEM_REFERENCE)
    return &reference_storage;
  return settings->device ? &device_storage : storages[settings->matrix];
}

/* Rounding grows with the phase across the scene, and ACA amplifies it. The exponent range must
 * hold the fourth power of the smallest element, and the square of the largest entry. */
static bool is_single_precision_enough(const BlockList *list) {
  const ClusterTree *trial = list->tree[TRIAL];
  double size = box_diameter(get_scene_box(list));
  double smallest = size;
  for (int64_t first = 0; first < trial->space.count; first += LEAF)
    smallest = fmin(smallest, sqrt(cluster_at(trial, 0, (Index)first)->radius2));
  double wavenumber =
      fmax(list->integral[0].wavenumber, list->integral[list->domain_count - 1].wavenumber);
  bool has_derivative = list->integral->space[TRIAL]->term[NORMAL_DERIVATIVE].functions;
  double rounding = SINGLE_ROUNDING + 1.5e-7 * wavenumber * size;
  if (integral_is_double_layer(list->integral)) /* a small height, over a long distance */
    rounding += 3e-8 * sqrt(trial->space.count);
  return list->tolerance >= rounding && size < 1e7 &&
         smallest > (has_derivative ? fmax(1e-5 * size, 1e-7) : fmax(1e-7 * size, 1e-12));
}

static void set_storage(BlockList *list, const Storage *storage, bool allows_single) {
  list->storage = storage;
  list->symmetric =
      storage->uses_symmetry && list->integral->space[TEST] == list->integral->space[TRIAL];
  list->word_bytes =
      storage->uses_single_precision && allows_single ? sizeof(float) : sizeof(double);
  list->compressed = storage->is_compressed;
  list->undivided = storage->is_serial;
  list->entry_bytes = storage->get_entry_bytes(list);
}

static Status check_fit(const BlockList *list, double bytes, int rank_count, double available) {
  if (list->storage->is_serial)
    rank_count = 1;
  if (list->storage->device) /* which checks its own memory */
    bytes = 0;
  if (bytes < available * rank_count)
    return MINIBEM_OK;
  if (available <= 0)
    return set_error(MINIBEM_NO_RESOURCES,
                     "the vectors alone need %.3g GiB more memory than a rank has; use fewer ranks "
                     "on each node, or fewer right-hand sides",
                     -available / GIB);
  char remedy[64] = ", or try compressed storage";
  if (list->compressed)
    remedy[0] = '\0';
  for (int digits = 2; list->compressed && digits < -log10(list->tolerance); digits++)
    /* The ranks of the blocks and the bits of a value both grow with the digits. */
    if (pow((digits + 1) / (1 - log10(list->tolerance)), 2) * bytes < available * rank_count)
      snprintf(remedy, sizeof remedy, ", or here at tolerance 1e-%d", digits);
  set_error(MINIBEM_NO_RESOURCES,
            "the %s matrix needs about %.3g GiB of memory, and %d rank%s %.3g GiB for it",
            list->storage->name, bytes / GIB, rank_count, rank_count == 1 ? " has" : "s have",
            available * rank_count / GIB);
  if (list->storage->is_serial)
    return set_error(MINIBEM_NO_RESOURCES, "%s; use a coarser mesh or another mode",
                     minibem_message());
  return set_error(MINIBEM_NO_RESOURCES,
                   "%s; it would fit on %.0f ranks with as much memory each%s", minibem_message(),
                   ceil(1.05 * bytes / available), remedy);
}

Status check_memory_limit(BlockList list, const minibem_settings *settings, int rank_count,
                          double available_bytes) {
  list.tolerance = settings->tolerance;
  set_storage(&list, get_storage(settings), list.tolerance >= SINGLE_ROUNDING);
  return list.compressed
             ? MINIBEM_OK
             : check_fit(&list, block_list_dense_bytes(&list), rank_count, available_bytes);
}

Status build_blocks(BlockList *list, const minibem_settings *settings, int rank_count,
                    double available_bytes, Pool *pool) {
  list->tolerance = settings->tolerance;
  set_storage(list, get_storage(settings), is_single_precision_enough(list));
  double dense_bytes = block_list_dense_bytes(list);
  if (!list->compressed) {
    Status status = check_fit(list, dense_bytes, rank_count, available_bytes);
    return status ? status : block_list_build(list, pool);
  }
  Status status = block_list_build(list, pool);
  if (status || settings->matrix == MINIBEM_COMPRESSED ||
      dense_bytes >= available_bytes * rank_count || list->bytes <= (1 - MIN_SAVING) * dense_bytes)
    return status ? status : check_fit(list, list->bytes, rank_count, available_bytes);
  set_storage(list, &dense_storage, list->word_bytes == sizeof(float));
  return block_list_build(list, pool);
}
