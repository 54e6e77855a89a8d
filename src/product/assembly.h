#ifndef PRODUCT_ASSEMBLY_H
#define PRODUCT_ASSEMBLY_H

#include "matrix/storage.h"

#include <stdatomic.h>

typedef struct {
  BlockList *list;
  int thread_count;
  const minibem_settings *settings; /* whose progress callback is called, or NULL */
  const char *phase;
  double total_work;
  double max_bytes; /* beyond this, assembly stops before the system kills the process */
  _Atomic int64_t stored_bytes, done_work;
} Assembly;

/* Assembles the blocks from `first` to `end` - 1, into one pool for each thread. Not collective. */
Status assemble_blocks(Assembly *assembly, Index first, Index end, Pool *block_pools);

void report_assembly(const Assembly *assembly, double done_fraction);

#endif
