/* Case files: options as `name = value` lines. */
#ifndef CLI_CASE_FILE_H
#define CLI_CASE_FILE_H

#include "base/pool.h"
#include "cli/option_table.h"

/* One occurrence of an option. */
typedef struct {
  const char *name, *text;
  const char *comment; /* in a case file, what follows the `;` that ends `text`; otherwise NULL */
  int line;            /* in the case file, or 0 on the command line */
  const Option *option;
} Assignment;

/* The strings live as long as the pool, and `option` is not set. The caller adds the location to
 * an error message. */
typedef Status AssignmentHandler(void *context, Assignment assignment);

/* Collective, but the status of parsing is local. Calls `handler` for each assignment in turn. */
Status read_case_file(const char *path, Pool *pool, AssignmentHandler *handler, void *context);

/* Fails if the comment could also be more values of the option, or another assignment. */
Status check_comment(const Assignment *assignment, Pool *pool);

#endif
