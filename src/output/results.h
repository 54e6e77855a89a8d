/* What `solve` or `bench` was asked and what it found: the input of every kind of output. */
#ifndef OUTPUT_RESULTS_H
#define OUTPUT_RESULTS_H

#include "minibem.h"

#include <complex.h>
#include <jansson.h>

#define TIME_DEPENDENCE "exp(-i omega t)"

typedef struct {
  double frequency, wavenumber; /* 0 for Laplace */
  minibem_matrix matrix;
  minibem_strategy strategy;
  const char *failure; /* why the run is not valid, or NULL */
  bool abandoned;      /* the run failed before it had any results */
} Request;

typedef struct {
  const char *command;
  json_t *options;
  minibem_layout layout;
  char (*hosts)[MPI_MAX_PROCESSOR_NAME]; /* [rank], on rank 0 */
  const char *mesh_name;
  minibem_mesh_info mesh;
  double reading_seconds;
  const minibem_problem *problem; /* NULL in `bench` */
  const double *group_areas;      /* `hard` only */
  const char *input_checksum;     /* sweeps only: identifies the options and the input */
  double tolerance;
  double reference_pressure; /* of levels, in Pa */
  int run_count, finished;
  Request *requests; /* [run_count] */
  minibem_run *runs; /* [run_count] */
} Results;

/* Of a problem's `velocity` or `admittance`. */
static inline double complex group_value(const double *values, int64_t group) {
  return values ? ((const double complex *)values)[group] : 0;
}

#endif
