/* The dependences of the overlapping modes, and how their threads wait.
 *
 * A thread with a core of its own spins. Threads that share cores sleep instead: spinning would
 * take the core from a worker, and sched_yield would give a whole time slice to any other program.
 */
#ifndef PRODUCT_SCHEDULING_H
#define PRODUCT_SCHEDULING_H

#include "product/state.h"

/* Whether the stages that `task` requires are complete. If not, it may first sleep for a change. */
bool poll_requirements(Product *product, int task);

/* In a mode without a dedicated thread, those beyond the rank's cores take no task: they would gain
 * nothing, and would keep the main thread from its polls for whole time slices. */
bool is_thread_surplus(const Product *product);

/* Wakes the threads that may be waiting for a task that has just been computed. */
void notify_task_completion(Product *product, int task);

/* The next stage that has messages, if its tasks are complete; otherwise NULL. */
const Stage *get_postable_stage(Product *product);

/* Whether a task waits for a message. */
static inline bool is_worker_blocked(const Product *product) {
  return product->engine.received_count < product->awaited_count;
}

/* A dedicated thread also stays until every task has started, so that OpenMP gives it none. */
bool has_communication_left(const Product *product);

/* While a worker needs its core, the main thread sleeps until the next poll or until it is woken.
 */
void idle_main_thread(Product *product);

#endif
