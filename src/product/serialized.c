/* --mode serialized: all threads multiply, and then all wait while the main thread sums the result
 * over the ranks. A stage of the plan (plan/plan.h) is independent tasks and then at most one
 * communication. With an allreduce the stages are: load x; multiply every block; add the threads'
 * sums, and communicate; store y. */
#include "product/modes.h"

static void communicate_blocking(ProgressEngine *engine, const Stage *stage) {
  if (is_library_allreduce(engine->plan, stage)) {
    Allreduce y = begin_allreduce(engine, stage);
    MPI_Allreduce(y.partial_sums, y.sums, y.count, MPI_DOUBLE, MPI_SUM, engine->comm);
    record_allreduce(engine, stage);
  } else { /* sends and receives: a hand-written allreduce, or a neighbour exchange */
    start_messages(engine, stage);
    wait_for_messages(engine, stage);
  }
}

void multiply_serialized(Product *product) {
  const Plan *plan = &product->plan;
#pragma omp parallel num_threads(product->thread_count)
  for (const Stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++) {
#pragma omp for schedule(dynamic)
    for (int task = stage->first_task; task < stage->end_task; task++)
      compute_task(product, task); /* y += A x for a range of blocks, or a copy of rows */

    if (has_messages(stage)) {
#pragma omp master
      communicate_blocking(&product->engine, stage);
#pragma omp barrier /* the cores idle here for as long as the network takes */
    }
  }
}
