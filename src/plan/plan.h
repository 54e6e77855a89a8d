/* One rank's part of a product, as a list of stages. A stage is a range of compute tasks, followed
 * by at most one communication. The modes execute a plan, and the replay simulates one. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/local_matrix.h"

/* All messages use one buffer. It starts with x, as one array of `x_stride` values for each real
 * component of each vector. Results are stored in it by rows, with a row's values adjacent. Every
 * thread accumulates into partial sums of its own. */
typedef enum {
  TASK_MULTIPLY,   /* blocks times x, into the thread's sums */
  TASK_PROJECT,    /* factor slices times x, into coefficients */
  TASK_EXPAND,     /* factor slices times coefficients, into the thread's sums */
  TASK_LOAD,       /* rows of the caller's x, into the buffer */
  TASK_REDUCE,     /* rows of all threads' sums, into the buffer */
  TASK_ACCUMULATE, /* rows of the buffer, into the thread's sums */
  TASK_STORE,      /* rows of the buffer, into the caller's y */
  TASK_FINISH,     /* rows of all threads' sums, into the caller's y */
  TASK_PACK,       /* scattered ranges of the buffer, into one range */
  TASK_UNPACK      /* the reverse */
} TaskKind;

typedef struct {
  TaskKind kind;
  int first_vector, vector_count;
  int64_t first, count; /* its blocks, slices, rows or ranges */
  int64_t offset;       /* in the buffer */
  int stage;
} Task;

typedef enum {
  MESSAGE_SEND,
  MESSAGE_RECEIVE,
  MESSAGE_ALLREDUCE,
  MESSAGE_UPLOAD,  /* vectors of x, to a device */
  MESSAGE_DOWNLOAD /* rows of y, from a device */
} MessageKind;

typedef struct {
  MessageKind kind;
  int64_t offset, count;        /* in the buffer */
  int64_t sum_offset;           /* of an allreduce's result, or of what a receive is added to */
  bool accumulates;             /* a receive is added to the values at `sum_offset` */
  bool is_preposted;            /* a receive is posted at the start of the product */
  int first_range, range_count; /* in Plan.ranges, instead of `offset`, if it is scattered */
  int peer, tag;
  int step; /* it is posted when its stage's messages of earlier steps are complete */
  int stage;
  IndexRange rows, vectors; /* of a copy */
} Message;

typedef struct {
  int64_t offset, count;
} Range;

/* Stages start in order, and so do their communications. Before a stage starts, the tasks of the
 * first `required_computed` stages and the messages of the first `required_received` must be
 * complete. The tasks of one stage are independent. */
typedef struct {
  int first_task, end_task;
  int first_message, end_message;
  int required_computed, required_received;
} Stage;

/* The properties of a mode that the planner and the replay need. */
typedef struct {
  bool overlaps;         /* otherwise a stage starts only when all earlier ones are complete */
  bool progresses;       /* MPI is called while tasks run */
  bool dedicates_thread; /* on several ranks, the main thread runs no task */
} ModeTraits;

typedef struct {
  /* Set by the caller of build_plan: */
  minibem_strategy strategy; /* with no choice left open */
  ModeTraits traits;
  bool uses_device;
  int vector_count;
  int thread_count;
  int worker_count;  /* the threads that run tasks */
  double core_count; /* that the rank can use at once */

  int stage_count, task_count, message_count, range_count;
  Stage *stages;
  Task *tasks;
  Message *messages;
  Range *ranges;
  int value_bytes;            /* in the buffer */
  int64_t buffer_length;      /* in values */
  int64_t x_stride;           /* in the matrix's working precision */
  int64_t coefficient_offset; /* of the factor slices' coefficients */
} Plan;

/* Arrays a power of two apart would compete for the same sets of the cache. */
enum { ARRAY_PADDING = 5 * LEAF };

/* A pure function of its arguments. The exchange is that of the matrix's partition. */
Status build_plan(Plan *plan, const LocalMatrix *matrix, Pool *pool);

/* A serialized plan without one of its parts times the other alone. */
typedef enum { NO_PART, COMPUTATION, COMMUNICATION } ProductPart;
void remove_part(Plan *plan, ProductPart removed);

/* What is sent to other ranks. A library's allreduce counts as one message, of the fewest bytes
 * that an algorithm can send. */
void count_traffic(const Plan *plan, int rank, int rank_count, double *bytes,
                   double *message_count);

/* The workers that can run at once. */
static inline int count_concurrent_workers(const Plan *plan) {
  return (int)ceil(fmin(plan->worker_count, plan->core_count));
}

/* Where ranks share cores, the factor by which a task's wall time exceeds its processor time. */
static inline double get_core_slowdown(const Plan *plan) {
  return fmax(1, count_concurrent_workers(plan) / plan->core_count);
}

/* The time of a pass over a matrix for `width` real vectors, relative to one. It is a fit, in which
 * reading and decoding the matrix is the constant term. */
static inline double get_pass_cost(int width) { return 0.6 + 0.4 * width; }

static inline bool is_device_copy(const Message *message) {
  return message->kind >= MESSAGE_UPLOAD;
}

static inline bool has_messages(const Stage *stage) {
  return stage->first_message < stage->end_message;
}

static inline bool is_library_allreduce(const Plan *plan, const Stage *stage) {
  return has_messages(stage) && plan->messages[stage->end_message - 1].kind == MESSAGE_ALLREDUCE;
}

/* The end of the step that starts at message `first`. */
static inline int find_step_end(const Plan *plan, const Stage *stage, int first) {
  int end = first;
  while (end < stage->end_message && plan->messages[end].step == plan->messages[first].step)
    end++;
  return end;
}

#endif
