/* Performance figures as text, with a row for each figure and a column for each run. */
#ifndef OUTPUT_TABLE_H
#define OUTPUT_TABLE_H

#include "output/results.h"

/* POP's hierarchy, if the run measured it. */
void table_efficiency(const minibem_run *run);

/* All that `bench` measured, and then a sentence on what limits the fastest run. */
void table_bench(const Results *results);

/* The run with the least of a time; `seconds` points to that member of the first run. The serial
 * reference counts only if it is alone. */
const minibem_run *find_fastest_run(const Results *results, const double *seconds);

/* Such as "polling with allreduce (ring)". */
void print_strategy_names(const minibem_run *run);

/* Why a run that measured both parts of its product has no `overlap`; otherwise NULL. */
const char *explain_omitted_overlap(const minibem_run *run);

#endif
