/* --mode tasks: the workers multiply in OpenMP tasks. The main thread only communicates: it sums
 * each chunk of y over the ranks as soon as that is final, while later blocks are multiplied.
 * The plan (plan/plan.h) has a stage for each chunk. Start with multiply_with_tasks, at the end. */
#include "product/modes.h"

#include <omp.h>

void post_ready_stages(Product *product) {
  ProgressEngine *engine = &product->engine;
  for (const Stage *stage; (stage = get_postable_stage(product));) {
    if (is_library_allreduce(engine->plan, stage)) {
      Allreduce y = begin_allreduce(engine, stage);
      MPI_Iallreduce(y.partial_sums, y.sums, y.count, MPI_DOUBLE, MPI_SUM, engine->comm, y.request);
      record_allreduce(engine, stage);
    } else { /* sends and receives: a hand-written allreduce, or a neighbour exchange */
      start_messages(engine, stage);
    }
  }
}

/* MPI moves data only while it is called, so this thread keeps calling it. */
void run_communication_thread(Product *product) {
  while (has_communication_left(product)) {
    post_ready_stages(product);
    if (!test_messages(&product->engine)) /* MPI_Testsome */
      idle_main_thread(product);
  }
}

/* OpenMP starts tasks in any order, but the first chunk is final early only if the blocks are
 * multiplied in the plan's order. So a task takes its index when it starts. */
bool run_next_task(Product *product) {
  int task = product->next_task++; /* atomic */
  if (task >= product->plan.task_count)
    return false;
  while (!poll_requirements(product, task)) {
    if (omp_get_thread_num() == 0) { /* in polling, or a team of one: it must call MPI too */
      post_ready_stages(product);
      if (is_worker_blocked(product))
        test_messages(&product->engine);
    }
  }
  compute_task(product, task); /* y += A x for a range of blocks, or a copy of rows */
  notify_task_completion(product, task);
  return true;
}

void multiply_with_tasks(Product *product) {
#pragma omp parallel num_threads(product->thread_count)
  {
    /* The last thread creates the tasks, because OpenMP may make their creator run some. */
    if (omp_get_thread_num() == omp_get_num_threads() - 1) {
      for (int i = 0; i < product->plan.task_count; i++) {
#pragma omp task
        run_next_task(product);
      }
#pragma omp taskwait
    }
    if (omp_get_thread_num() == 0)
      run_communication_thread(product);
  }
}
