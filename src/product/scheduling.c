#include "product/scheduling.h"

#include <omp.h>
#include <sched.h>

static bool shares_cores(const Product *product) {
  return product->thread_count > product->plan.core_count;
}

static bool has_unstarted_tasks(const Product *product) {
  return product->next_task < product->plan.task_count;
}

static bool is_main_dedicated(const Product *product) {
  return product->plan.worker_count < product->thread_count;
}

/* `computed_count` only saves time, so a thread may overwrite it with an older value. */
static bool are_stages_computed(Product *product, int stage_count) {
  int count = product->computed_count;
  while (count < stage_count && product->pending_tasks[count] == 0)
    product->computed_count = ++count;
  return count >= stage_count;
}

static bool are_requirements_met(Product *product, const Stage *stage) {
  return are_stages_computed(product, stage->required_computed) &&
         product->engine.received_count >= stage->required_received;
}

const Stage *get_postable_stage(Product *product) {
  int index = product->engine.next_stage;
  const Stage *stage = &product->plan.stages[index];
  bool is_ready = index < product->plan.stage_count && product->pending_tasks[index] == 0 &&
                  are_requirements_met(product, stage);
  return is_ready ? stage : NULL;
}

bool has_communication_left(const Product *product) {
  return product->engine.received_count < product->plan.stage_count ||
         (is_main_dedicated(product) && has_unstarted_tasks(product));
}

void idle_main_thread(Product *product) {
  if (!shares_cores(product) || get_postable_stage(product))
    return;
  bool workers_can_run = is_worker_blocked(product)
                             ? product->running_count > 0
                             : !are_stages_computed(product, product->plan.stage_count);
  if (workers_can_run)
    sleep_until_next_poll(&product->engine);
  else if (product->plan.core_count < 1) /* another rank needs the core */
    sched_yield();
}

bool poll_requirements(Product *product, int task) {
  const Stage *stage = &product->plan.stages[product->plan.tasks[task].stage];
  unsigned epoch = product->engine.progress.epoch;
  if (are_requirements_met(product, stage)) {
    if (shares_cores(product))
      product->running_count++;
    return true;
  }
  if (product->awaited_count < stage->required_received)
    product->awaited_count = stage->required_received;
  if (omp_get_thread_num() != 0 && shares_cores(product)) {
    wake_engine(&product->engine);
    wait_for_event(&product->engine.progress, epoch);
  } else if (omp_get_thread_num() == 0 &&
             (is_worker_blocked(product) ||
              !are_stages_computed(product, stage->required_computed))) {
    idle_main_thread(product);
  }
  return false;
}

bool is_thread_surplus(const Product *product) {
  return product->plan.message_count > 0 &&
         omp_get_thread_num() >= count_concurrent_workers(&product->plan);
}

/* A worker yields its core to a dedicated thread that has a stage to post. */
void notify_task_completion(Product *product, int task) {
  if (!shares_cores(product))
    return;
  EventCount *progress = &product->engine.progress;
  product->running_count--;
  if (product->pending_tasks[product->plan.tasks[task].stage] == 0)
    signal_event(progress);
  if (omp_get_thread_num() == 0)
    return;
  unsigned epoch = progress->epoch;
  bool should_yield = is_main_dedicated(product) && get_postable_stage(product);
  if (should_yield || !has_unstarted_tasks(product) || !is_main_dedicated(product))
    wake_engine(&product->engine);
  if (should_yield)
    wait_for_event(progress, epoch);
}
