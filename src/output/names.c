#include "output/names.h"

#include <stddef.h>

const char *const problem_names[] = {"capacitance", "soft", "hard", "transmission", NULL};
const char *const source_names[] = {"plane", "point", NULL};
const char *const matrix_names[] = {"auto", "dense", "compressed", "blas", NULL};
const char *const device_names[] = {"host", "gpu", "emulated", NULL};
const char *const mode_names[] = {"auto",      "serialized",  "tasks", "polling",
                                  "reference", "nonblocking", NULL};
const char *const exchange_names[] = {"auto", "allreduce", "neighbor", NULL};
const char *const packing_names[] = {"auto", "datatype", "threads", NULL};
const char *const operator_names[] = {"V", "K", "D", "calderon", NULL};
const char *const algorithm_names[] = {"auto",         "library", "ring", "recursive-doubling",
                                       "rabenseifner", NULL};
