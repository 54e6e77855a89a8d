/* The state of a product, which the modes, the tasks and the scheduling share. */
#ifndef PRODUCT_STATE_H
#define PRODUCT_STATE_H

#include "product/operator.h"
#include "product/progress.h"

/* The rows of each vector that an array holds. They differ only in a neighbour exchange, where a
 * product reads and writes the rank's own rows alone. */
typedef enum { ALL_ROWS, OWN_ROWS } RowSet;

typedef struct {
  const Operator *op;
  Pool pool;
  int thread_count;
  Plan plan;
  ProgressEngine engine;
  TraceBuffer trace;

  void *buffer;                      /* of the plan's messages */
  size_t y_stride;                   /* the distance between the real arrays of `sums` */
  double **sums;                     /* each thread's partial sums of y; zero between products */
  void **scratch;                    /* each thread's, for the storage */
  struct DeviceWorkspace *workspace; /* x and y on a device, or NULL */
  void *reserved;                    /* address space that is kept free for the storage's library */

  /* The current product: */
  RowSet held_rows;
  const double *x;
  double *y;
  atomic_int next_task;
  atomic_int running_count;  /* of tasks, counted only where threads share cores */
  atomic_int *pending_tasks; /* of each stage */
  atomic_int computed_count; /* at least this many leading stages have no pending task */
  atomic_int awaited_count;  /* the stages whose messages a task has been waiting for */
} Product;

/* Runs a task of the plan on the calling thread, records it, and counts it as complete. */
void compute_task(Product *product, int index);

#endif
