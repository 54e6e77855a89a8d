#ifndef API_RUN_H
#define API_RUN_H

#include "runtime/context.h"

/* Clears the runs, and gives each its storage. Not collective. */
Status initialize_runs(minibem_run *runs, int count);

/* Returns zeroed memory that starts with a copy of `context`. If any rank has no memory, it frees
 * the context and returns NULL on every rank. */
void *create_handle(ParallelContext *context, size_t bytes);

#endif
