#ifndef PERFORMANCE_OVERLAP_H
#define PERFORMANCE_OVERLAP_H

#include "minibem.h"

/* Sets the run's overlap, its uncertainty, and the medians of the two parts, from the seconds of
 * `count` rounds. `scratch` holds `count` values. */
void compute_overlap(const double *product, const double *compute_only,
                     const double *communication_only, int count, double *scratch,
                     minibem_run *run);

#endif
