/* --device gpu: dense blocks in the memory of an OpenMP target device. Each operation blocks only
 * the calling thread. */
#ifndef STORAGE_DEVICE_STATE_H
#define STORAGE_DEVICE_STATE_H

#include "matrix/storage.h"

#include <stdatomic.h>

typedef struct DeviceMatrix {
  int device;         /* OpenMP's number; omp_get_initial_device() runs the same code on the host */
  struct Tile *tiles; /* device array, parallel to the list's blocks */
  char **slabs;       /* host array of the device allocations that hold the tiles' data */
  Index slab_count;
  size_t slab_used_bytes; /* of the last slab */
  Pool pool;
  atomic_bool has_failed; /* an allocation or a copy, during assembly */
} DeviceMatrix;

/* The operands of y += A x. y is zero between products. */
typedef struct DeviceWorkspace {
  const BlockList *list;
  void *x;         /* device array */
  double *y;       /* device array; see get_result_index */
  double *staging; /* page-locked host array that holds x or y */
  bool has_failed; /* a copy */
} DeviceWorkspace;

void assemble_tile_single(Assembler *assembler, Block *block);
void assemble_tile_double(Assembler *assembler, Block *block);
void multiply_tiles_single(const DeviceWorkspace *workspace, IndexRange blocks, IndexRange vectors);
void multiply_tiles_double(const DeviceWorkspace *workspace, IndexRange blocks, IndexRange vectors);

#endif
