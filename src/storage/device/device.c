/* Device selection, device memory and copies. */
#include "storage/device/memory.h"
#include "storage/device/tile.h"
#include "storage/storages.h"

#include <dlfcn.h>
#include <stdio.h>

/* A slab holds over 32 of the largest tiles, so at most 3% of it stays unused. */
enum { SLAB_BYTES = 128 << 20 };

/* The stored bytes are at least this fraction of their estimate. */
static const double MIN_SIZE_FRACTION = 0.7;

/* The ranks of a node take its GPUs cyclically. */
static Status select_device(minibem_device kind, int node_rank, int *device) {
  *device = omp_get_initial_device();
  if (kind == MINIBEM_EMULATED)
    return MINIBEM_OK;
  if (!IS_OFFLOAD_BUILD)
    return set_error(MINIBEM_NO_RESOURCES,
                     "this build has no GPU support; rebuild with 'make GPU=1'");
  if (omp_get_num_devices() == 0)
    return set_error(MINIBEM_NO_RESOURCES,
                     "OpenMP finds no GPU; check the driver, CUDA_VISIBLE_DEVICES, and that "
                     "GPU_ARCH was that of the GPU");
  *device = node_rank % omp_get_num_devices();
  int is_host = 1;
#pragma omp target device(*device) map(from : is_host)
  is_host = omp_is_initial_device();
  return is_host
             ? set_error(MINIBEM_NO_RESOURCES,
                         "this build has no code for GPU %d; rebuild with its GPU_ARCH", *device)
             : MINIBEM_OK;
}

/* OpenMP has no such query, so this calls the CUDA driver that the OpenMP runtime has loaded. */
static Status get_name(minibem_device kind, int node_rank, char name[MINIBEM_NAME_SIZE]) {
  int device = 0;
  Status status = select_device(kind, node_rank, &device);
  int (*get_cuda_name)(char *, int, int) = dlsym(RTLD_DEFAULT, "cuDeviceGetName");
  if (status || kind == MINIBEM_EMULATED || !get_cuda_name ||
      get_cuda_name(name, MINIBEM_NAME_SIZE, device))
    snprintf(name, MINIBEM_NAME_SIZE, "%s", kind == MINIBEM_EMULATED ? "emulated" : "GPU");
  return status;
}

static Status report_full_device(const BlockList *list, const char *what, double bytes) {
  return set_error(MINIBEM_NO_RESOURCES,
                   "out of memory on GPU %d: this rank's %s about %.3g GiB; use more GPUs or fewer "
                   "vectors, or increase the tolerance (%g)",
                   list->device_matrix->device, what, bytes / (1 << 30), list->tolerance);
}

/* These two return true on success. */
static bool upload_bytes(int device, void *target, const void *source, size_t bytes) {
  return !copy_between_devices(target, device, source, omp_get_initial_device(), bytes);
}

static bool download_bytes(int device, void *target, const void *source, size_t bytes) {

  return !copy_between_devices(target, omp_get_initial_device(), source, device, bytes);
}

/* Values take whole steps of bits, and so about one bit more than the tolerance needs. */
static double get_entry_bytes(const BlockList *list) {
  return list->component_count *
         fmin((log2(1.5 / list->tolerance) + GUARD_BITS + 1) / 8, list->word_bytes);
}

static double sum_block_bytes(const BlockList *list) {
  double bytes = 0;
  for (Index b = 0; b < list->count; b++)
    bytes += list->blocks[b].bytes;
  return bytes;
}

static Status get_assembly_status(const BlockList *list) {
  return list->device_matrix->has_failed
             ? report_full_device(list, "matrix needs", sum_block_bytes(list))
             : MINIBEM_OK;
}

/* OpenMP cannot tell the free memory, so a trial allocation refuses a matrix before its assembly.
 */
static Status create_matrix(BlockList *list, minibem_device kind, int node_rank, Pool *pool) {
  DeviceMatrix *matrix = list->device_matrix = pool_alloc(pool, 1, sizeof *matrix);
  Status status = matrix ? select_device(kind, node_rank, &matrix->device) : pool_status(pool);
  if (status || !matrix)
    return status;
  void *trial =
      allocate_on_device((size_t)(MIN_SIZE_FRACTION * sum_block_bytes(list)) + 1, matrix->device);
  if (trial)
    matrix->tiles = allocate_on_device(MAX(list->count, 1) * sizeof(Tile), matrix->device);
  matrix->has_failed = !matrix->tiles;
  free_on_device(trial, matrix->device);
  return get_assembly_status(list);
}

static void free_matrix(BlockList *list) {
  DeviceMatrix *matrix = list->device_matrix;
  if (!matrix->tiles)
    return;
  for (Index slab = 0; slab < matrix->slab_count; slab++)
    free_on_device(matrix->slabs[slab], matrix->device);
  free_on_device(matrix->tiles, matrix->device);
  pool_free(&matrix->pool);
}

