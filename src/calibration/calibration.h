#ifndef CALIBRATION_CALIBRATION_H
#define CALIBRATION_CALIBRATION_H

#include "minibem_network.h"
#include "runtime/context.h"

/* The team has at least two ranks. */
Status measure_calibration(const ParallelContext *context, minibem_calibration *calibration);

/* Sets the median errors from the collectives, and `network.invalid` from them. */
void validate_calibration(minibem_calibration *calibration);

#endif
