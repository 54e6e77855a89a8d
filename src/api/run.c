#include "api/run.h"

#include <math.h>
#include <stdlib.h>

minibem_status minibem_layout_get(MPI_Comm comm, minibem_layout *layout) {
  ParallelContext context;
  Status status = create_context(&context, comm);
  if (status)
    return status;
  *layout = context.layout;
  free_context(&context);
  return MINIBEM_OK;
}

minibem_settings minibem_settings_default(void) {
  return (minibem_settings){
      .tolerance = 1e-5, .accuracy = 1e-3, .max_iterations = 1000, .precondition = true};
}

Status initialize_runs(minibem_run *runs, int count) {
  Status status = MINIBEM_OK;
  for (minibem_run *run = runs; run < runs + count; run++) {
    *run = (minibem_run){.matrix_error = NAN,
                         .residual = NAN,
                         .difference = NAN,
                         .discretisation_error = NAN,
                         .seconds = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN,
                                     NAN, NAN, .descheduled = NAN},
                         .rating = NAN,
                         .overlap = NAN,
                         .overlap_uncertainty = NAN,
                         .checksum = {NAN, NAN, NAN, NAN},
                         .efficiency = {NAN, NAN, NAN, NAN, NAN, NAN, .between_threads = NAN},
                         .storage = calloc(1, sizeof(Pool))};
    if (!run->storage)
      status = set_error(MINIBEM_NO_RESOURCES, "out of memory");
  }
  return status;
}

void *create_handle(ParallelContext *context, size_t bytes) {
  ParallelContext *handle = calloc(1, bytes);
  if (handle)
    *handle = *context;
  if (!synchronize_status(context->comm,
                          handle ? MINIBEM_OK : set_error(MINIBEM_NO_RESOURCES, "out of memory")))
    return handle;
  free(handle);
  free_context(context);
  return NULL;
}

void minibem_run_free(minibem_run *run) {
  if (run->storage)
    pool_free(run->storage);
  free(run->storage);
  *run = (minibem_run){0};
}
