/* Reads the finished runs of an interrupted sweep back from its report. */
#ifndef CLI_RESUME_H
#define CLI_RESUME_H

#include "cli/options.h"
#include "output/results.h"

/* Hexadecimal, in the pool of `options`. It covers the version, the options other than paths, and
 * what was read from the input files. `network` may be NULL. */
const char *compute_input_checksum(Options *options, const Results *results,
                                   const minibem_network *network);

/* The `runs` of the incomplete report `path` if it has the checksum of `results`, or else NULL. The
 * caller releases them. */
json_t *read_resumable_runs(const char *path, const Results *results);

/* Reads the pressure and the far field of `entry` into `run`, with arrays from `pool`. False if
 * they do not have the dimensions of `problem`. */
bool read_run_fields(const json_t *entry, const minibem_problem *problem, minibem_run *run,
                     Pool *pool);

#endif
