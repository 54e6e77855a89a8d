#include "runtime/checksum.h"

#include "base/types.h"
#include "runtime/context.h"

#include <string.h>

uint64_t update_checksum(uint64_t checksum, const void *data, size_t size) {
  for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, (const char *)data + offset, MIN(sizeof word, size - offset));
    checksum = hash_integer(checksum ^ word);
  }
  return hash_integer(checksum ^ size);
}

Status compare_checksums(MPI_Comm comm, uint64_t checksum, const char *description) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  uint64_t expected = checksum;
  MPI_Bcast(&expected, 1, MPI_UINT64_T, 0, comm);
  if (checksum == expected)
    return synchronize_status(comm, MINIBEM_OK);
  return synchronize_status(
      comm, set_error(MINIBEM_BAD_INPUT,
                      "%s differs between rank 0 and rank %d; every rank must read the same input",
                      description, rank));
}
