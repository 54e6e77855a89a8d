/* The physical results as a table with one value in each row; docs/reports.md has the columns. */
#ifndef OUTPUT_CSV_H
#define OUTPUT_CSV_H

#include "output/results.h"

#include <stdio.h>

/* The rows of one run. The first run brings the header. */
void csv_print_run(FILE *stream, const Results *results, int index);

#endif
