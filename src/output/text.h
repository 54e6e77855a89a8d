/* What `solve` and `bench` print for people, on standard output. */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include "output/results.h"

/* The layout and the mesh. */
void text_opening(const Results *results);

/* On standard error, if the layout calls for it. */
void text_warnings(const minibem_layout *layout);

/* The media, and the condition on each group. */
void text_setting(const Results *results);

/* One run of `solve`. With `brief`, a long answer is cut short because a report holds it. */
void text_solve(const Results *results, int index, bool brief);

/* All the runs of `bench`. */
void text_bench(const Results *results);

/* The last line. Its first word is the verdict; `bench` adds its best rating. */
void text_verdict(const Results *results, bool is_valid);

#endif
