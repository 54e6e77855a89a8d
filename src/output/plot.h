/* Reports drawn as one self-contained page: static HTML with inline SVG. */
#ifndef OUTPUT_PLOT_H
#define OUTPUT_PLOT_H

#include "base/status.h"

#include <jansson.h>
#include <stdio.h>

/* `names` are the reports' file names. What a report lacks is left out of the page. The caller
 * finds write errors when it closes `page`. */
Status plot_write(FILE *page, int count, json_t *const *reports, char *const *names);

#endif
