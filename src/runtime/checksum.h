/* Detects ranks that were given different input. */
#ifndef RUNTIME_CHECKSUM_H
#define RUNTIME_CHECKSUM_H

#include "base/status.h"

#include <stddef.h>

/* Returns `checksum`, which starts at 0, extended by `size` bytes. */
uint64_t update_checksum(uint64_t checksum, const void *data, size_t size);

/* Collective. MINIBEM_BAD_INPUT on every rank unless all pass the checksum of rank 0. The message
 * names `description`, such as "the mesh", and the first rank that differs. */
Status compare_checksums(MPI_Comm comm, uint64_t checksum, const char *description);

#endif
