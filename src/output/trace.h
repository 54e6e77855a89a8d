#ifndef OUTPUT_TRACE_H
#define OUTPUT_TRACE_H

#include "output/results.h"

#include "base/status.h"

/* Writes every event in the trace-event format that Perfetto reads: a process for each run and
 * rank, a track for each thread, and the messages as asynchronous events. */
Status trace_write(const char *path, const Results *results);

#endif
