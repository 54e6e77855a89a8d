/* What `solve`, `bench` and `check` share: the settings and the mesh before, and the outputs after.
 */
#ifndef CLI_COMMAND_STATE_H
#define CLI_COMMAND_STATE_H

#include "cli/outputs.h"
#include "output/progress.h"

typedef struct {
  Options *options;
  bool prints_text; /* this rank prints the text */
  Progress progress;
  minibem_settings settings;
  minibem_mesh *mesh;
  Results results;
  Outputs outputs;
} CommandState;

/* Collective. Reads the mesh, and allocates the runs. Call finish_command after any status. */
Status start_command(CommandState *state, Options *options, int run_count);

/* Its two steps, for a command that chooses the mesh between them. */
Status initialize_command(CommandState *state, Options *options, int run_count);
Status load_command_mesh(CommandState *state);

/* From the options; of a list, from its first value. */
minibem_strategy create_strategy(const Options *options);

/* The request for a run, with the frequency or wavenumber `wave` as the options give it. */
Request create_request(const CommandState *state, double wave);

/* Keeps the library's message as the reason why run `index` is not valid. */
void record_run_failure(CommandState *state, int index);

/* If there are results, completes the files and prints the verdict. Frees `state`, and returns
 * the status for the command. */
Status finish_command(CommandState *state, Status status);

/* For a command that writes its own outputs. */
void free_command_state(CommandState *state);

#endif
