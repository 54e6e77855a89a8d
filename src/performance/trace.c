#include "performance/trace.h"

#include <omp.h>
#include <pthread.h>

enum { MAX_TRACE_BYTES = 16 << 20 };

/* Calls with a shorter gap between them are recorded as one. */
static const double MIN_CALL_GAP = 2e-6;

void create_trace(TraceBuffer *trace, int own_count, int max_count, int thread_count, Pool *pool) {
  size_t bytes = sizeof(ProductTrace) + max_count * sizeof(Interval);
  int capacity = (int)MAX(1, MIN(MAX_TRACE_BYTES / bytes, MAX_RECORDED_PRODUCTS));
  *trace = (TraceBuffer){.capacity = capacity,
                         .product_bytes = bytes,
                         .first_clock_interval = own_count,
                         thread_count,
                         pool_alloc(pool, thread_count, sizeof(clockid_t))};
  trace->products = pool_alloc(pool, capacity + 1, bytes);
}

void clear_trace(TraceBuffer *trace) {
  trace->start_time = wall_time();
  trace->total_seconds = trace->product_count = 0;
}

/* Each reading is a system call, so they lie outside the product's own interval. */
static void read_thread_clocks(const TraceBuffer *trace, bool is_end) {
  Interval *readings = trace->current->intervals + trace->first_clock_interval;
  for (int t = 0; t < trace->thread_count && trace->product_count < trace->capacity; t++) {
    clockid_t clock = t == 0 ? CLOCK_THREAD_CPUTIME_ID : trace->thread_clocks[t];
    *(is_end ? &readings[t].end : &readings[t].start) = clock ? clock_seconds(clock) : 0;
  }
}

void begin_product_trace(TraceBuffer *trace) {
  trace->current = get_product_trace(trace, trace->product_count);
  trace->current->call_count = 0;
  read_thread_clocks(trace, false);
  trace->current->product.start = get_trace_time(trace);
}

void end_product_trace(TraceBuffer *trace) {
  trace->current->product.end = get_trace_time(trace);
  trace->total_seconds += get_duration(trace->current->product);
  read_thread_clocks(trace, true);
  int count = trace->product_count++;
  POOL_APPEND(&trace->pool, trace->seconds, count, get_duration(trace->current->product));
}

void record_task(const TraceBuffer *trace, int task, double start) {
  int thread = omp_get_thread_num();
  trace->current->intervals[task] = (Interval){start, get_trace_time(trace), thread};
  clockid_t clock = 0;
  pthread_getcpuclockid(pthread_self(), &clock);
  if (trace->thread_clocks[thread] != clock)
    trace->thread_clocks[thread] = clock;
}

void record_mpi_call(const TraceBuffer *trace, double start) {
  ProductTrace *product = trace->current;
  int count = product->call_count;
  if (count > 0 && start - product->calls[count - 1].end < MIN_CALL_GAP)
    product->calls[count - 1].end = get_trace_time(trace);
  else if (count < MAX_RECORDED_CALLS)
    product->calls[product->call_count++] = (Interval){start, get_trace_time(trace), 0};
}
