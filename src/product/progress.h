/* Posts a plan's messages, tests them, and records their times. Only the main thread calls these
 * functions, apart from wake_engine, so MPI_THREAD_FUNNELED is enough. */
#ifndef PRODUCT_PROGRESS_H
#define PRODUCT_PROGRESS_H

#include "base/event_count.h"
#include "performance/trace.h"
#include "runtime/context.h"

#include <semaphore.h>
#include <stdatomic.h>

/* A poll costs a few microseconds, and a wake-up more. */
static const double POLL_SECONDS = 300 * 1e-6;

typedef struct {
  const Plan *plan;
  char *buffer;
  TraceBuffer *trace;
  const DeviceOperations *device; /* and its workspace, if the plan has copies */
  struct DeviceWorkspace *workspace;
  MPI_Comm comm;
  MPI_Request *persistent; /* of each send and receive */

  atomic_int next_stage;     /* the first that has messages and has not been posted */
  atomic_int received_count; /* the leading stages whose messages are all complete */
  EventCount progress;       /* signalled when either changes */
  struct StageProgress {
    int next_message, pending_count;
  } * stages;

  /* The messages in flight: */
  int active_count;
  MPI_Request *requests;
  int *active_messages, *completed_slots;
  MPI_Status *statuses; /* never read: GCC warns about MPICH's MPI_STATUSES_IGNORE */

  sem_t wake_up;
  double call_start, last_poll, poll_interval, max_poll_interval;
} ProgressEngine;

static inline void *get_address(const ProgressEngine *engine, int64_t offset) {
  return engine->buffer + offset * engine->plan->value_bytes;
}

/* Both are collective. The caller sets the members from `buffer` to `workspace`, and zeroes the
 * rest. */
Status create_engine(ProgressEngine *engine, const ParallelContext *context, const Plan *plan,
                     Pool *pool);
void free_engine(ProgressEngine *engine);

/* Starts a product, and posts the receives of a neighbour exchange. */
void reset_engine(ProgressEngine *engine);

/* The arguments of a stage's MPI_Allreduce or MPI_Iallreduce. */
typedef struct {
  const double *partial_sums;
  double *sums;
  int count;
  MPI_Request *request;
} Allreduce;

/* These enclose that call, and do not wait. If it has set no request, the allreduce is complete. */
Allreduce begin_allreduce(ProgressEngine *engine, const Stage *stage);
void record_allreduce(ProgressEngine *engine, const Stage *stage);

/* Starts the first step of a stage's sends and receives. The next two start its later steps.
 * A copy to or from a device is complete on return. */
void start_messages(ProgressEngine *engine, const Stage *stage);
void wait_for_messages(ProgressEngine *engine, const Stage *stage);

/* Tests all messages in flight. True if any has completed. */
bool test_messages(ProgressEngine *engine);

/* Whether a message in flight has not been tested yet, or not for POLL_SECONDS. */
bool is_poll_due(const ProgressEngine *engine);

/* Returns after `poll_interval`, or when another thread calls wake_engine. */
void sleep_until_next_poll(ProgressEngine *engine);
static inline void wake_engine(ProgressEngine *engine) { sem_post(&engine->wake_up); }

#endif
