/* The launch, and the collectives of the program. Without MPI, the collectives do nothing. */
#ifndef CLI_WORLD_H
#define CLI_WORLD_H

#include "base/status.h"

#include <stddef.h>

/* Initializes MPI if `needs_mpi`; otherwise the rank is the one that the launcher has assigned.
 * MINIBEM_BAD_INPUT if MPI does not connect the processes that the launcher has started. */
Status initialize_world(bool needs_mpi);

/* No rank returns before all have called: a launcher kills the rest when one exits with an error.
 */
void finalize_world(void);

bool is_root_rank(void);

/* synchronize_status over all ranks. After it has returned an error, later calls return that error
 * without communication, so ranks that fail at different steps do not deadlock. */
Status synchronize_world(Status status);

/* From rank 0; fewer than 2^31 bytes. */
void broadcast_from_root(void *data, size_t bytes);

/* Collective. Returns the error of a rank whose `status` is one, or else MINIBEM_BAD_INPUT if
 * `checksum` differs between ranks. `description` names what it covers. */
Status check_consistency(Status status, uint64_t checksum, const char *description);

#endif