static void *allocate_from_slab(DeviceMatrix *matrix, size_t bytes) {
  if (matrix->slab_count == 0 || matrix->slab_used_bytes + bytes > SLAB_BYTES) {
    char **slabs =
        pool_reserve(&matrix->pool, matrix->slabs, matrix->slab_count + 1, sizeof *slabs);
    if (!slabs)
      return NULL;
    matrix->slabs = slabs;
    if (!(slabs[matrix->slab_count] = allocate_on_device(SLAB_BYTES, matrix->device)))
      return NULL;
    matrix->slab_count++;
    matrix->slab_used_bytes = 0;
  }
  matrix->slab_used_bytes += bytes;
  return matrix->slabs[matrix->slab_count - 1] + matrix->slab_used_bytes - bytes;
}

void upload_tile(DeviceMatrix *matrix, Index index, Tile tile, const void *data, size_t bytes) {
  void *address = NULL;
#pragma omp critical(minibem_device_slab)
  address = allocate_from_slab(matrix, bytes);
  tile.data = address;
  if (!address || !upload_bytes(matrix->device, address, data, bytes) ||
      !upload_bytes(matrix->device, matrix->tiles + index, &tile, sizeof tile))
    matrix->has_failed = true;
}

static Status create_workspace(DeviceWorkspace **created, const BlockList *list, int vector_count,
                               Pool *pool) {
  DeviceWorkspace *workspace = *created = pool_alloc(pool, 1, sizeof *workspace);
  if (!workspace)
    return pool_status(pool);
  int device = list->device_matrix->device;
  size_t x_bytes = get_input_offset(list, vector_count);
  size_t y_bytes = get_result_offset(list, vector_count) * sizeof(double);
  *workspace = (DeviceWorkspace){list, allocate_on_device(x_bytes, device),
                                 allocate_on_device(y_bytes, device),
                                 allocate_page_locked(MAX(x_bytes, y_bytes), device), false};
  if (!workspace->x || !workspace->y || !workspace->staging)
    return report_full_device(list, "vectors need", (double)(x_bytes + y_bytes));
  memset(workspace->staging, 0, MAX(x_bytes, y_bytes));
  if (upload_bytes(device, workspace->x, workspace->staging, x_bytes) &&
      upload_bytes(device, workspace->y, workspace->staging, y_bytes))
    return MINIBEM_OK;
  return set_error(MINIBEM_NO_RESOURCES, "cannot copy vectors to GPU %d", device);
}

static void free_workspace(DeviceWorkspace *workspace) {
  free_on_device(workspace->x, workspace->list->device_matrix->device);
  free_on_device(workspace->y, workspace->list->device_matrix->device);
  if (workspace->staging)
    free_page_locked(workspace->staging, workspace->list->device_matrix->device);
}

static void upload_vectors(DeviceWorkspace *workspace, IndexRange vectors, const void *x) {
  const BlockList *list = workspace->list;
  workspace->has_failed |= !upload_bytes(
      list->device_matrix->device, (char *)workspace->x + get_input_offset(list, vectors.first), x,
      get_input_offset(list, vectors.count));
}

/* It uses copies only: a kernel that transposed or cleared y would compete with a running product.
 * `rows` starts at a multiple of LEAF. */
static void download_results(DeviceWorkspace *workspace, IndexRange rows, IndexRange vectors,
                             double *results) {
  const BlockList *list = workspace->list;
  int device = list->device_matrix->device;
  size_t width = (size_t)vectors.count * list->component_count;
  size_t bytes = padded(rows.count) * width * sizeof(double);
  double *y = workspace->y + get_result_offset(list, vectors.first) +
              get_result_index(rows.first, 0, width);
  double *staging = workspace->staging;
  workspace->has_failed |= !download_bytes(device, staging, y, bytes);
  for (Index row = 0; row < rows.count; row++)
    for (size_t array = 0; array < width; array++)
      *results++ = workspace->has_failed ? NAN : staging[get_result_index(row, array, width)];
  workspace->has_failed |= !upload_bytes(device, y, memset(staging, 0, bytes), bytes);
}

static void assemble_block(Assembler *assembler, Block *block) {
  if (!assembler->list->device_matrix->has_failed)
    IN_PRECISION(assembler->list, assemble_tile)(assembler, block);
}

static void multiply_blocks(const BlockList *list, Index first, Index count,
                            const Operands *operands) {
  IN_PRECISION(list, multiply_tiles)
  (operands->workspace, (IndexRange){first, count},
   (IndexRange){operands->first_vector, operands->vector_count});
}

static const DeviceOperations operations = {get_name,       create_matrix,    get_assembly_status,
                                            free_matrix,    create_workspace, free_workspace,
                                            upload_vectors, download_results};

const Storage device_storage = {.name = "device",
                                .kind = MINIBEM_DENSE,
                                .uses_symmetry = true,
                                .uses_single_precision = true,
                                .get_entry_bytes = get_entry_bytes,
                                .assemble_block = assemble_block,
                                .multiply_blocks = multiply_blocks,
                                .device = &operations};
