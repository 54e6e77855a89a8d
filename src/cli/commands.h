/* The commands. Those that are not `parallel` run on rank 0 alone. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/options.h"

Status command_solve(Options *options);
Status command_bench(Options *options);
Status command_compare(Options *options);
Status command_check(Options *options);
Status command_calibrate(Options *options);
Status command_predict(Options *options);
Status command_plot(Options *options);

#endif
