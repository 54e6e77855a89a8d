/* --memory-per-rank: the size of a benchmark's sphere. */
#ifndef CLI_SIZING_H
#define CLI_SIZING_H

#include "cli/command_state.h"

/* Collective. Replaces the option value `sphere` by `sphere:N`, with the largest N that fits. */
Status choose_sphere_size(CommandState *state, const minibem_benchmark *benchmark);

#endif
