/* The report's `machine`: the hardware, the build and the job that produced it. */
#ifndef OUTPUT_PROVENANCE_H
#define OUTPUT_PROVENANCE_H

#include "output/results.h"

/* The keys that two jobs of one program on one system have in common. */
void report_add_machine(json_t *machine, const minibem_layout *layout);

/* The others: the date, the batch job's id and the hosts. */
void report_add_job(json_t *machine, const Results *results);

#endif
