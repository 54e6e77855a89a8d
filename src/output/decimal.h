/* Real numbers as the output files store them. */
#ifndef OUTPUT_DECIMAL_H
#define OUTPUT_DECIMAL_H

#include <stdio.h>

enum { SIGNIFICANT_DIGITS = 15 };

/* Like "%.15g", but several times as fast. */
void print_real(FILE *stream, double value);

/* The value that results from writing `value` to a report and reading it back. */
double round_real(double value);

#endif
