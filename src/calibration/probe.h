/* Timing exchanges on their own, with no matrix. */
#ifndef CALIBRATION_PROBE_H
#define CALIBRATION_PROBE_H

#include "minibem_network.h"
#include "runtime/context.h"

/* Returns this rank's seconds. */
typedef double Trial(void *context);

/* This rank's median over a few trials, or over as many as fit into about `budget` seconds. All
 * ranks of `comm` make the same number. */
double measure_median(MPI_Comm comm, Trial *trial, void *context, double budget);

/* One blocking allreduce, as a serialized product runs it. */
Status measure_allreduce(const ParallelContext *context, minibem_algorithm algorithm, int64_t bytes,
                         double *seconds);

Status measure_packing(const ParallelContext *context, minibem_packing_times *times);

/* Sets the rates of adding and reading. */
Status measure_memory_rates(const ParallelContext *context, minibem_network *network);

/* The seconds that each measurement of a calibration may take, unless a few trials need more. */
static const double PROBE_SECONDS = 0.02;

/* Measures and fits the link between rank 0 and `peer`, while the other ranks sleep. */
Status measure_link(const ParallelContext *context, int peer, minibem_link *link);

#endif
