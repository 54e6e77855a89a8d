#ifndef OUTPUT_TIMELINE_H
#define OUTPUT_TIMELINE_H

#include "base/status.h"

#include <jansson.h>

/* Adds `timeline` to a run's entry in the report: its typical product, in no more detail than a
 * picture can show. Each rank gets at least `threads` tracks, so that an idle thread is seen. */
Status timeline_add(json_t *entry, const minibem_run *run, int threads);

#endif
