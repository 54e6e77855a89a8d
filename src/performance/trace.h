/* The wall times of one rank's tasks, messages and MPI calls in a series of products. */
#ifndef PERFORMANCE_TRACE_H
#define PERFORMANCE_TRACE_H

#include "base/clock.h"
#include "plan/plan.h"

typedef struct {
  double start, end;
  int thread;
} Interval;

static inline double get_duration(Interval interval) { return interval.end - interval.start; }

enum { MAX_RECORDED_CALLS = 2048, MAX_RECORDED_PRODUCTS = 256 };

/* Each interval is written by one thread, so nothing is locked. */
typedef struct {
  Interval product;
  int call_count;
  Interval calls[MAX_RECORDED_CALLS]; /* the main thread inside MPI; further calls are dropped */
  Interval intervals[]; /* of each task and each message; then each thread's processor clock */
} ProductTrace;

/* Records the first `capacity` products, and of the others only their times. */
typedef struct {
  double start_time; /* the origin of all recorded times */
  int capacity, product_count;
  double total_seconds; /* inside all products */
  Pool pool;
  double *seconds; /* of each product, in `pool` */
  size_t product_bytes;
  char *products; /* capacity + 1: every product beyond the capacity overwrites the last */
  ProductTrace *current;
  int first_clock_interval, thread_count;
  clockid_t *thread_clocks; /* of the threads that last ran a task; 0 if none has */
} TraceBuffer;

/* `own_count` is the plan's tasks and messages. `max_count` is the most intervals of any rank, so
 * that all ranks record the same products. */
void create_trace(TraceBuffer *trace, int own_count, int max_count, int thread_count, Pool *pool);
void clear_trace(TraceBuffer *trace);
void begin_product_trace(TraceBuffer *trace);
void end_product_trace(TraceBuffer *trace);

/* Records a task of the calling thread that ends now. */
void record_task(const TraceBuffer *trace, int task, double start);

/* Records a call that ends now. */
void record_mpi_call(const TraceBuffer *trace, double start);

static inline double get_trace_time(const TraceBuffer *trace) {
  return wall_time() - trace->start_time;
}

static inline ProductTrace *get_product_trace(const TraceBuffer *trace, int product) {
  return (ProductTrace *)(trace->products + MIN(product, trace->capacity) * trace->product_bytes);
}

/* Appends one rank's trace of one product to the run's events. */
Status append_events(minibem_run *run, const Plan *plan, const ProductTrace *trace, int product,
                     int rank);

#endif
