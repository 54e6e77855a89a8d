/* A mode decides when the tasks and messages of a plan run. Each is one file in this directory, and
 * one entry of the table in modes.c. */
#ifndef PRODUCT_MODES_H
#define PRODUCT_MODES_H

#include "product/scheduling.h"

typedef struct {
  void (*multiply)(Product *product);
  ModeTraits traits;
} Mode;

/* Indexed by minibem_mode, from MINIBEM_SERIALIZED on. */
extern const Mode modes[];
extern const int mode_count;

void multiply_serialized(Product *product);
void multiply_with_tasks(Product *product);
void multiply_with_polling(Product *product);
void multiply_nonblocking(Product *product);

/* The parts of tasks.c that the other overlapping modes reuse: */

/* Runs the first task that no thread has taken, once it is ready. False if none is left. */
bool run_next_task(Product *product);

/* Starts the communication of each stage whose tasks are complete. Main thread only. */
void post_ready_stages(Product *product);

/* Returns when all messages are complete. Main thread only. */
void run_communication_thread(Product *product);

#endif
