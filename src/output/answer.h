#ifndef OUTPUT_ANSWER_H
#define OUTPUT_ANSWER_H

#include "output/results.h"

/* Prints the physical results of a run; with `brief`, only the start of each long list. */
void answer_print(const Results *results, const minibem_run *run, bool brief);

#endif
