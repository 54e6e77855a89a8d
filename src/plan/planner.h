/* Appends tasks, messages and stages to a plan. After the pool has failed, nothing is appended. */
#ifndef PLAN_PLANNER_H
#define PLAN_PLANNER_H

#include "plan/plan.h"

typedef struct {
  Plan *plan;
  const LocalMatrix *matrix;
  Pool *pool;
  double task_bytes; /* of the matrix, in one task */
} Planner;

void add_task(const Planner *planner, Task task);
void add_message(const Planner *planner, Message message);

/* Splits a task on many rows into several. */
void add_row_tasks(const Planner *planner, Task task);

/* Adds tasks of `task_bytes` for a range of the blocks or, by `kind`, of the factor slices. */
void add_block_tasks(const Planner *planner, TaskKind kind, Index first, Index end);

/* With packing by threads, makes the messages of that kind contiguous, and adds their copies. */
void add_packing_tasks(const Planner *planner, MessageKind kind);

/* Makes a stage of all that was added since the last one, if anything was. Returns the number of
 * stages so far, which later stages name as their requirement. */
int add_stage(const Planner *planner, int required_computed, int required_received);

/* Returns the offset of `length` more values in the buffer. */
int64_t reserve_buffer(const Planner *planner, int64_t length);

/* Adds the messages that sum `count` values over the ranks, and leave the result at `offset`. The
 * values start at get_partial_offset. `spare_offset` is that of as many unused values. */
void add_allreduce(const Planner *planner, int64_t offset, int64_t spare_offset, int64_t count,
                   int tag);

/* MPI_IN_PLACE would make Open MPI's MPI_Iallreduce choose a slower algorithm. */
static inline int64_t get_partial_offset(const Plan *plan, int64_t offset, int64_t spare_offset) {
  return plan->strategy.algorithm == MINIBEM_LIBRARY ? spare_offset : offset;
}

/* The two exchanges. `loaded` is the number of stages after which x is in the buffer. */
void plan_allreduce(const Planner *planner, int loaded);
void plan_neighbor(const Planner *planner, int loaded);

#endif
