#ifndef DRIVER_BENCHMARK_H
#define DRIVER_BENCHMARK_H

#include "physics/discretization.h"

/* Fills one run for each of the benchmark's strategies. */
Status run_benchmark(Discretization *bem, const minibem_benchmark *benchmark, minibem_run *runs);

#endif
