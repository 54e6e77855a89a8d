/* The table of options. It drives the command line, case files, the help and the report. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include "cli/values.h"

/* Ends with a row that has no name. */
extern const Option option_table[];

/* Ignores case, and takes _ for -. Of two rows with one name, prefers the one for `scope`. */
const Option *option_find(const char *name, Scope scope);

/* The choices of --unit, and the length of each in metres. */
extern const char *const unit_names[];
extern const double unit_metres[];

#endif
