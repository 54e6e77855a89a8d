/* The JSON report, which docs/reports.md describes. */
#ifndef OUTPUT_REPORT_H
#define OUTPUT_REPORT_H

#include "output/provenance.h"

#include "base/status.h"

#include <stdio.h>

/* Fills the object `entry` with run `index`. */
Status report_add_run(json_t *entry, const Results *results, int index);

/* A report is a header, the entries of its runs in order, and a footer. */
void report_print_header(FILE *stream, const Results *results);
void report_print_run(FILE *stream, json_t *entry, int index);
const char *report_get_footer(bool complete, bool valid);

/* The report of an interrupted sweep, which the caller releases; NULL for any other file. */
json_t *report_read_incomplete(const char *path);

/* Renames such a report, with a warning, so that writing `path` does not destroy it. */
Status report_back_up_incomplete(const char *path);

/* Refuses a file that is not a report. The caller releases `report`, after a failure too. */
Status report_read(const char *path, json_t **report);

/* The ranks on the fullest node of the run that a report describes. */
double report_node_ranks(const json_t *report);

enum { REPORT_FORMAT = 1 };

/* The part of a run that a prediction has too. */
void report_add_costs(json_t *entry, const minibem_run *run, double reading_seconds);

#endif
