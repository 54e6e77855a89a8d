/* The output files of `solve` and `bench`. A sweep saves them as it proceeds and on a termination
 * signal. The failure of one file does not affect the others. Only rank 0 opens them. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "cli/options.h"
#include "output/results.h"

#include <stdio.h>

/* The content of a file, in memory. `stream` is NULL if the file is not to be written. */
typedef struct {
  const char *path, *footer;
  FILE *stream;
  char *text;
  size_t size;
} FileBuffer;

typedef struct {
  Options *options;
  Results *results;
  FileBuffer report, csv;
  json_t *resumable_runs; /* entries of an interrupted sweep's report, or NULL */
  int saved_count;        /* of the runs that the report file holds */
  bool has_results;
  double start_time, save_seconds;
  Status status; /* the first error, with its message */
  char message[MESSAGE_SIZE];
} Outputs;

/* Checks that each output can be written, and replaces no input, no other output, and no file of
 * another type. Removes from `options` an output that only the case file names, if its file belongs
 * to another command. `arguments` are those of options_read, and end with NULL. */
Status check_output_paths(Options *options, char **arguments);

void outputs_open(Outputs *outputs, Options *options, Results *results);

/* Adds the next run, and counts it as finished. Its mesh must still exist. */
void outputs_add_run(Outputs *outputs);

/* The same from the interrupted sweep's report. False if the run has to be solved. */
bool outputs_restore_run(Outputs *outputs);

/* Completes the files if there are results, and frees `outputs`, which may be zeroed instead of
 * open. Returns the first error, or else `status`, the command's status so far. */
Status outputs_finish(Outputs *outputs, Status status);

#endif
