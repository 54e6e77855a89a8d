/* Progress of long phases on standard output: one line that updates itself on a terminal, a few
 * plain lines in a log, and nothing for a short phase. */
#ifndef OUTPUT_PROGRESS_H
#define OUTPUT_PROGRESS_H

#include <stdbool.h>

/* A zeroed Progress is ready for use. */
typedef struct {
  char phase[64];
  double start, shown_at, shown_done;
  bool line_open;
} Progress;

/* The callback for minibem_settings; `context` is a Progress. */
void progress_show(void *context, const char *phase, double done);

/* Erases the updating line, which a phase that failed may have left. */
void progress_clear(Progress *progress);

#endif
