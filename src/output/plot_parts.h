/* The parts of the page that have files of their own. */
#ifndef OUTPUT_PLOT_PARTS_H
#define OUTPUT_PLOT_PARTS_H

#include "output/page.h"

/* As many runs as a chart has colours. A longer report gets several sets of figures. */
enum { MAX_RUNS = 7 };

/* Runs of one report that are drawn together. */
typedef struct {
  const json_t *report;
  size_t count;
  const json_t *runs[MAX_RUNS];
  const char *names[MAX_RUNS];
} RunSet;

/* Appends the value at `path` to `list`, between `before` and `after`, if there is one. */
const char *append_value(Page *page, const char *list, const char *before, const json_t *object,
                         const char *path, const char *after);

/* The problem of a run, in one line. */
const char *plot_describe(Page *page, const json_t *report, const json_t *run);

void plot_timelines(Page *page, const RunSet *set);

/* Each draws nothing for a report that lacks its figures. */
void plot_acoustics(Page *page, const json_t *report);
void plot_network(Page *page, const json_t *report);

void plot_scaling(Page *page, int count, json_t *const *reports);

#endif
